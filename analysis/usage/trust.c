#include "analysis/usage/trust.h"

bool process_is_filtered_out(const struct summary *summary, const struct process *process)
{
    return summary->usage->has_filtered_samples && process &&
           process_figures(summary, process)->samples == 0;
}

/* A ledger term matters if it is over a twentieth of the larger measure. */
static bool matters(const struct figures *figures, int64_t amount)
{
    return amount * 20 > MAX(figures->weight, figures->cpu_usage);
}

struct trust trust_decide(const struct summary *summary, const struct process *process,
                          const struct figures *figures)
{
    const struct trace_info *info = &summary->scope.machine->info;
    const int64_t *terms = figures->ledger.terms;
    if (figures_are_contradicted(summary->usage, figures)) {
        if (info->events_lost > 0)
            return (struct trust){TRUST_WEIGHT, REASON_LOST_EVENTS};
        return info->has_compact_switches ? (struct trust){TRUST_WEIGHT, REASON_COMPACT_SWITCHES}
                                          : (struct trust){TRUST_NEITHER, REASON_CONTRADICTION};
    }
    if (matters(figures, terms[TERM_LOST]))
        return (struct trust){TRUST_WEIGHT, REASON_BREAKS};
    if (matters(figures, llabs(terms[TERM_EDGES])))
        return (struct trust){terms[TERM_EDGES] > 0 ? TRUST_WEIGHT : TRUST_CPU_USAGE, REASON_EDGES};
    /* Missing samples are normal for Idle, and a CPU's row may be mostly Idle. */
    bool is_silence_odd =
        process && !process_is_idle(process) && !process_is_filtered_out(summary, process);
    return (struct trust){TRUST_CPU_USAGE, is_silence_odd && matters(figures, -terms[TERM_SILENT])
                                               ? REASON_SILENCE
                                               : REASON_SWITCHES_ARE_EXACT};
}
