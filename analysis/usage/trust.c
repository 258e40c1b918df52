#include "analysis/usage/trust.h"

bool process_is_filtered_out(const struct summary *summary, const struct process *process)
{
    return summary->usage->sampling == SAMPLING_FILTERED && process &&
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
    /* The main cause always decides, so that one cause has the same advice in every row. */
    enum term cause = ledger_largest_term(&figures->ledger, 0);
    bool is_idle = process_is_idle(process);
    if (cause == TERM_LOST || matters(figures, terms[TERM_LOST]))
        return cause != TERM_SILENT ? (struct trust){TRUST_WEIGHT, REASON_BREAKS}
                                    : (struct trust){TRUST_NEITHER, REASON_BOTH_MISS};
    /* Where switches are missing, whatever ran is either nobody's or taken for Idle. */
    struct range breaks = span_set_range(&summary->scope.machine->breaks.all);
    if (is_idle && summary->scope.machine->counts.breaks > 0 &&
        range_overlap(&breaks, summary->usage->range.bounds) > 0)
        return (struct trust){TRUST_NEITHER, REASON_BOTH_MISS};
    if (cause == TERM_SILENT && matters(figures, terms[TERM_EDGES]))
        return (struct trust){TRUST_NEITHER, REASON_EDGES_AND_SILENCE};
    if (cause == TERM_EDGES || matters(figures, llabs(terms[TERM_EDGES])))
        return (struct trust){terms[TERM_EDGES] > 0 ? TRUST_WEIGHT : TRUST_CPU_USAGE, REASON_EDGES};
    if (diagnostics_have(&summary->usage->diagnostics, DIAGNOSTIC_SLOW_SAMPLER))
        return (struct trust){TRUST_CPU_USAGE, REASON_SLOW_SAMPLER};
    /* Missing samples are normal for Idle, and a CPU's row may be mostly Idle. */
    bool is_silence_odd = process && !is_idle && !process_is_filtered_out(summary, process);
    return (struct trust){TRUST_CPU_USAGE, is_silence_odd && (cause == TERM_SILENT ||
                                                              matters(figures, -terms[TERM_SILENT]))
                                               ? REASON_SILENCE
                                               : REASON_SWITCHES_ARE_EXACT};
}
