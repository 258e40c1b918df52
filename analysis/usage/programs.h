/* A program is all the selected processes of one name. */
#pragma once

#include "analysis/usage/summary.h"

struct program {
    const struct process *first; /* it gives the program its name */
    UT_array instances;          /* const struct process * */
    size_t active_count;         /* those that ran or were sampled, which is the number shown */
    struct group_usage usage;    /* its verdict comes from programs_judge() */
};

struct programs {
    const struct summary *summary;
    struct map by_name;          /* struct program */
    struct program **of_process; /* by index; NULL for a process that is in none */
};

/* Of the processes that ran or were sampled, and of those that the selection names. */
struct programs *programs_create(const struct summary *summary);
void programs_free(struct programs *programs);
/* Gives each program a verdict, from all its threads together. */
void programs_judge(struct programs *programs);

/* The one with the most time, or NULL. Idle counts only if the selection names it. */
const struct program *programs_find_busiest(const struct programs *programs);
/*
 * The program that a list of processes would hide: it is the busiest, and much busier than any one
 * process. NULL if there is none.
 */
const struct program *programs_find_hidden(const struct programs *programs);

/* Which programs a view shows as one, in place of their processes. */
struct merging {
    const struct programs *programs;
    size_t least_instances; /* 0 merges none */
};

bool merging_merges_any(const struct merging *merging);

/* NULL if the process stands alone. */
static inline const struct program *merged_program(const struct merging *merging,
                                                   const struct process *process)
{
    const struct program *program =
        merging->least_instances > 0 ? merging->programs->of_process[process->life.index] : NULL;
    return program && array_count(&program->instances) >= merging->least_instances ? program : NULL;
}

/* The process under which a view lists this one's figures. */
static inline const struct process *merged_process(const struct merging *merging,
                                                   const struct process *process)
{
    const struct program *program = merged_program(merging, process);
    return program ? program->first : process;
}

/* A copy in which each process's hotspots are under merged_process(). It borrows the names. */
struct hotspots hotspots_merge(const struct hotspots *hotspots, const struct merging *merging);
