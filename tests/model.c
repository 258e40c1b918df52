/* What the model promises to the analyses, which no one command can show. */
#include "analysis/stacks/profile.h"
#include "analysis/timing/latency.h"
#include "analysis/timing/timeline.h"
#include "testdata/random.h"
#include "tests/support/traces.h"

#include <inttypes.h>

enum {
    SEEDS = 8
};

enum analysis {
    SAMPLES,
    WAITS,
    LATENCY,
    TIMELINE,
    ANALYSES
};

/* Each analysis of one selection. */
struct analyses {
    struct recording *recording;
    struct selection selection;
    struct summary *summary;
    struct profile *profiles[2];
    struct latency *latency;
    struct timeline *timeline;
    struct consumer consumers[ANALYSES];
};

static void start(struct analyses *all, const struct opened_trace *opened, const char *process)
{
    struct error error;
    struct selector selector = SELECT_ALL;
    texts_append(&selector.processes, &process, process != NULL);
    *all = (struct analyses){opened->recording};
    assert_true(
        selection_resolve(&all->selection, opened->machine, &selector, &NO_DIAGNOSTICS, &error));
    selector_free(&selector);
    all->summary = summary_create(opened->usage, &all->selection);
    const struct scope *scope = &all->summary->scope;
    all->profiles[SAMPLES] = profile_create(scope, PROFILE_SAMPLES, false);
    all->profiles[WAITS] = profile_create(scope, PROFILE_WAITS, false);
    all->latency = latency_create(scope, (struct latency_limits){5, 5});
    all->timeline = timeline_create(all->summary, 7 * MILLISECOND);
    all->consumers[SAMPLES] = all->profiles[SAMPLES]->consumer;
    all->consumers[WAITS] = all->profiles[WAITS]->consumer;
    all->consumers[LATENCY] = all->latency->consumer;
    all->consumers[TIMELINE] = all->timeline->consumer;
}

static void replay(const struct analyses *all, size_t first, size_t count)
{
    struct error error;
    struct diagnostics diagnostics = NO_DIAGNOSTICS;
    assert_true(
        recording_replay(all->recording, all->consumers + first, count, &diagnostics, &error));
    diagnostics_free(&diagnostics);
}

static void finish(const struct analyses *all)
{
    profile_finish(all->profiles[SAMPLES], NULL, &NO_DIAGNOSTICS);
    profile_finish(all->profiles[WAITS], NULL, &NO_DIAGNOSTICS);
}

static void release(struct analyses *all)
{
    profile_free(all->profiles[SAMPLES]);
    profile_free(all->profiles[WAITS]);
    latency_free(all->latency);
    timeline_free(all->timeline);
    summary_free(all->summary);
    selection_free(&all->selection);
}

/* Finishes and frees the analyses, and returns their results as text. */
static const char *results_of(struct analyses *all)
{
    UT_array frames = ARRAY_OF(const struct frame *);
    char *text = NULL;
    finish(all);
    for (size_t kind = SAMPLES; kind <= WAITS; kind++) {
        assert_true(all->profiles[kind]->with_stack > 0);
        ARRAY_EACH_POINTER (const struct stack, stack, &all->profiles[kind]->stacks) {
            stack_frames(stack, &frames);
            ARRAY_EACH_POINTER (const struct frame, frame, &frames)
                text_append(&text, "%s;", frame->function->name);
            text_append(&text, " %" PRId64 "\n", stack->amount);
        }
    }
    array_free(&frames);
    EACH_THREAD (thread, all->summary->scope.machine) {
        const struct thread_timing *timing = &all->latency->threads[thread->life.index];
        text_append(&text, "%" PRId64 " %" PRId64 " %" PRId64 "\n", timing->ready, timing->waiting,
                    process_figures(all->summary, thread->process)->cpu_usage);
    }
    for (size_t i = 0; i < all->timeline->count; i++)
        text_append(&text, "%" PRId64 " %" PRId64 "\n", all->timeline->buckets[i].weight,
                    all->timeline->buckets[i].cpu_usage);
    release(all);
    return keep(text);
}

static struct bytes trace_with_a_break(uint64_t seed)
{
    return read_file(simulated(
        "t", FORMAT("%sloss at=150ms length=30ms\nfile stacks=keys", random_scenario(seed))));
}

TEST(analyses_give_the_same_results_together_apart_and_in_any_order)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct opened_trace *opened = open_bytes(trace_with_a_break(seed), WHOLE_TRACE);
        struct analyses all;
        start(&all, opened, NULL);
        replay(&all, 0, ANALYSES);
        const char *together = results_of(&all);

        /* Another selection in between must leave nothing behind. */
        start(&all, opened, "p1");
        replay(&all, 0, ANALYSES);
        assert_string_not_equal(results_of(&all), together);

        for (int is_reversed = 0; is_reversed < 2; is_reversed++) {
            start(&all, opened, NULL);
            for (size_t i = 0; i < ANALYSES; i++)
                replay(&all, is_reversed ? ANALYSES - 1 - i : i, 1);
            assert_string_equal(results_of(&all), together);
        }
        close_trace(opened);
    }
}

/* Figures that must add up over the spans of a range. */
struct sums {
    int64_t terms[TERMS];
    int64_t samples, weight, runs, cpu_usage, dpc_isr, length;
    int64_t profiled, waited, ready, waiting, charted;
};

static void add_sums(struct sums *sums, struct bytes bytes, struct range range)
{
    struct opened_trace *opened = open_bytes(bytes, range);
    const struct figures *busy = &opened->usage->busy;
    struct analyses all;
    start(&all, opened, NULL);
    replay(&all, 0, ANALYSES);
    finish(&all);
    for (size_t term = 0; term < TERMS; term++)
        sums->terms[term] += busy->ledger.terms[term];
    sums->samples += (int64_t)busy->samples;
    sums->weight += busy->weight;
    sums->runs += (int64_t)busy->runs;
    sums->cpu_usage += busy->cpu_usage;
    sums->dpc_isr += busy->dpc_isr;
    sums->length += range_length(&opened->usage->range);
    sums->profiled += all.profiles[SAMPLES]->amount;
    sums->waited += all.profiles[WAITS]->amount;
    EACH_THREAD (thread, opened->machine) {
        sums->ready += all.latency->threads[thread->life.index].ready;
        sums->waiting += all.latency->threads[thread->life.index].waiting;
    }
    for (size_t i = 0; i < all.timeline->count; i++)
        sums->charted += all.timeline->buckets[i].cpu_usage;
    release(&all);
    close_trace(opened);
}

TEST(a_range_of_several_spans_is_the_sum_of_those_spans)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct bytes bytes = trace_with_a_break(seed);
        uint64_t random = seed;
        struct span_set set = NO_SPANS;
        /* Many are shorter than a run, some overlap, and some lie past the trace's end. */
        for (int i = 0; i < 30; i++) {
            int64_t from = random_between(&random, 0, 420 * MILLISECOND);
            int64_t length = random_between(&random, 0, i % 2 ? 2 * MILLISECOND : 20 * MILLISECOND);
            array_append(&set.spans, &(struct span){from, from + length}, 1);
        }
        struct sums whole = {0};
        struct sums one_by_one = {0};
        span_set_finish_exactly(&set);
        add_sums(&whole, bytes, span_set_range(&set));
        ARRAY_EACH (const struct span, span, &set.spans)
            add_sums(&one_by_one, bytes, (struct range){*span});
        assert_in_range(array_count(&set.spans), 10, 29);
        assert_true(whole.cpu_usage > 0 && whole.waited > 0 && whole.dpc_isr > 0);
        assert_int_equal(whole.charted, whole.cpu_usage);
        assert_int_equal(whole.profiled, whole.weight);
        assert_memory_equal(&whole, &one_by_one, sizeof whole);
        span_set_free(&set);
    }
}

/* The first pass does not decode stacks, so it cannot see all the damage that a replay can. */
TEST(a_replay_has_the_first_passes_runs_even_if_it_meets_more_damage)
{
    static const uint8_t stack_hook[] = {0x20, 0x18};
    struct bytes whole = read_file(simulated("t", random_scenario(1)));
    uint8_t *damaged = keep(memcpy(memory_alloc(whole.size, 1), whole.data, whole.size));
    /* Records are 8-byte aligned. Each has its hook at byte 6, and its time at byte 8. */
    for (size_t at = 0, stacks = 0; at + 16 <= whole.size; at += 8) {
        if (damaged[at + 3] != 0xC0 || memcmp(damaged + at + 6, stack_hook, sizeof stack_hook) != 0)
            continue;
        if (++stacks % 20 == 0)
            memset(damaged + at + 8, 0, 8); /* far too early */
        else if (stacks % 20 == 10)
            damaged[at + 8 + 3]++; /* too late, by over a second */
    }
    struct opened_trace *opened = open_bytes((struct bytes){damaged, whole.size}, WHOLE_TRACE);
    struct diagnostics later = NO_DIAGNOSTICS;
    struct error error;
    struct analyses all;
    int64_t charted = 0;
    start(&all, opened, NULL);
    assert_true(recording_replay(opened->recording, all.consumers, ANALYSES, &later, &error));
    assert_false(diagnostics_have_fault(&opened->usage->diagnostics));
    assert_true(diagnostics_have(&later, DIAGNOSTIC_DAMAGED_DETAILS));
    for (size_t i = 0; i < all.timeline->count; i++)
        charted += all.timeline->buckets[i].cpu_usage;
    assert_true(charted > 0);
    assert_int_equal(charted, opened->usage->busy.cpu_usage);
    diagnostics_free(&later);
    release(&all);
    close_trace(opened);
}

TEST(very_many_breaks_are_joined_but_never_forgotten)
{
    const int64_t count = 600 * 1000;
    struct breaks breaks = NO_BREAKS;
    for (int64_t i = 0; i < count; i++)
        span_set_add(&breaks.all, (struct span){i * i, i * i + 1});
    breaks_finish(&breaks);
    assert_in_range(array_count(&breaks.all.spans), 1, 250 * 1000);
    for (int64_t i = 0; i < count; i += 7)
        assert_true(breaks_overlap(&breaks, (struct span){i * i, i * i + 1}));
    assert_false(breaks_overlap(&breaks, (struct span){count * count, ALL_TIME.end}));
    breaks_free(&breaks);
}

TEST(every_diagnostic_reads_back_as_it_was_saved)
{
    struct diagnostics read = NO_DIAGNOSTICS;
    for (enum diagnostic_kind kind = 0; kind < DIAGNOSTIC_UNKNOWN_NOTE; kind++) {
        const struct diagnostic_spec *spec = &diagnostic_specs[kind];
        assert_non_null(spec->code);
        assert_non_null(spec->text);
        diagnostics_add_saved(&read, spec->code, spec->severity, "");
        assert_int_equal(((struct diagnostic *)array_at(&read.items, kind))->kind, kind);
    }
    diagnostics_add_saved(&read, "from_a_later_release", SEVERITY_FAULT, "");
    const struct diagnostic *unknown = array_at(&read.items, DIAGNOSTIC_UNKNOWN_NOTE);
    assert_string_equal(diagnostic_code(unknown), "from_a_later_release");
    assert_int_equal(diagnostic_specs[unknown->kind].on_cpu_usage, GATE_LOSS);
    diagnostics_free(&read);
}

RUN_CASES(CASE(analyses_give_the_same_results_together_apart_and_in_any_order),
          CASE(a_range_of_several_spans_is_the_sum_of_those_spans),
          CASE(a_replay_has_the_first_passes_runs_even_if_it_meets_more_damage),
          CASE(very_many_breaks_are_joined_but_never_forgotten),
          CASE(every_diagnostic_reads_back_as_it_was_saved))
