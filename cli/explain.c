#include "cli/explain.h"

#include "analysis/health.h"
#include "cli/output/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    FEW_SAMPLES = 30
};

struct telling {
    const struct summary *summary;
    const struct row *row;
    const struct figures *figures;
    const struct ledger *ledger;
    enum verdict_kind verdict;
    int64_t interval;
    bool is_idle;
    char *text;
};

#define SAY(...) text_append(&telling->text, __VA_ARGS__)

const char *verdict_name(enum verdict_kind kind)
{
    static const char *const names[] = {
        [VERDICT_CHANCE] = "chance",
        [VERDICT_PHASE_LOCK] = "phase_lock",
        [VERDICT_UNEXPLAINED] = "unexplained",
    };
    return names[kind];
}

static bool was_filtered_out(const struct telling *telling)
{
    return telling->summary->has_filtered_samples && telling->row->process &&
           telling->row->process->figures.samples == 0;
}

static struct shown show_odds(double chance)
{
    struct shown shown = {"under 1%"};
    if (chance > 0.99)
        shown = (struct shown){"over 99%"};
    else if (chance >= 0.01)
        snprintf(shown.text, sizeof shown.text, "%.0f%%", 100 * chance);
    return shown;
}

static void tell_run_lengths(struct telling *telling, const char *whose)
{
    const struct figures *figures = telling->figures;
    const char *verb = figures->runs == 1 ? "was" : "were all";
    SAY("%s %s ", whose, figures->runs == 1 ? "one run" : show_many(figures->runs, "run").text);
    if (figures->longest_run < telling->interval)
        SAY("%s %sshorter than the %s interval", verb,
            figures->longest_run * 2 < telling->interval ? "far " : "",
            show_length(telling->interval).text);
    else
        SAY("averaged %s against a %s interval",
            show_ms(figures->cpu_usage / (int64_t)figures->runs).text,
            show_length(telling->interval).text);
}

static void tell_unsampled_threads(struct telling *telling)
{
    uint64_t ran = 0;
    uint64_t sampled = 0;
    double expected = 0;
    ARRAY_EACH (struct thread *, thread, &telling->row->process->threads) {
        const struct figures *figures = &(*thread)->account.figures;
        if ((*thread)->is_selected && figures->runs > 0) {
            ran++;
            sampled += figures->samples > 0;
            expected += figures->ledger.hit_chance;
        }
    }
    if (sampled == ran)
        return;
    SAY("%s ran and %s %s sampled, where chance predicts %.1f: ", show_many(ran, "thread").text,
        sampled ? show_count(sampled).text : "none", sampled > 1 ? "were" : "was", expected);
    tell_run_lengths(telling, ran == 1 ? "its" : "their");
    SAY(". ");
}

static void tell_unsampled(struct telling *telling)
{
    if (telling->is_idle || telling->figures->runs == 0 || was_filtered_out(telling))
        return;
    if (telling->row->kind == ROW_PROCESS) {
        tell_unsampled_threads(telling);
    } else if (telling->figures->samples == 0) {
        SAY("It ran but was never sampled, the odds of which by chance are %s: ",
            show_odds(1 - telling->ledger->hit_chance).text);
        tell_run_lengths(telling, "its");
        SAY(". ");
    }
}

static void tell_lock(struct telling *telling)
{
    const struct phase_lock *lock = &telling->row->verdict->lock;
    SAY("is a phase lock: ");
    if (lock->is_partial)
        SAY("from %s to %s ", show_moment(lock->span.start).text, show_moment(lock->span.end).text);
    SAY("thread %" PRIu32 " ", telling->row->verdict->locked_tid);
    if (lock->period > 0)
        SAY("wakes with a period of %s and ", show_ms(lock->period).text);
    SAY("begins %.0f%% of its runs at one phase, %.2f to %s after a sample, so the sampler %s it",
        100 * lock->share, to_milliseconds(lock->phase.start), show_ms(lock->phase.end).text,
        telling->ledger->terms[TERM_PLACEMENT] > 0 ? "keeps catching" : "keeps missing");
}

static void tell_placement(struct telling *telling)
{
    struct shown sd = show_ms(ledger_chance_sd(telling->ledger));
    if (was_filtered_out(telling))
        SAY("is short runs whose samples seem to have been filtered out");
    else if (telling->verdict == VERDICT_CHANCE)
        SAY("is within chance (sd %s%s)", sd.text,
            jitter_variance(telling->ledger, telling->summary->sampler) > telling->ledger->variance
                ? ", and more from the sampler's jitter"
                : "");
    else if (telling->verdict == VERDICT_PHASE_LOCK)
        tell_lock(telling);
    else if (telling->is_idle &&
             telling->ledger->terms[TERM_SILENT] < telling->ledger->terms[TERM_PLACEMENT] &&
             telling->ledger->terms[TERM_PLACEMENT] < 0)
        SAY("is probably sleep too, in pieces no longer than the interval");
    else if (telling->verdict == VERDICT_NONE)
        SAY("is where the samples happened to fall");
    else if (telling->row->verdict->lacks_samples)
        SAY("is unexplained: too many samples are missing from its runs for chance to be judged");
    else
        SAY("is unexplained: it is too much for chance (sd %s), and the trace shows no cause",
            sd.text);
}

static void tell_silence(struct telling *telling)
{
    const struct summary *summary = telling->summary;
    const struct ledger *ledger = telling->ledger;
    uint64_t samples = telling->figures->samples + summary->busy.samples;
    int64_t usage = telling->figures->cpu_usage + summary->busy.cpu_usage;
    if (was_filtered_out(telling))
        SAY("is silent time, since the capture seems to keep only other processes' samples");
    else if (!telling->is_idle)
        SAY("is silent time: %s of its runs, the longest %s, had no sample, because the CPU was "
            "stalled or the sampler paused (the trace cannot tell which)",
            show_many(ledger->silences, "stretch").text, show_ms(ledger->longest_silence).text);
    else
        SAY("is silent time: a CPU in low-power sleep logs no samples, so Idle has %.0f%% of the "
            "time but %.0f%% of the samples",
            100 * (double)telling->figures->cpu_usage / (double)MAX(usage, 1),
            100 * (double)telling->figures->samples / (double)MAX(samples, 1));
}

static bool is_contradicted(const struct telling *telling)
{
    return telling->summary->is_contradicted && telling->figures->contradicted > 0;
}

static void tell_cause(struct telling *telling, enum term term)
{
    int64_t amount = telling->ledger->terms[term];
    SAY("%s ", show_ms_change(amount).text);
    if (term == TERM_PLACEMENT)
        tell_placement(telling);
    else if (term == TERM_SILENT)
        tell_silence(telling);
    else if (term == TERM_LOST)
        SAY("is samples in spans whose switches were lost or filtered out");
    else if (term == TERM_DPC_ISR)
        SAY("is the DPC and ISR time that --exclude-dpc-isr took from CPU Usage alone");
    else if (term == TERM_EDGES)
        SAY("is at the edges%s, where %s",
            telling->summary->trace.is_circular ? " of the ring" : "",
            amount > 0 ? "samples were recorded but switches were not"
                       : "switches were recorded but samples were not");
    else if (is_contradicted(telling))
        SAY("is a contradiction: the switches disagree with %s about which thread was running",
            show_many(telling->figures->contradicted, "sample").text);
    else
        SAY("is samples that name one thread in another's run%s",
            telling->figures->contradicted ? "" : ", harmlessly close to a switch");
}

static enum term largest_term(const struct ledger *ledger, unsigned excluded)
{
    enum term largest = TERMS;
    for (enum term term = 0; term < TERMS; term++) {
        if (!(excluded >> term & 1) &&
            (largest == TERMS || llabs(ledger->terms[term]) >= llabs(ledger->terms[largest])))
            largest = term;
    }
    return largest;
}

/* Largest first, leaving out any under a fiftieth of the largest. */
static void tell_causes(struct telling *telling)
{
    const struct ledger *ledger = telling->ledger;
    int64_t least = llabs(ledger->terms[largest_term(ledger, 0)]) / 50;
    bool has_verdict = telling->verdict != VERDICT_NONE && telling->figures->runs > 0;
    const char *joint = "Of the gap, ";
    unsigned seen = 0;
    for (enum term term; (term = largest_term(ledger, seen)) != TERMS; seen |= 1U << term) {
        if (llabs(ledger->terms[term]) > least || (term == TERM_PLACEMENT && has_verdict)) {
            SAY("%s", joint);
            tell_cause(telling, term);
            joint = "; ";
        }
    }
    SAY("%s. ", *joint == ';' ? "" : "The two measures agree exactly");
}

static void tell_interrupts(struct telling *telling)
{
    const struct figures *figures = telling->figures;
    if (!telling->summary->has.dpc_isr || figures->dpc_isr * 100 < figures->cpu_usage ||
        figures->dpc_isr < telling->interval / 10)
        return;
    SAY("DPCs and ISRs took %s of its runs", show_ms(figures->dpc_isr).text);
    if (!telling->summary->request.excludes_dpc_isr)
        SAY(" and count as its CPU Usage");
    if (figures->tracer > 0)
        SAY(": %s for the tracer's own sampling interrupt and %s for drivers",
            show_ms(figures->tracer).text, show_ms(figures->dpc_isr - figures->tracer).text);
    SAY(". ");
}

static bool matters(const struct telling *telling, int64_t amount)
{
    return amount * 20 > MAX(telling->figures->weight, telling->figures->cpu_usage);
}

static void advise_range(struct telling *telling)
{
    struct span sound = span_clip(health_sound_span(telling->summary), telling->summary->range);
    if (span_length(sound) > 0)
        SAY(", or compare them with --from %.6fs --to %.6fs",
            to_seconds(sound.start + MICROSECOND / 2), to_seconds(sound.end));
}

static void advise_on_samples(struct telling *telling)
{
    uint64_t samples = telling->figures->samples;
    if (telling->verdict == VERDICT_PHASE_LOCK) {
        int64_t better = phase_breaking_interval(&telling->row->verdict->lock);
        SAY("; to break the lock, sample every %s (xperf -SetProfInt %" PRId64 ")",
            show_length(better).text, better / FILETIME_UNIT);
    } else if (telling->verdict == VERDICT_UNEXPLAINED && !was_filtered_out(telling)) {
        SAY(", which does not depend on where samples fall, and record again to see if this holds");
    } else if (samples > 0 && samples < FEW_SAMPLES && !telling->is_idle) {
        SAY("; %s %s about where it went, so for that record longer or sample faster",
            show_many(samples, "sample").text, samples == 1 ? "says nothing" : "say little");
    }
}

static void tell_trust(struct telling *telling)
{
    const int64_t *terms = telling->ledger->terms;
    if (is_contradicted(telling) && telling->summary->trace.events_lost > 0) {
        SAY("Trust Weight, since the lost events may have been switches; record with more or "
            "larger buffers");
    } else if (is_contradicted(telling)) {
        SAY("%s", telling->summary->trace.has_compact_switches
                      ? "Trust Weight, and record plain switches (CSWITCH) instead of compact ones"
                      : "Trust neither figure, and record again");
    } else if (matters(telling, terms[TERM_LOST])) {
        SAY("Trust Weight, since CPU Usage lacks those spans; record unfiltered, with more or "
            "larger buffers");
    } else if (matters(telling, llabs(terms[TERM_EDGES]))) {
        SAY("Trust %s, which covers more of the trace",
            terms[TERM_EDGES] > 0 ? "Weight" : "CPU Usage");
        advise_range(telling);
    } else if (matters(telling, -terms[TERM_SILENT]) && !telling->is_idle &&
               telling->row->kind != ROW_CPU && !was_filtered_out(telling)) {
        SAY("Trust CPU Usage for how long it held a CPU; if that CPU stalled, Weight is nearer to "
            "the work done");
    } else {
        SAY("Trust CPU Usage");
        advise_on_samples(telling);
    }
    if (array_count(&telling->summary->intervals.changes) > 1)
        SAY("; Count mixes sampling intervals, which Weight allows for");
    SAY(".");
}

static void tell_from_totals(struct telling *telling)
{
    struct shown gap = show_ms_change(figures_gap(telling->figures));
    struct shown sd = show_ms(llround(sqrt(totals_variance(telling->figures, telling->interval))));
    if (telling->is_idle)
        SAY("Idle's Weight depends on whether the table counts low-power sleep, in which a CPU "
            "logs no samples, so its gap of %s says little. Trust CPU Usage.",
            gap.text);
    else if (telling->verdict == VERDICT_UNEXPLAINED)
        SAY("The gap of %s is too much for chance (sd at most %s, if sampled every %s). Telling a "
            "phase lock from a stall, lost events or hidden DPC samples needs the events: give "
            "etlcmp the ETL file or a dump. Until then, prefer CPU Usage.",
            gap.text, sd.text, show_length(telling->interval).text);
    else
        SAY("The gap of %s could be chance (sd at most %s, if sampled every %s), but a verdict "
            "needs the events. Trust CPU Usage.",
            gap.text, sd.text, show_length(telling->interval).text);
}

char *explain_gap(const struct summary *summary, const struct row *row)
{
    if (!figures_have_gap(row->figures, &summary->has))
        return NULL;
    struct telling telling = {
        .summary = summary,
        .row = row,
        .figures = row->figures,
        .ledger = &row->figures->ledger,
        .verdict = row->verdict ? row->verdict->kind : VERDICT_NONE,
        .interval = summary->sampler.interval,
        .is_idle = process_is_idle(row->process),
    };
    if (!summary->has.ledger) {
        tell_from_totals(&telling);
        return telling.text;
    }
    tell_unsampled(&telling);
    tell_causes(&telling);
    tell_interrupts(&telling);
    tell_trust(&telling);
    return telling.text;
}
