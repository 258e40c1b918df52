/* What is measured of a thread, a process or a CPU. docs/report.md and docs/gap.md define it. */
#pragma once

#include "base/clock.h"
#include "base/macros.h"

/* The terms add up to Weight - CPU Usage. */
enum term {
    TERM_EDGES,
    TERM_LOST,
    TERM_OWNERSHIP,
    TERM_SILENT,
    TERM_DPC_ISR,
    TERM_PLACEMENT,
    TERMS
};

enum measure {
    MEASURE_CPU_USAGE,
    MEASURE_WEIGHT,
    MEASURES
};

struct ledger {
    int64_t terms[TERMS];
    int64_t edge_weight;     /* the part of TERM_EDGES that is samples */
    int64_t samplable;       /* run time that the sampler could have caught */
    uint64_t whole_runs;     /* runs of about an interval or more */
    uint64_t silences;       /* the pieces of runs behind TERM_SILENT */
    int64_t longest_silence; /* the length of the longest such piece */
    double variance;         /* of TERM_PLACEMENT under chance, in square nanoseconds */
    double hit_chance;       /* that at least one sample would fall in the runs */
};

/* Which figures are known at all. The others are left 0, and must never be shown as that. */
struct measures {
    bool count;
    bool weight;
    bool cpu_usage;
    bool dpc_isr;
    bool tracer;
    bool ledger;
    bool sample_flags;
    bool unseen;
};

/* Estimates of how far a row's measures may be off. unseen.h says how they are made. */
struct unseen {
    int64_t missed[MEASURES]; /* its threads' CPU time that each measure lacks */
    int64_t overcounted;      /* the part of CPU Usage in which it may not have run */
    int64_t unowned;          /* time of threads without a process that could be its own */
    bool holds_unowned;       /* those threads are in the row, so none of their time is missing */
    int64_t untagged;         /* for a service, time of its process's threads that name none */
};

struct figures {
    uint64_t samples;
    int64_t weight;
    uint64_t runs;
    int64_t longest_run;
    int64_t cpu_usage;
    int64_t dpc_isr;
    int64_t tracer;        /* the part of dpc_isr that is the sampling interrupt itself */
    uint64_t contradicted; /* its samples well inside others' runs, and theirs inside its own */
    struct ledger ledger;

    bool lacks_weight; /* one of two summary tables has no row for it */
    bool lacks_cpu_usage;
    bool has_ticks;
    int64_t tick_time;
    int64_t tick_usage; /* run time over the span that tick_time covers */

    uint64_t dpc_samples; /* those that Windows flagged */
    uint64_t isr_samples;
    struct unseen unseen;
};

static inline int64_t figures_gap(const struct figures *figures)
{
    return figures->weight - figures->cpu_usage;
}

static inline bool figures_have_gap(const struct figures *figures, const struct measures *has)
{
    return has->weight && has->cpu_usage && !figures->lacks_weight && !figures->lacks_cpu_usage;
}

static inline const char *measure_name(enum measure measure)
{
    return measure == MEASURE_WEIGHT ? "Weight" : "CPU Usage";
}

/* The best measure that there is: CPU Usage, or else Weight. */
static inline enum measure best_measure(const struct measures *has)
{
    return has->cpu_usage ? MEASURE_CPU_USAGE : MEASURE_WEIGHT;
}

static inline int64_t figures_measure(const struct figures *figures, enum measure measure)
{
    return measure == MEASURE_CPU_USAGE ? figures->cpu_usage : figures->weight;
}

static inline int64_t figures_time(const struct figures *figures, const struct measures *has)
{
    return figures_measure(figures, best_measure(has));
}

/* `all_unowned` is the time of all threads without a process, which a sum counts only once. */
static inline int64_t unseen_unowned(const struct unseen *unseen, int64_t all_unowned)
{
    return unseen->holds_unowned ? 0 : MIN(unseen->unowned, all_unowned);
}

static inline int64_t unseen_time(const struct unseen *unseen, enum measure measure,
                                  int64_t all_unowned)
{
    return unseen->missed[measure] + unseen_unowned(unseen, all_unowned);
}

static inline bool figures_show_activity(const struct figures *figures)
{
    return figures->samples > 0 || figures->runs > 0 || figures->weight > 0 ||
           figures->cpu_usage > 0;
}

void figures_add(struct figures *total, const struct figures *part);
void unseen_add(struct unseen *total, const struct unseen *part);
void ledger_add(struct ledger *total, const struct ledger *part);
int64_t ledger_chance_sd(const struct ledger *ledger);
/* The main cause of a gap. `excluded` has a bit for each term to skip; TERMS if that is all. */
enum term ledger_largest_term(const struct ledger *ledger, unsigned excluded);
