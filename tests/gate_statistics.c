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
    struct run_record *record = memory_alloc(1, sizeof *record);
    *record = (struct run_record){.name = text_copy("run"),
                                  .coverage = WHOLE_COVERAGE,
                                  .has.cpu_usage = true,
                                  .processes = ARRAY_OF(struct recorded_process)};
    texts_append(&record->coverage.selected.processes, (const char *[]){"p[0-4]"}, 1);
    for (uint32_t i = 0; i < 50; i++) {

        double time =
            i < 5 ? 1e9 * (i + 1) * (i == 2 ? slowdown : 1) * (1 + noise * random_normal(random))
                  : 3e8 * random_normal(random);
        if (time > 0)
            *(struct recorded_process *)array_push(&record->processes) =
                (struct recorded_process){.life.id = 8 + 4 * i,
                                          .name = text_format("p%u", (unsigned)i),
                                          .is_selected = i < 5,
                                          .figures.cpu_usage = llround(time)};
    }
    comparison_add(comparison, side, record);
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
        struct comparison *comparison =
            comparison_create(&(struct comparison_request){2 * runs, .rule = {0.05, 2e7}});
        for (size_t run = 0; run < 2 * runs; run++)
            add_build(comparison, run % 2, noise, run % 2 ? slowdown : 1, &random);
        assert_true(comparison_finish(comparison, &error));
        rates.passed += comparison->outcome < OUTCOME_UNFIT ? 100.0 / trials : 0;
        ARRAY_EACH (struct compared_row *, row, &comparison->programs)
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
