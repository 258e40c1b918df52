#include "analysis/usage/health.h"

#include <inttypes.h>

enum {
    /* Undamaged captures have no contradictions, so these only allow for a rare slow switch. */
    CONTRADICTIONS_ALLOWED = 4,
    CONTRADICTIONS_ALLOWED_ONE_IN = 100,
    /* A thread that runs for this many intervals is practically always sampled. */
    SURELY_SAMPLED = 20,
};

/* Rundowns at both ends of a short, undamaged capture can take this much of it. */
#define MOST_UNCOVERED 0.2

bool health_has_cpu_events(const struct usage *usage, struct error *error)
{
    return usage->has.weight || usage->has.cpu_usage ||
           error_set(error, ERROR_UNFIT,
                     "no samples or context switches; record with: " RECORD_BOTH_XPERF);
}

/* The pauses of the sampler that are still long once they are clipped to the range. */
struct pauses {
    uint64_t count;
    int64_t total;
    struct span longest;
};

static struct pauses pauses_in_range(const struct usage *usage)
{
    struct pauses pauses = {0};
    ARRAY_EACH (const struct span, whole, &usage->machine->pauses) {
        RANGE_EACH_PART (part, &usage->request.range, *whole) {
            if (span_length(part) < usage->machine->shortest_pause)
                continue;
            pauses.count++;
            pauses.total += span_length(part);
            if (span_length(part) > span_length(pauses.longest))
                pauses.longest = part;
        }
    }
    return pauses;
}

static void check_measures(struct usage *usage)
{
    if (usage->has.weight && !usage->has.cpu_usage)
        diagnostics_add(&usage->diagnostics, DIAGNOSTIC_NO_SWITCHES,
                        "no context switches, so no CPU Usage; record with: " RECORD_BOTH_XPERF);
    if (usage->has.cpu_usage && !usage->has.weight)
        diagnostics_add(&usage->diagnostics, DIAGNOSTIC_NO_SAMPLES,
                        "no samples, so no Weight; record with: " RECORD_BOTH_XPERF);
    if (usage->request.excludes_dpc_isr && usage->has.cpu_usage && !usage->has.dpc_isr)
        diagnostics_add(
            &usage->diagnostics, DIAGNOSTIC_NO_DPC_ISR,
            "no DPC or ISR records, so nothing was excluded; record with: " RECORD_BOTH_XPERF
            "+DPC+INTERRUPT");
    if (usage->machine->counts.overlong_interrupts > 0)
        diagnostics_add(&usage->diagnostics, DIAGNOSTIC_OVERLONG_DPC,
                        "%" PRIu64 " DPCs or ISRs each held over a thousand others, and their time "
                        "is counted short",
                        usage->machine->counts.overlong_interrupts);
}

static void check_switches(struct usage *usage)
{
    const struct trace_counts *counts = &usage->machine->counts;
    if (usage->machine->info.has_compact_switches && diagnostics_have_fault(&usage->diagnostics))
        diagnostics_add(&usage->diagnostics, DIAGNOSTIC_COMPACT_SWITCHES_LOST,
                        "events are missing, and compact switches cannot show where: some threads' "
                        "CPU Usage may include others' time");
    if (counts->breaks > 0)
        diagnostics_add(&usage->diagnostics, DIAGNOSTIC_SWITCH_BREAKS,
                        "the switch chain is broken at %" PRIu64 " of %" PRIu64 " switches (events "
                        "were lost or filtered out): %.2f ms of CPU time belongs to no thread",
                        counts->breaks, counts->switches, to_milliseconds(counts->break_time));
    usage->is_contradicted = usage->agreement.contradicted_samples > CONTRADICTIONS_ALLOWED &&
                             usage->agreement.contradicted_samples >
                                 usage->agreement.checked_samples / CONTRADICTIONS_ALLOWED_ONE_IN;
    if (usage->is_contradicted)
        diagnostics_add(
            &usage->diagnostics, DIAGNOSTIC_CONTRADICTION,
            "THE SAMPLES AND THE SWITCHES CONTRADICT EACH OTHER: %" PRIu64 " of %" PRIu64
            " samples name one thread well inside another's run; %s",
            usage->agreement.contradicted_samples, usage->agreement.checked_samples,
            usage->machine->info.has_compact_switches
                ? "the compact switches may have been misread, so do not trust CPU Usage"
                : "trust neither figure");
}

static void check_sampler(struct usage *usage)
{
    struct pauses pauses = pauses_in_range(usage);
    size_t changes = array_count(&usage->machine->intervals.changes) - 1;
    if (changes > 0 && usage->has.weight) {
        const struct interval_change *first = array_at(&usage->machine->intervals.changes, 1);
        diagnostics_add(
            &usage->diagnostics, DIAGNOSTIC_INTERVAL_CHANGED,
            "the sampling interval changes from %g ms to %g ms at %.3f s%s: Weight allows "
            "for that, but Count does not",
            to_milliseconds(first[-1].interval), to_milliseconds(first->interval),
            to_seconds(first->time), changes > 1 ? ", and again later" : "");
    }
    if (pauses.count > 0 && !usage->has_filtered_samples)
        diagnostics_add(
            &usage->diagnostics, DIAGNOSTIC_SAMPLER_PAUSED,
            "no CPU was sampled from %.3f s to %.3f s%s: the sampler paused or the whole "
            "machine slept, and Weight misses whatever ran then",
            to_seconds(pauses.longest.start), to_seconds(pauses.longest.end),
            pauses.count > 1 ? ", the longest of several such spans" : "");
}

static bool is_idle_sampled(const struct usage *usage)
{
    const struct group_usage *idle =
        array_at(&usage->processes, usage->machine->table.idle->life.index);
    return idle->figures.samples > 0;
}

/* Idle's samples may be missing because it slept; a busy process's may not. */
static void check_filtering(struct usage *usage)
{
    int64_t enough = SURELY_SAMPLED * usage->sampler.interval;
    size_t sampled = 0;
    size_t unsampled = 0;
    int64_t unsampled_time = 0;
    if (is_idle_sampled(usage) || usage->busy.samples < SURELY_SAMPLED)
        return;
    EACH_PROCESS (process, usage->machine) {
        const struct group_usage *whole = array_at(&usage->processes, process->life.index);
        const struct figures *figures = &whole->figures;
        int64_t covered = figures->ledger.samplable - figures->ledger.terms[TERM_SILENT];
        sampled += figures->samples > 0;
        if (figures->samples == 0 && covered >= enough && !process_is_idle(process) &&
            whole->verdict.kind != VERDICT_PHASE_LOCK) {
            unsampled++;
            unsampled_time += covered;
        }
    }
    usage->has_filtered_samples = usage->has.cpu_usage ? unsampled > 0 : sampled == 1;
    if (usage->has_filtered_samples && usage->has.cpu_usage)
        diagnostics_add(&usage->diagnostics, DIAGNOSTIC_FILTERED_SAMPLES,
                        "the capture seems to keep the samples of only %zu process%s: others ran "
                        "for %.2f ms without one, so their Weight means nothing",
                        sampled, sampled == 1 ? "" : "es", to_milliseconds(unsampled_time));
    else if (usage->has_filtered_samples)
        diagnostics_add(&usage->diagnostics, DIAGNOSTIC_FILTERED_SAMPLES,
                        "every sample is of one process, so the capture may have kept no others");
}

static void check_edges(struct usage *usage)
{
    int64_t uncovered = 0;
    EACH_THREAD (thread, usage->machine) {
        if (!process_is_idle(thread->process))
            uncovered += llabs(thread_figures(usage, thread)->ledger.terms[TERM_EDGES]);
    }
    int64_t busy = MAX(usage->busy.weight, usage->busy.cpu_usage);
    if (!usage->has.ledger || uncovered <= busy / 20 ||
        uncovered < SURELY_SAMPLED * usage->sampler.interval)
        return;
    struct span both = machine_fully_recorded(usage->machine);
    /* Rounded so that the printed start is not before the true one. */
    char *advice =
        span_length(both) > 0
            ? text_format("both cover %s %.6fs %s %.6fs", setting_name(SETTING_RANGE_START),
                          to_seconds(both.start + MICROSECOND / 2), setting_name(SETTING_RANGE_END),
                          to_seconds(both.end))
            : text_copy("at no time do both cover every CPU");
    diagnostics_add(&usage->diagnostics, DIAGNOSTIC_EDGES,
                    "%.2f ms of work is seen by only the samples or only the switches%s; %s",
                    to_milliseconds(uncovered),
                    usage->machine->info.is_circular ? ", as is usual in a ring buffer" : "",
                    advice);
    free(advice);
}

static void warn_of_part(struct usage *usage, enum diagnostic_kind kind, const char *what,
                         double share)
{
    diagnostics_add(
        &usage->diagnostics, kind,
        "the %s miss about %.0f%% of the range, so no gate judges by them; narrow it with "
        "%s and %s",
        what, 100 * share, setting_name(SETTING_RANGE_START), setting_name(SETTING_RANGE_END));
}

/* If a measure misses much of the range, its total is too low and would pass for an improvement. */
static void check_coverage(struct usage *usage)
{
    const struct trace_counts *counts = &usage->machine->counts;
    double length = (double)MAX(range_length(&usage->range), 1);
    double unswitched = 0;
    double unsampled = 0;
    bool has_wrapped = diagnostics_have(&usage->diagnostics, DIAGNOSTIC_WRAPPED);
    EACH_THREAD (thread, usage->machine) {
        if (!process_is_idle(thread->process))
            unswitched += (double)MAX(thread_figures(usage, thread)->ledger.terms[TERM_EDGES], 0);
    }
    unswitched = unswitched < (double)(SURELY_SAMPLED * usage->sampler.interval)
                     ? 0
                     : unswitched / (double)MAX(usage->busy.weight, 1);
    if (has_wrapped)
        unswitched = 1 - (double)range_overlap(
                             &usage->range, (struct span){counts->switched.start, ALL_TIME.end}) /
                             length;
    /* Where Idle is never sampled, a quiet span has no samples either. */
    if (has_wrapped || is_idle_sampled(usage))
        unsampled = 1 - (double)(range_overlap(&usage->range, counts->sampled) -
                                 pauses_in_range(usage).total) /
                            length;
    if (usage->has.cpu_usage && unswitched > (has_wrapped ? 0 : MOST_UNCOVERED))
        warn_of_part(usage, DIAGNOSTIC_PARTIAL_SWITCHES, "switches", unswitched);
    if (usage->has.weight && unsampled > (has_wrapped ? 0.01 : MOST_UNCOVERED))
        warn_of_part(usage, DIAGNOSTIC_PARTIAL_SAMPLES, "samples", unsampled);
}

static double share_lost(const struct usage *usage)
{
    const struct trace_info *trace = &usage->machine->info;
    double events =
        (double)trace->events_lost / ((double)trace->records + (double)trace->events_lost + 1);
    double breaks =
        (double)usage->machine->counts.break_time / ((double)trace->duration * trace->cpus + 1);
    double share = MAX(events + trace->unread_share, breaks);
    if (!diagnostics_have_fault(&usage->diagnostics))
        return 0;
    return usage->is_contradicted || share == 0 ? 1 : MIN(share, 1);
}

void health_check(struct usage *usage)
{
    check_measures(usage);
    check_switches(usage);
    check_filtering(usage);
    check_sampler(usage);
    check_edges(usage);
    check_coverage(usage);
    usage->loss = share_lost(usage);
}
