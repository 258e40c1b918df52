/* How often the verdicts are right. ETLCMP_ROUNDS=20 gives the figures in docs/gap.md. */
#include "testdata/random.h"
#include "tests/support/traces.h"

#include <stdio.h>

enum {
    CPUS = 8,
    SAMPLERS = 6,
};

struct score {
    unsigned threads;
    unsigned verdicts[VERDICT_UNEXPLAINED + 1];
};

static char *start_scenario(int seed, int64_t duration)
{
    static const int jitters[] = {0, 20, 80};
    return text_format(
        "machine seed=%d cpus=%d duration=%d\nsampler jitter=%d tickless=%s\nprocess\n", seed, CPUS,
        (int)duration, jitters[seed % 3], seed % 2 ? "yes" : "no");
}

static void judge(char *scenario, struct score *score)
{
    struct opened_trace *opened = open_trace(simulated("t", scenario));
    EACH_THREAD (thread, opened->machine) {
        score->threads += thread_verdict(opened->usage, thread)->kind != VERDICT_NONE;
        score->verdicts[thread_verdict(opened->usage, thread)->kind]++;
    }
    close_trace(opened);
    free(scenario);
}

static double share(const char *what, const struct score *score, enum verdict_kind kind)
{
    double percent = 100.0 * score->verdicts[kind] / score->threads;
    printf("# %s: %u of %u threads, %.2f%%\n", what, score->verdicts[kind], score->threads,
           percent);
    return percent;
}

TEST(unlocked_threads_are_called_chance)
{
    static const int runs[] = {10, 50, 200, 500, 1000, 3000, 10000, 50000};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        struct score score = {0};
        for (int seed = 0; seed < 2 * SAMPLERS * test_rounds(); seed++) {
            char *scenario = start_scenario(seed, MAX(2000000, 100 * runs[i]));
            /* Runs of exactly one length are the hardest case: chance then predicts no error. */
            text_append(&scenario, "thread copies=16 run=%d wait=%d\n", runs[i],
                        2000 + 6 * runs[i]);
            text_append(&scenario, "thread copies=16 run=%d wait=%d spread=80\n", runs[i],
                        40000 + 6 * runs[i]);
            judge(scenario, &score);
        }
        assert_true(share(FORMAT("chance, with runs of %d us", runs[i]), &score, VERDICT_CHANCE) >=
                    99);
    }
}

static void judge_locked(bool is_caught, struct score *score)
{
    for (int seed = 0; seed < 4 * SAMPLERS * test_rounds(); seed++) {
        uint64_t random = (uint64_t)seed;
        char *scenario = start_scenario(seed, 3300000);
        for (int cpu = 0; cpu < CPUS; cpu++) {
            int64_t period = 1000 * random_between(&random, 3, 16);
            int64_t part = random_between(&random, 100, 700);
            int64_t whole = 1000 * random_between(&random, 0, 1);
            /* Clear of the jitter, so that the thread really is locked. */
            int64_t phase = is_caught ? 1000 - random_between(&random, 5, part - 85)
                                      : random_between(&random, 85, 995 - part);
            int64_t runs = random_between(&random, 201, 3300000 / period);
            text_append(&scenario, "thread cpu=%d from=%d to=%d period=%d run=%d\n", cpu,
                        (int)(1000 + phase), (int)(1000 + runs * period), (int)period,
                        (int)(whole + part));
        }
        judge(scenario, score);
    }
}

TEST(locked_threads_are_called_phase_lock)
{
    struct score missed = {0};
    struct score caught = {0};
    judge_locked(false, &missed);
    judge_locked(true, &caught);
    assert_true(share("phase_lock, under-sampled", &missed, VERDICT_PHASE_LOCK) >= 95);
    assert_true(share("phase_lock, over-sampled", &caught, VERDICT_PHASE_LOCK) >= 95);
}

TEST(threads_with_half_their_samples_removed_are_unexplained)
{
    struct score score = {0};
    for (int seed = 0; seed < SAMPLERS * test_rounds(); seed++) {
        char *scenario = start_scenario(seed, 10000000);
        for (int cpu = 0, run = 100; cpu < CPUS; cpu++, run = run * 12 / 5)
            text_append(&scenario, "thread cpu=%d run=%d wait=%d spread=50 keep=50\n", cpu, run,
                        2000 + run);
        judge(scenario, &score);
    }
    assert_true(share("unexplained, with half the samples removed", &score, VERDICT_UNEXPLAINED) ==
                100);
}

/* The thread runs in two long stretches, so the true size of each cause is plain. */
TEST(each_cause_is_booked_to_its_own_term)
{
    double worst = 0;
    for (int seed = 0; seed < SAMPLERS * test_rounds(); seed++) {
        uint64_t random = (uint64_t)seed;
        int length = (int)random_between(&random, 20000, 300000);
        const struct {
            enum term term;
            int size;
            const char *lines;
        } causes[] = {
            {TERM_SILENT, -length, FORMAT("stall at=150ms length=%d", length)},
            {TERM_EDGES, -length, FORMAT("sampler from=%d", 100000 + length)},
            {TERM_EDGES, 400000, "file switches_from=200ms"},
            {TERM_LOST, 400000, "loss at=450ms length=100ms\nthread cpu=0 from=600ms run=1ms"},
            {TERM_OWNERSHIP, length, FORMAT("thread cpu=1 from=1ms run=%d sampled_as=8", length)},
        };
        for (size_t i = 0; i < COUNT_OF(causes); i++) {
            const char *thread =
                "thread tid=8 cpu=0 from=100ms period=700ms run=400ms\nthread cpu=2 run=1390ms";
            struct opened_trace *opened = open_trace(
                simulated("t", FORMAT("%s%s\n%s", (char *)keep(start_scenario(seed, 1400000)),
                                      thread, causes[i].lines)));
            struct figures figures = figures_of_tid(opened, 8);
            for (enum term term = 0; term < TERM_PLACEMENT; term++) {
                double wanted = term == causes[i].term ? causes[i].size / 1000.0 : 0;
                double actual = to_milliseconds(figures.ledger.terms[term]);
                assert_near(actual, wanted, fmax(1, fabs(wanted) / 50));
                worst = fmax(worst, fabs(actual - wanted));
            }
            close_trace(opened);
        }
    }
    printf("# the largest error in a term: %.2f ms\n", worst);
}

RUN_CASES(CASE(unlocked_threads_are_called_chance), CASE(locked_threads_are_called_phase_lock),
          CASE(threads_with_half_their_samples_removed_are_unexplained),
          CASE(each_cause_is_booked_to_its_own_term))
