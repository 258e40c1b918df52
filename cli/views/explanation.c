#include "cli/views/explanation.h"

#include "analysis/usage/health.h"
#include "analysis/usage/trust.h"
#include "cli/output/numbers.h"

#include <inttypes.h>
#include <math.h>

enum {
    FEW_SAMPLES = 30,
    FEW_FLAGGED = 5,
};

/* Less is shown as 0.00 ms. */
#define LEAST_SHOWN_TIME (5 * MICROSECOND)

struct explanation {
    const struct summary *summary;
    const struct usage *usage;
    const struct row *row;
    const struct figures *figures;
    const struct ledger *ledger;
    enum verdict_kind verdict;
    int64_t interval;
    bool is_idle;
    bool is_filtered_out;
    char *text;
};

#define SAY(...) text_append(&explanation->text, __VA_ARGS__)

static struct shown show_odds(double chance)
{
    if (chance > 0.99)
        return show_format("over 99%%");
    return chance >= 0.01 ? show_format("%.0f%%", 100 * chance) : show_format("under 1%%");
}

static void explain_run_lengths(struct explanation *explanation, const char *whose)
{
    const struct figures *figures = explanation->figures;
    const char *verb = figures->runs == 1 ? "was" : "were all";
    SAY("%s %s ", whose, figures->runs == 1 ? "one run" : show_many(figures->runs, "run").text);
    if (figures->longest_run < explanation->interval)
        SAY("%s %sshorter than the %s interval", verb,
            figures->longest_run * 2 < explanation->interval ? "far " : "",
            show_length(explanation->interval).text);
    else
        SAY("averaged %s against a %s interval",
            show_ms(figures->cpu_usage / (int64_t)figures->runs).text,
            show_length(explanation->interval).text);
}

static void explain_unsampled_threads(struct explanation *explanation)
{
    uint64_t ran = 0;
    uint64_t sampled = 0;
    uint64_t samples_without_runs = 0;
    double expected = 0;
    const struct row *row = explanation->row;
    const struct process *const *processes =
        row->program ? array_first(&row->program->instances) : &row->process;
    for (size_t i = 0; i < (row->program ? array_count(&row->program->instances) : 1); i++) {
        EACH_THREAD_OF (thread, processes[i]) {
            const struct figures *figures = thread_figures(explanation->usage, thread);
            if (!selection_has_thread(explanation->summary->scope.selection, thread))
                continue;
            if (figures->runs == 0) {
                samples_without_runs += figures->samples;
            } else {
                ran++;
                sampled += figures->samples > 0;
                expected += figures->ledger.hit_chance;
            }
        }
    }
    if (sampled == ran)
        return;
    SAY("%s ran and %s %s sampled, where chance predicts %.1f: ", show_many(ran, "thread").text,
        sampled ? show_count(sampled).text : "none", sampled > 1 ? "were" : "was", expected);
    explain_run_lengths(explanation, ran == 1 ? "its" : "their");
    if (samples_without_runs > 0)
        SAY("; threads that the switches never show running have %s",
            show_many(samples_without_runs, "sample").text);
    SAY(". ");
}

static void explain_unsampled(struct explanation *explanation)
{
    if (explanation->is_idle || explanation->figures->runs == 0 || explanation->is_filtered_out)
        return;
    if (explanation->row->kind == ROW_PROCESS || explanation->row->kind == ROW_PROGRAM) {
        explain_unsampled_threads(explanation);
    } else if (explanation->figures->samples == 0) {
        SAY("It ran but was never sampled, the odds of which by chance are %s: ",
            show_odds(1 - explanation->ledger->hit_chance).text);
        explain_run_lengths(explanation, "its");
        SAY(". ");
    }
}

static void explain_lock(struct explanation *explanation)
{
    const struct phase_lock *lock = &explanation->row->verdict->lock;
    SAY("is a phase lock: ");
    if (lock->is_partial)
        SAY("from %s to %s ", show_moment(lock->span.start).text, show_moment(lock->span.end).text);
    SAY("thread %" PRIu32 " ", explanation->row->verdict->locked_tid);
    if (lock->period > 0)
        SAY("wakes with a period of %s and ", show_ms(lock->period).text);
    SAY("begins %.0f%% of its runs at one phase, %.2f to %s after a sample, so the sampler %s it",
        100 * lock->share, to_milliseconds(lock->phase.start), show_ms(lock->phase.end).text,
        explanation->ledger->terms[TERM_PLACEMENT] > 0 ? "keeps catching" : "keeps missing");
}

static void explain_placement(struct explanation *explanation)
{
    struct shown sd = show_ms(ledger_chance_sd(explanation->ledger));
    if (explanation->is_filtered_out)
        SAY("is short runs whose samples seem to have been filtered out");
    else if (explanation->verdict == VERDICT_CHANCE)
        SAY("is within chance (sd %s%s)", sd.text,
            jitter_variance(explanation->ledger, explanation->usage->sampler) >
                    explanation->ledger->variance
                ? ", and more from the sampler's jitter"
                : "");
    else if (explanation->verdict == VERDICT_PHASE_LOCK)
        explain_lock(explanation);
    else if (explanation->is_idle &&
             explanation->ledger->terms[TERM_SILENT] < explanation->ledger->terms[TERM_PLACEMENT] &&
             explanation->ledger->terms[TERM_PLACEMENT] < 0)
        SAY("is probably sleep too, in pieces no longer than the interval");
    else if (explanation->verdict == VERDICT_NONE)
        SAY("is where the samples happened to fall");
    else if (explanation->row->verdict->lacks_samples)
        SAY("is unexplained: too many samples are missing from its runs for chance to be judged");
    else
        SAY("is unexplained: it is too much for chance (sd %s), and the trace shows no cause",
            sd.text);
}

static void explain_silence(struct explanation *explanation)
{
    const struct figures *busy = &explanation->usage->busy;
    const struct ledger *ledger = explanation->ledger;
    uint64_t samples = explanation->figures->samples + busy->samples;
    int64_t usage = explanation->figures->cpu_usage + busy->cpu_usage;
    if (explanation->is_filtered_out)
        SAY("is silent time, since the capture seems to keep only other processes' samples");
    else if (diagnostics_have(&explanation->usage->diagnostics, DIAGNOSTIC_SLOW_SAMPLER))
        SAY("is silent time, since the sampler fired far below its rate%s",
            explanation->is_idle ? ", and a CPU that sleeps logs no samples" : "");
    else if (!explanation->is_idle)
        SAY("is silent time: %s of its runs, the longest %s, had no sample, because the CPU was "
            "stalled or the sampler paused (the trace cannot tell which)",
            show_many(ledger->silences, "stretch").text, show_ms(ledger->longest_silence).text);
    else
        SAY("is silent time: a CPU in low-power sleep logs no samples, so Idle has %.0f%% of the "
            "time but %.0f%% of the samples",
            100 * (double)explanation->figures->cpu_usage / (double)MAX(usage, 1),
            100 * (double)explanation->figures->samples / (double)MAX(samples, 1));
}

static void explain_cause(struct explanation *explanation, enum term term)
{
    int64_t amount = explanation->ledger->terms[term];
    SAY("%s ", show_ms_change(amount).text);
    if (term == TERM_PLACEMENT)
        explain_placement(explanation);
    else if (term == TERM_SILENT)
        explain_silence(explanation);
    else if (term == TERM_LOST)
        SAY("is samples in spans whose switches were lost or filtered out");
    else if (term == TERM_DPC_ISR)
        SAY("is the DPC and ISR time that --exclude-dpc-isr took from CPU Usage alone");
    else if (term == TERM_EDGES)
        SAY("is at the edges%s, where %s",
            explanation->usage->machine->info.is_circular ? " of the ring" : "",
            amount > 0 ? "samples were recorded but switches were not"
                       : "switches were recorded but samples were not");
    else if (figures_are_contradicted(explanation->usage, explanation->figures))
        SAY("is a contradiction: the switches disagree with %s about which thread was running",
            show_many(explanation->figures->contradicted, "sample").text);
    else
        SAY("is samples that name one thread in another's run%s",
            explanation->figures->contradicted ? "" : ", harmlessly close to a switch");
}

/* Largest first, leaving out any under a fiftieth of the largest. */
static void explain_causes(struct explanation *explanation)
{
    const struct ledger *ledger = explanation->ledger;
    int64_t least = llabs(ledger->terms[ledger_largest_term(ledger, 0)]) / 50;
    bool has_verdict = explanation->verdict != VERDICT_NONE && explanation->figures->runs > 0;
    /* Where chance has no room, as in one long run, there is nothing to say of it. */
    if (explanation->verdict == VERDICT_CHANCE && ledger_chance_sd(ledger) < LEAST_SHOWN_TIME)
        has_verdict = false;
    const char *separator = "Of the gap, ";
    unsigned seen = 0;
    for (enum term term; (term = ledger_largest_term(ledger, seen)) != TERMS; seen |= 1U << term) {
        if (llabs(ledger->terms[term]) > least || (term == TERM_PLACEMENT && has_verdict)) {
            SAY("%s", separator);
            explain_cause(explanation, term);
            separator = "; ";
        }
    }
    SAY("%s. ", *separator == ';' ? "" : "The two measures agree exactly");
}

static void explain_interrupts(struct explanation *explanation)
{
    const struct figures *figures = explanation->figures;
    if (!explanation->usage->has.dpc_isr || figures->dpc_isr * 100 < figures->cpu_usage ||
        figures->dpc_isr < explanation->interval / 10)
        return;
    SAY("DPCs and ISRs took %s of its runs", show_ms(figures->dpc_isr).text);
    if (!explanation->usage->request.excludes_dpc_isr)
        SAY(" and count as its CPU Usage");
    if (figures->tracer > 0)
        SAY(": %s for the tracer's own sampling interrupt and %s for drivers",
            show_ms(figures->tracer).text, show_ms(figures->dpc_isr - figures->tracer).text);
    SAY(". ");
}

/* Clock ticks leave out DPCs and ISRs, which is often most of their difference from Weight. */
static void explain_flagged_samples(struct explanation *explanation)
{
    const struct figures *figures = explanation->figures;
    uint64_t flagged = MIN(figures->dpc_samples + figures->isr_samples, figures->samples);
    if (explanation->is_idle || flagged < FEW_FLAGGED || flagged * 50 < figures->samples)
        return;
    SAY("Of its %s, %s fell in a DPC and %s in an ISR", show_many(figures->samples, "sample").text,
        show_count(figures->dpc_samples).text, show_count(figures->isr_samples).text);
    double rest = (double)figures->weight * (1 - (double)flagged / (double)figures->samples);
    if (figures->has_ticks)
        SAY(", which Weight includes and tick time does not: the others weigh %s, against %s of "
            "tick time",
            show_ms(llround(rest)).text, show_ms(figures->tick_time).text);
    else
        SAY(", which Weight includes: the others weigh %s", show_ms(llround(rest)).text);
    SAY(". ");
}

static void advise_range(struct explanation *explanation)
{
    struct span both = span_clip(machine_fully_recorded(explanation->usage->machine),
                                 explanation->usage->range.bounds);
    if (span_length(both) == 0)
        return;
    char *options = health_range_options(both);
    SAY(", or compare them with %s", options);
    free(options);
}

static void advise_on_samples(struct explanation *explanation)
{
    uint64_t samples = explanation->figures->samples;
    if (explanation->verdict == VERDICT_PHASE_LOCK) {
        int64_t better = phase_breaking_interval(&explanation->row->verdict->lock);
        SAY("; to break the lock, sample every %s (xperf -SetProfInt %" PRId64 ")",
            show_length(better).text, better / FILETIME_UNIT);
    } else if (explanation->verdict == VERDICT_UNEXPLAINED && !explanation->is_filtered_out) {
        SAY(", which does not depend on where samples fall, and record again to see if this holds");
    } else if (samples > 0 && samples < FEW_SAMPLES && !explanation->is_idle) {
        SAY("; %s %s about where it went, so for that record longer or sample faster",
            show_many(samples, "sample").text, samples == 1 ? "says nothing" : "say little");
    }
}

static void explain_trust(struct explanation *explanation)
{
    static const char *const measures[] = {[TRUST_CPU_USAGE] = "CPU Usage",
                                           [TRUST_WEIGHT] = "Weight",
                                           [TRUST_NEITHER] = "neither figure"};
    static const char *const reasons[] = {
        [REASON_SWITCHES_ARE_EXACT] = "",
        [REASON_LOST_EVENTS] =
            ", since the lost events may have been switches; record with more or larger buffers",
        [REASON_COMPACT_SWITCHES] = ", and record plain switches (CSWITCH) instead of compact ones",
        [REASON_CONTRADICTION] =
            ", since the samples and the switches contradict each other; record again",
        [REASON_BREAKS] =
            ", since CPU Usage lacks those spans; record unfiltered, with more or larger buffers",
        [REASON_BOTH_MISS] =
            ", since both miss some of its time; record unfiltered, with more or larger buffers",
        [REASON_EDGES] = ", which covers more of the trace",
        [REASON_EDGES_AND_SILENCE] = ", since each lacks time that the other has",
        [REASON_SLOW_SAMPLER] = ", which does not depend on the sampler",
        [REASON_SILENCE] =
            " for how long it held a CPU; if that CPU stalled, Weight is nearer to the work done",
    };
    struct trust trust =
        trust_decide(explanation->summary, explanation->row->process, explanation->figures);
    SAY("Trust %s%s", measures[trust.measure], reasons[trust.reason]);
    if (trust.reason == REASON_EDGES)
        advise_range(explanation);
    else if (trust.reason == REASON_SWITCHES_ARE_EXACT)
        advise_on_samples(explanation);
    if (array_count(&explanation->usage->machine->intervals.changes) > 1)
        SAY("; Count mixes sampling intervals, which Weight allows for");
    SAY(".");
}

static void explain_from_totals(struct explanation *explanation)
{
    struct shown gap = show_ms_change(figures_gap(explanation->figures));
    struct shown sd =
        show_ms(llround(sqrt(totals_variance(explanation->figures, explanation->interval))));
    if (explanation->is_idle)
        SAY("Idle's Weight depends on whether the table counts low-power sleep, in which a CPU "
            "logs no samples, so its gap of %s says little. Trust CPU Usage.",
            gap.text);
    else if (explanation->verdict == VERDICT_UNEXPLAINED)
        SAY("The gap of %s is too much for chance (sd at most %s, if sampled every %s). Telling a "
            "phase lock from a stall, lost events or hidden DPC samples needs the events: give "
            "etlcmp the ETL file or a dump. Until then, prefer CPU Usage.",
            gap.text, sd.text, show_length(explanation->interval).text);
    else
        SAY("The gap of %s could be chance (sd at most %s, if sampled every %s), but a verdict "
            "needs the events. Trust CPU Usage.",
            gap.text, sd.text, show_length(explanation->interval).text);
}

static void explain_weight_alone(struct explanation *explanation)
{
    const struct figures *figures = explanation->figures;
    const struct usage *usage = explanation->usage;
    int64_t unseen = unseen_time(&figures->unseen, MEASURE_WEIGHT, usage->unowned);
    if (explanation->is_idle || !explanation->row->process || figures->samples == 0)
        return;
    SAY("Its Weight rests on %s, so by chance it can be off by %s (one sd, at most). ",
        show_many(figures->samples, "sample").text,
        show_ms(llround(sqrt((double)figures->weight * (double)explanation->interval))).text);
    if (unseen * 50 > figures->weight && unseen > explanation->interval)
        SAY("The samples may have missed about %s more. ", show_ms(unseen).text);
    explain_flagged_samples(explanation);
    explanation->text[strlen(explanation->text) - 1] = '\0';
}

char *explain_gap(const struct summary *summary, const struct row *row)
{
    const struct measures *has = &summary->usage->has;
    bool has_only_samples = has->unseen && !has->cpu_usage;
    if (!figures_have_gap(row->figures, has) && !has_only_samples)
        return NULL;
    struct explanation explanation = {
        .summary = summary,
        .usage = summary->usage,
        .row = row,
        .figures = row->figures,
        .ledger = &row->figures->ledger,
        .verdict = row->verdict ? row->verdict->kind : VERDICT_NONE,
        .interval = summary->usage->sampler.interval,
        .is_idle = process_is_idle(row->process),
        .is_filtered_out = process_is_filtered_out(summary, row->process),
    };
    if (!has->ledger) {
        (has_only_samples ? explain_weight_alone : explain_from_totals)(&explanation);
        return explanation.text;
    }
    explain_unsampled(&explanation);
    explain_causes(&explanation);
    explain_interrupts(&explanation);
    explain_flagged_samples(&explanation);
    explain_trust(&explanation);
    return explanation.text;
}
