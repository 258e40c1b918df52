/* Which of the two measures to believe for one row of figures, and why. */
#pragma once

#include "analysis/usage/summary.h"

enum trusted_measure {
    TRUST_CPU_USAGE,
    TRUST_WEIGHT,
    TRUST_NEITHER,
};

enum trust_reason {
    REASON_SWITCHES_ARE_EXACT, /* nothing speaks against them */
    REASON_LOST_EVENTS,        /* the measures contradict each other, and Windows lost events */
    REASON_COMPACT_SWITCHES,   /* they contradict each other, and the switches may be misread */
    REASON_CONTRADICTION,      /* they do so for no known cause */
    REASON_BREAKS,
    REASON_BOTH_MISS, /* switches are missing, and the samples cannot make up for them */
    REASON_EDGES,
    REASON_EDGES_AND_SILENCE, /* the switches miss the one, and the samples the other */
    REASON_SLOW_SAMPLER,
    REASON_SILENCE, /* much of the run time has no samples, so the CPU may have stalled */
};

struct trust {
    enum trusted_measure measure;
    enum trust_reason reason;
};

/* `figures` are those of the process or of one of its threads. For a CPU's, `process` is NULL. */
struct trust trust_decide(const struct summary *summary, const struct process *process,
                          const struct figures *figures);

/* Whether the capture seems to have kept none of its samples. `process` may be NULL. */
bool process_is_filtered_out(const struct summary *summary, const struct process *process);

static inline bool figures_are_contradicted(const struct usage *usage,
                                            const struct figures *figures)
{
    return usage->is_contradicted && figures->contradicted > 0;
}
