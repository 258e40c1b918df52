/* The rows of a report: which there are, in what order, and what they are called. */
#pragma once

#include "analysis/usage/programs.h"

enum sort_key {
    SORT_DEFAULT,
    SORT_CPU_USAGE,
    SORT_WEIGHT,
    SORT_COUNT,
    SORT_GAP,
    SORT_NAME,
    SORT_PID,
    SORT_DPC_ISR,
    SORT_INCLUSIVE,
    SORT_TID,
};

enum row_kind {
    ROW_PROCESS,
    ROW_THREAD,
    ROW_PROGRAM,
    ROW_CPU,
    ROW_SUM,
};

struct row {
    enum row_kind kind;
    const struct process *process;
    const struct thread *thread;
    const struct figures *figures;
    const struct verdict *verdict; /* NULL for a CPU or a sum */
    bool holds_idle;
    uint64_t number; /* a CPU's; or how many rows a sum stands for, if not all */
    int64_t rank;    /* the highest comes first */
    const char *sort_name;
    const char *role;              /* from selection_role(); may be NULL */
    const struct program *program; /* with ROW_PROGRAM, whose `process` is the most sampled one */
    const char *start_function;    /* a thread's, from symbols; may be NULL */
    bool omits_start;              /* from a thread's label */
};

struct row row_of_thread(const struct summary *summary, const struct thread *thread);

/* The selected ones. Unless `with_inactive`, only those that ran or were sampled. */
UT_array rows_of_processes(const struct summary *summary, bool with_inactive);
/* They must have been judged. */
UT_array rows_of_programs(const struct programs *programs);
/* Appends those that are selected, and that ran or were sampled. */
void rows_add_threads(UT_array *rows, const struct summary *summary, const struct process *process);

void rows_sort(UT_array *rows, const struct summary *summary, enum sort_key key);
void rows_sort_by_rank(UT_array *rows);

/* The caller frees these. */
char *process_label(const struct process *process); /* "svchost.exe:Audiosrv (7272)" */
char *process_label_as(const struct process *process, const char *role);
char *program_label(const char *name, uint64_t instances); /* "cl.exe x2,900" */
char *thread_label(const struct row *row); /* "Mixer (7300)", or "dsound.dll thread 7304" */
char *row_label(const struct row *row);    /* for a thread, with its process's */
