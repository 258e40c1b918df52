/* The report's page without a browser: its breakdown, its folding and its limits. */
#include "analysis/breakdown/breakdown.h"
#include "tests/support/traces.h"

enum {
    SEEDS = 6
};

struct broken_down {
    struct opened_trace *opened;
    struct selection selection;
    struct summary *summary;
    struct programs *programs;
    struct timeline *timeline;
    struct breakdown *breakdown;
    struct profile *profile;
};

static void break_down(struct broken_down *all, const char *scenario, size_t most_sums)
{
    struct error error;
    struct diagnostics diagnostics = NO_DIAGNOSTICS;
    all->opened = open_trace(simulated("t", scenario));
    assert_true(selection_resolve(&all->selection, all->opened->machine, &SELECT_ALL, &diagnostics,
                                  &error));
    all->summary = summary_create(all->opened->usage, &all->selection);
    all->programs = programs_create(all->summary);
    all->timeline = timeline_create(all->summary, timeline_width_for(all->summary, 100));
    all->breakdown = breakdown_create(all->timeline, all->programs);
    all->profile = profile_create(&all->summary->scope, PROFILE_SAMPLES, true);
    all->profile->extras.labeller = all->breakdown->labeller;
    struct consumer consumers[] = {all->timeline->consumer, all->breakdown->consumer,
                                   all->profile->consumer};
    assert_true(recording_replay(all->opened->recording, consumers, COUNT_OF(consumers),
                                 &diagnostics, &error));
    profile_finish(all->profile, NULL, &diagnostics);
    breakdown_finish(
        all->breakdown, all->profile,
        &(struct breakdown_limits){{most_sums, most_sums, most_sums}, 20, most_sums / 20});
    diagnostics_free(&diagnostics);
}

static void release(struct broken_down *all)
{
    breakdown_free(all->breakdown);
    profile_free(all->profile);
    timeline_free(all->timeline);
    programs_free(all->programs);
    summary_free(all->summary);
    selection_free(&all->selection);
    close_trace(all->opened);
}

static bool is_idle(const struct split *threads, uint32_t index)
{
    return split_part(threads, split_part_reaching(threads, index, INT64_MAX))->kind != PART_ROOT;
}

/* Each split has the timeline's figures in each bucket. */
static void assert_adds_up(const struct broken_down *all, enum split_kind kind)
{
    const struct split *split = &all->breakdown->splits[kind];
    struct bucket *left = memory_alloc(all->timeline->count, sizeof *left);
    for (size_t i = 0; i < all->timeline->count; i++) {
        left[i / all->breakdown->stride].weight += all->timeline->buckets[i].weight;
        left[i / all->breakdown->stride].cpu_usage += all->timeline->buckets[i].cpu_usage;
    }
    ARRAY_EACH (const struct part_sum, sum, &split->sums) {
        if (kind == SPLIT_BY_THREAD && is_idle(split, sum->part))
            continue;
        left[sum->bucket].weight -= sum->weight;
        left[sum->bucket].cpu_usage -= sum->cpu_usage;
    }
    for (size_t i = 0; i < all->timeline->count; i++) {
        assert_int_equal(left[i].weight, 0);
        assert_true(kind != SPLIT_BY_THREAD || left[i].cpu_usage == 0);
    }
    free(left);
}

TEST(every_split_adds_up_to_the_timeline_however_far_it_is_folded)
{
    static const size_t limits[] = {SIZE_MAX, 150, 100};
    size_t folded = 0;
    for (uint64_t seed = 1; seed <= SEEDS * (uint64_t)test_rounds(); seed++) {
        for (size_t i = 0; i < COUNT_OF(limits); i++) {
            struct broken_down all;
            break_down(&all, FORMAT("%sfile stacks=keys", random_scenario(seed)), limits[i]);
            for (enum split_kind kind = 0; kind < SPLIT_KINDS; kind++) {
                assert_adds_up(&all, kind);
                assert_true(array_count(&all.breakdown->splits[kind].sums) <= limits[i]);
                folded += all.breakdown->splits[kind].least_peak > 0;
            }
            release(&all);
        }
    }
    assert_true(folded > SEEDS);
}

TEST(folding_keeps_a_burst_that_has_less_time_than_any_other_thread)
{
    struct broken_down all;
    break_down(&all,
               "machine cpus=4 duration=10s\n"
               "process name=steady.exe\nthread copies=30 run=1ms wait=40ms\n"
               "process name=burst.exe\nthread tid=5004 from=5s to=5100ms run=10ms wait=100us\n",
               200);
    const struct split *threads = &all.breakdown->splits[SPLIT_BY_THREAD];
    int64_t burst = 0;
    ARRAY_EACH (const struct part_sum, sum, &threads->sums) {
        const struct part *part = split_part(threads, sum->part);
        if (part->kind == PART_THREAD && !is_idle(threads, sum->part)) {
            assert_int_equal(part->thread->life.id, 5004);
            burst += sum->cpu_usage;
        }
    }
    assert_in_range(burst, 90 * MILLISECOND, 110 * MILLISECOND);
    release(&all);
}

TEST(a_row_of_some_threads_does_not_pass_for_their_process)
{
    const char *path = simulated(
        "t", "process name=app.exe\nthread tid=8 run=1ms wait=1ms\nthread run=1ms wait=1ms");
    const char *said = "only of --thread 8. A process";
    assert_contains(output_of(run_etlcmp(path, "--thread", "8", "--format", "html")), said);
    assert_contains(output_of(run_etlcmp(path, "--thread", "8", "--by", "process")), said);
    assert_lacks(output_of(run_etlcmp(path, "--thread", "8")), said);
}

TEST(the_page_says_what_its_chart_leaves_out)
{
    char *scenario =
        text_copy("machine cpus=8 duration=1s\nprocess\nthread copies=2010 run=20us period=40ms\n");
    for (int i = 0; i < 501; i++)
        text_append(&scenario, "mark at=%dms text=m\n", i + 1);
    const char *page = output_of(run_etlcmp(simulated("t", keep(scenario)), "--format", "html"));
    assert_contains(page, "the first 500 of 501 marks");
    assert_contains(page, "in the 2,000 busiest threads, and not in 10 others");
}

RUN_CASES(CASE(every_split_adds_up_to_the_timeline_however_far_it_is_folded),
          CASE(folding_keeps_a_burst_that_has_less_time_than_any_other_thread),
          CASE(a_row_of_some_threads_does_not_pass_for_their_process),
          CASE(the_page_says_what_its_chart_leaves_out))
