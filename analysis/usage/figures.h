/* What is measured of a thread, a process or a CPU. docs/report.md and docs/gap.md define it. */
#pragma once

#include "base/clock.h"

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

struct ledger {
    int64_t terms[TERMS];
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
};

static inline int64_t figures_gap(const struct figures *figures)
{
    return figures->weight - figures->cpu_usage;
}

static inline bool figures_have_gap(const struct figures *figures, const struct measures *has)
{
    return has->weight && has->cpu_usage && !figures->lacks_weight && !figures->lacks_cpu_usage;
}

/* The best measure that there is: CPU Usage, or else Weight. */
static inline int64_t figures_time(const struct figures *figures, const struct measures *has)
{
    return has->cpu_usage ? figures->cpu_usage : figures->weight;
}

static inline bool figures_show_activity(const struct figures *figures)
{
    return figures->samples > 0 || figures->runs > 0 || figures->weight > 0 ||
           figures->cpu_usage > 0;
}

void figures_add(struct figures *total, const struct figures *part);
void ledger_add(struct ledger *total, const struct ledger *part);
int64_t ledger_chance_sd(const struct ledger *ledger);
/* The main cause of a gap. `excluded` has a bit for each term to skip; TERMS if that is all. */
enum term ledger_largest_term(const struct ledger *ledger, unsigned excluded);
