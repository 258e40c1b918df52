#include "analysis/health.h"

#include <inttypes.h>

enum {
    /* Sound captures have none, so these only allow for a rare slow switch. */
    CONTRADICTIONS_ALLOWED = 4,
    CONTRADICTIONS_ALLOWED_ONE_IN = 100,
    /* Run time, in intervals, that does not go unsampled by chance. */
    SURELY_SAMPLED = 20,
};

/* Rundowns at both ends of a short, sound capture can take this much of it. */
#define MOST_UNCOVERED 0.2

bool health_has_cpu_events(const struct summary *summary, struct error *error)
{
    return summary->has.weight || summary->has.cpu_usage ||
           error_set(error, ERROR_UNFIT,
                     "no samples or context switches; record with: " RECORD_BOTH_XPERF);
}

bool health_allows_gate(const struct summary *summary, bool judges_weight, double allowed_loss)
{
    enum gate_effect worst = GATE_UNAFFECTED;
    ARRAY_EACH (const struct diagnostic, diagnostic, &summary->diagnostics.items) {
        const struct diagnostic_spec *spec = &diagnostic_specs[diagnostic->kind];
        worst = MAX(worst, judges_weight ? spec->on_weight : spec->on_cpu_usage);
    }
    return worst == GATE_UNAFFECTED ||
           (worst == GATE_LOSS && summary->loss <= allowed_loss && allowed_loss > 0);
}

struct span health_sound_span(const struct summary *summary)
{
    return span_clip(summary->census.sampled, summary->census.followed);
}

static void check_measures(struct summary *summary)
{
    if (summary->has.weight && !summary->has.cpu_usage)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_NO_SWITCHES,
                        "no context switches, so no CPU Usage; record with: " RECORD_BOTH_XPERF);
    if (summary->has.cpu_usage && !summary->has.weight)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_NO_SAMPLES,
                        "no samples, so no Weight; record with: " RECORD_BOTH_XPERF);
    if (summary->request.excludes_dpc_isr && summary->has.cpu_usage && !summary->has.dpc_isr)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_NO_DPC_ISR,
                        "no DPC or ISR records, so nothing was excluded; record with: " //
                        RECORD_BOTH_XPERF "+DPC+INTERRUPT");
    if (summary->census.overlong_interrupts > 0)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_OVERLONG_DPC,
                        "%" PRIu64 " DPCs or ISRs each held over a thousand others, and their time "
                        "is counted short",
                        summary->census.overlong_interrupts);
}

static void check_switches(struct summary *summary)
{
    const struct census *census = &summary->census;
    if (summary->trace.has_compact_switches && diagnostics_have_fault(&summary->diagnostics))
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_COMPACT_SWITCHES_LOST,
                        "events are missing, and compact switches cannot show where: some threads' "
                        "CPU Usage may include others' time");
    if (census->breaks > 0)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_SWITCH_BREAKS,
                        "the switch chain is broken at %" PRIu64 " of %" PRIu64 " switches (events "
                        "were lost or filtered out): %.2f ms of CPU time belongs to no thread",
                        census->breaks, census->switches, to_milliseconds(census->break_time));
    summary->is_contradicted =
        census->contradicted_samples > CONTRADICTIONS_ALLOWED &&
        census->contradicted_samples > census->checked_samples / CONTRADICTIONS_ALLOWED_ONE_IN;
    if (summary->is_contradicted)
        diagnostics_add(
            &summary->diagnostics, DIAGNOSTIC_CONTRADICTION,
            "THE SAMPLES AND THE SWITCHES CONTRADICT EACH OTHER: %" PRIu64 " of %" PRIu64
            " samples name one thread well inside another's run; %s",
            census->contradicted_samples, census->checked_samples,
            summary->trace.has_compact_switches
                ? "the compact switches may have been misread, so do not trust CPU Usage"
                : "trust neither figure");
}

static void check_sampler(struct summary *summary)
{
    const struct pauses *pauses = &summary->census.pauses;
    size_t changes = array_count(&summary->intervals.changes) - 1;
    if (changes > 0 && summary->has.weight) {
        const struct interval_change *first = array_at(&summary->intervals.changes, 1);
        diagnostics_add(
            &summary->diagnostics, DIAGNOSTIC_INTERVAL_CHANGED,
            "the sampling interval changes from %g ms to %g ms at %.3f s%s: Weight allows "
            "for that, but Count does not",
            to_milliseconds(first[-1].interval), to_milliseconds(first->interval),
            to_seconds(first->time), changes > 1 ? ", and again later" : "");
    }
    if (pauses->count > 0 && !summary->has_filtered_samples)
        diagnostics_add(
            &summary->diagnostics, DIAGNOSTIC_SAMPLER_PAUSED,
            "no CPU was sampled from %.3f s to %.3f s%s: the sampler paused or the whole "
            "machine slept, and Weight misses whatever ran then",
            to_seconds(pauses->longest.start), to_seconds(pauses->longest.end),
            pauses->count > 1 ? ", the longest of several such spans" : "");
}

/* Idle's samples may be missing because it slept; a busy process's may not. */
static void check_filtering(struct summary *summary)
{
    int64_t enough = SURELY_SAMPLED * summary->sampler.interval;
    size_t sampled = 0;
    size_t unsampled = 0;
    int64_t unsampled_time = 0;
    if (summary->roster->idle->figures.samples > 0 || summary->busy.samples < SURELY_SAMPLED)
        return;
    ARRAY_EACH (struct process *, process, &summary->roster->processes) {
        const struct figures *figures = &(*process)->figures;
        int64_t covered = figures->ledger.exposed - figures->ledger.terms[TERM_SILENT];
        sampled += figures->samples > 0;
        if (figures->samples == 0 && covered >= enough && !process_is_idle(*process) &&
            (*process)->verdict.kind != VERDICT_PHASE_LOCK) {
            unsampled++;
            unsampled_time += covered;
        }
    }
    summary->has_filtered_samples = summary->has.cpu_usage ? unsampled > 0 : sampled == 1;
    if (summary->has_filtered_samples && summary->has.cpu_usage)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_FILTERED_SAMPLES,
                        "the capture seems to keep the samples of only %zu process%s: others ran "
                        "for %.2f ms without one, so their Weight means nothing",
                        sampled, sampled == 1 ? "" : "es", to_milliseconds(unsampled_time));
    else if (summary->has_filtered_samples)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_FILTERED_SAMPLES,
                        "every sample is of one process, so the capture may have kept no others");
}

static void check_edges(struct summary *summary)
{
    int64_t uncovered = 0;
    ARRAY_EACH (struct thread *, thread, &summary->roster->threads) {
        if (!process_is_idle((*thread)->process))
            uncovered += llabs((*thread)->account.figures.ledger.terms[TERM_EDGES]);
    }
    int64_t busy = MAX(summary->busy.weight, summary->busy.cpu_usage);
    if (!summary->has.ledger || uncovered <= busy / 20 ||
        uncovered < SURELY_SAMPLED * summary->sampler.interval)
        return;
    struct span sound = health_sound_span(summary);
    char *advice = span_length(sound) > 0 ? text_format("both cover --from %.6fs --to %.6fs",
                                                        to_seconds(sound.start + MICROSECOND / 2),
                                                        to_seconds(sound.end))
                                          : text_copy("at no time do both cover every CPU");
    diagnostics_add(&summary->diagnostics, DIAGNOSTIC_EDGES,
                    "%.2f ms of work is seen by only the samples or only the switches%s; %s",
                    to_milliseconds(uncovered),
                    summary->trace.is_circular ? ", as is usual in a ring buffer" : "", advice);
    free(advice);
}

static void warn_of_part(struct summary *summary, enum diagnostic_kind kind, const char *what,
                         double share)
{
    diagnostics_add(
        &summary->diagnostics, kind,
        "the %s miss about %.0f%% of the range, so no gate judges by them; narrow it with "
        "--from and --to",
        what, 100 * share);
}

/* What is recorded is right, but a total would look like an improvement. */
static void check_coverage(struct summary *summary)
{
    const struct census *census = &summary->census;
    double length = (double)MAX(span_length(summary->range), 1);
    double unswitched = 0;
    double unsampled = 0;
    bool has_wrapped = diagnostics_have(&summary->diagnostics, DIAGNOSTIC_WRAPPED);
    ARRAY_EACH (struct thread *, thread, &summary->roster->threads) {
        if (!process_is_idle((*thread)->process))
            unswitched += (double)MAX((*thread)->account.figures.ledger.terms[TERM_EDGES], 0);
    }
    unswitched = unswitched < (double)(SURELY_SAMPLED * summary->sampler.interval)
                     ? 0
                     : unswitched / (double)MAX(summary->busy.weight, 1);
    if (has_wrapped)
        unswitched = 1 - (double)span_length(span_clip(
                             (struct span){census->followed.start, ALL_TIME.end}, summary->range)) /
                             length;
    /* Where Idle is never sampled, a quiet span has no samples either. */
    if (has_wrapped || summary->roster->idle->figures.samples > 0)
        unsampled = 1 - (double)(span_length(span_clip(census->sampled, summary->range)) -
                                 census->pauses.total) /
                            length;
    if (summary->has.cpu_usage && unswitched > (has_wrapped ? 0 : MOST_UNCOVERED))
        warn_of_part(summary, DIAGNOSTIC_PARTIAL_SWITCHES, "switches", unswitched);
    if (summary->has.weight && unsampled > (has_wrapped ? 0.01 : MOST_UNCOVERED))
        warn_of_part(summary, DIAGNOSTIC_PARTIAL_SAMPLES, "samples", unsampled);
}

static double share_lost(const struct summary *summary)
{
    const struct trace_info *trace = &summary->trace;
    double events =
        (double)trace->events_lost / ((double)trace->records + (double)trace->events_lost + 1);
    double breaks =
        (double)summary->census.break_time / ((double)trace->duration * trace->cpus + 1);
    double share = MAX(events + trace->unread_share, breaks);
    if (!diagnostics_have_fault(&summary->diagnostics))
        return 0;
    return summary->is_contradicted || share == 0 ? 1 : MIN(share, 1);
}

void health_check(struct summary *summary)
{
    check_measures(summary);
    check_switches(summary);
    check_filtering(summary);
    check_sampler(summary);
    check_edges(summary);
    check_coverage(summary);
    summary->loss = share_lost(summary);
}
