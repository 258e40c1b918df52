/* The statistics behind diff's verdicts. ETLCMP_ROUNDS=10 gives the figures in docs/ci.md. */
#include "analysis/compare/comparison.h"
#include "testdata/random.h"
#include "tests/support/traces.h"

#include <stdio.h>

TEST(student_quantiles_match_the_tables)
{
    assert_near(student_quantile(0.05, 1), 6.3138, 1e-4);
    assert_near(student_quantile(0.01, 18), 2.5524, 1e-4);
    assert_near(student_quantile(0.0005, 4), 8.6103, 1e-4);
    assert_near(student_quantile(0.025, 1000), 1.9623, 1e-4);
}

/* Five selected processes among 45 that come and go and vary by 100%. */
static void add_build(struct comparison *comparison, enum side side, double noise, double slowdown,
                      uint64_t *random)
{
    struct summary *summary = summary_create_empty(MILLISECOND);
    summary->has.cpu_usage = true;
    for (uint32_t i = 0; i < 50; i++) {
        char name[16];
        double time =
            i < 5 ? 1e9 * (i + 1) * (i == 2 ? slowdown : 1) * (1 + noise * random_normal(random))
                  : 3e8 * random_normal(random);
        snprintf(name, sizeof name, "p%u", (unsigned)i);
        struct process *process =
            time > 0 ? roster_add_process(summary->roster, 8 + 4 * i, name, 0) : NULL;
        if (process) {
            process->figures.cpu_usage = llround(time);
            process->is_selected = i < 5;
        }
    }
    comparison_add(comparison, side, "run", summary);
    summary_free(summary);
}

struct rates {
    double passed;
    double named; /* failed, with the slower process as a regression */
};

static struct rates calibrate(size_t runs, double noise, double slowdown)
{
    int trials = 200 * test_rounds();
    uint64_t random = runs;
    struct rates rates = {0};
    for (int trial = 0; trial < trials; trial++) {
        struct error error;
        struct comparison *comparison = comparison_create(
            &(struct comparison_request){2 * runs, .judges_selection = true, .rule = {0.05, 2e7}});
        for (size_t run = 0; run < 2 * runs; run++)
            add_build(comparison, run % 2, noise, run % 2 ? slowdown : 1, &random);
        assert_true(comparison_finish(comparison, &error));
        rates.passed += comparison->outcome < OUTCOME_UNFIT ? 100.0 / trials : 0;
        ARRAY_EACH (struct compared *, row, &comparison->programs)
            rates.named +=
                strcmp((*row)->name, "p2") == 0 && (*row)->judgement.outcome == OUTCOME_REGRESSION
                    ? 100.0 / trials
                    : 0;
        comparison_free(comparison);
    }
    printf("# %zu runs, noise %.0f%%, %.0f%% slower: %.1f%% pass, %.1f%% fail and name it\n", runs,
           100 * noise, 100 * (slowdown - 1), rates.passed, rates.named);
    return rates;
}

TEST(the_gate_is_calibrated)
{
    assert_true(calibrate(10, 0.03, 1).passed >= 99);
    assert_true(calibrate(10, 0.03, 1.12).named >= 99);
    assert_true(calibrate(10, 0.15, 1.12).passed <= 5);
    for (size_t runs = 3; runs <= 5; runs += 2) {
        assert_true(calibrate(runs, 0.03, 1).named <= 2);
        assert_true(calibrate(runs, 0.03, 1.12).passed <= 5);
        assert_true(calibrate(runs, 0.15, 1.12).passed <= 5);
    }
}

RUN_CASES(CASE(student_quantiles_match_the_tables), CASE(the_gate_is_calibrated))
