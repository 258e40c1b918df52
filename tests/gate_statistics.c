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

TEST(fishers_test_matches_the_hypergeometric_distribution)
{
    assert_near(fisher_tail((size_t[]){0, 4}, (size_t[]){10, 10}), 210.0 / 4845, 1e-9);
    assert_near(fisher_tail((size_t[]){1, 3}, (size_t[]){4, 4}), 17.0 / 70, 1e-9);
    assert_near(fisher_tail((size_t[]){2, 0}, (size_t[]){3, 5}), 1, 1e-9);
}

struct trial {
    size_t runs;        /* a side */
    uint32_t processes; /* that are judged; the first can be slower */
    double noise;
    double slowdown;
    double disturbed[SIDES]; /* the share of the runs that take half as long again */
    size_t hosts;            /* each is 30% slower than the one before; 0 is 1 */
};

/* The judged processes are among others that come and go, and vary by 100%. */
static void add_run(struct comparison *comparison, const struct trial *trial, size_t run,
                    uint64_t *random)
{
    enum side side = run % SIDES;
    size_t host = run / SIDES % MAX(trial->hosts, 1);
    struct run_record *record =
        NEW(struct run_record, .name = text_copy("run"), .host = text_format("h%zu", host),
            .coverage = WHOLE_COVERAGE, .has.cpu_usage = true,
            .processes = ARRAY_OF(struct recorded_process));
    double factor =
        pow(1.3, (double)host) * (random_fraction(random) <= trial->disturbed[side] ? 1.5 : 1);
    texts_append(&record->coverage.selected.processes, (const char *[]){"judged*"}, 1);
    for (uint32_t i = 0; i < trial->processes + 3; i++) {
        bool is_judged = i < trial->processes;
        double usual = 1e9 * (i + 1) * (i == 0 && side == SIDE_NEW ? 1 + trial->slowdown : 1);
        double time = is_judged ? usual * factor * (1 + trial->noise * random_normal(random))
                                : 3e8 * random_normal(random);
        if (time > 0)
            *(struct recorded_process *)array_push(&record->processes) = (struct recorded_process){
                .life.id = 8 + 4 * i,
                .name = text_format("%s%u", is_judged ? "judged" : "other", (unsigned)i),
                .is_selected = is_judged,
                .figures.cpu_usage = llround(time)};
    }
    comparison_add(comparison, side, record);
}

/* In percent. */
struct rates {
    double passed;
    double failed; /* with the first process as a regression */
};

static struct rates calibrate(struct trial trial)
{
    int count = 1000 * test_rounds();
    uint64_t random = trial.runs;
    struct rates rates = {0};
    for (int i = 0; i < count; i++) {
        struct error error;
        struct comparison *comparison = comparison_create(
            &(struct comparison_request){SIDES * trial.runs, .rule = {0.05, 2e7}});
        for (size_t run = 0; run < SIDES * trial.runs; run++)
            add_run(comparison, &trial, run, &random);
        assert_true(comparison_finish(comparison, &error));
        rates.passed += comparison->outcome < OUTCOME_UNFIT ? 100.0 / count : 0;
        ARRAY_EACH_POINTER (const struct compared_row, row, &comparison->programs) {
            if (strcmp(row->name, "judged0") == 0 && row->judgement.outcome == OUTCOME_REGRESSION)
                rates.failed += 100.0 / count;
        }
        comparison_free(comparison);
    }
    printf(
        "# %2zu runs, %u judged, %zu hosts, noise %2.0f%%, disturbed %2.0f%% and %2.0f%%, %2.0f%% "
        "slower: %5.1f%% pass, %5.1f%% fail\n",
        trial.runs, (unsigned)trial.processes, MAX(trial.hosts, 1), 100 * trial.noise,
        100 * trial.disturbed[SIDE_BASE], 100 * trial.disturbed[SIDE_NEW], 100 * trial.slowdown,
        rates.passed, rates.failed);
    return rates;
}

static const size_t run_counts[] = {10, 5, 3};

TEST(slow_runs_neither_block_an_equal_build_nor_hide_a_slower_one)
{
    static const double least[] = {98, 95, 80};
    for (size_t i = 0; i < COUNT_OF(run_counts); i++) {
        assert_true(calibrate((struct trial){run_counts[i], 1, 0.03, 0, {0.1, 0.1}}).passed >=
                    least[i]);
        struct rates slower = calibrate((struct trial){run_counts[i], 1, 0.03, 0.12, {0.1, 0.1}});
        assert_true(slower.failed >= least[i] && slower.passed <= 2);
    }
}

TEST(equal_builds_pass_whatever_the_number_of_rows)
{
    static const double least[][2] = {{99, 99}, {99, 97}, {85, 45}};
    for (size_t i = 0; i < COUNT_OF(run_counts); i++) {
        assert_true(calibrate((struct trial){run_counts[i], 1, 0.03}).passed >= least[i][0]);
        assert_true(calibrate((struct trial){run_counts[i], 5, 0.03}).passed >= least[i][1]);
        assert_true(calibrate((struct trial){run_counts[i], 1, 0.03, 0.12}).passed <= 1);
        assert_true(calibrate((struct trial){run_counts[i], 5, 0.03, 0.12}).passed <= 1);
    }
}

TEST(noise_does_not_let_a_slower_build_pass)
{
    for (size_t i = 0; i < COUNT_OF(run_counts); i++) {
        assert_true(calibrate((struct trial){run_counts[i], 1, 0.15, 0.12}).passed <= 7);
        assert_true(calibrate((struct trial){run_counts[i], 5, 0.15, 0.12}).passed <= 1);
    }
}

TEST(slow_runs_are_found_on_hosts_of_different_speeds)
{
    static const size_t hosts[] = {3, 10};
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        assert_true(calibrate((struct trial){10, 1, 0.03, 0, {0.1, 0.1}, hosts[i]}).passed >= 90);
        struct rates slower = calibrate((struct trial){10, 1, 0.03, 0.12, {0.1, 0.1}, hosts[i]});
        assert_true(slower.failed >= 90 && slower.passed <= 2);
    }
}

TEST(a_build_that_is_often_slow_seldom_passes)
{
    assert_true(calibrate((struct trial){10, 1, 0.03, 0, {0, 0.5}}).passed <= 20);
    assert_true(calibrate((struct trial){30, 1, 0.03, 0, {0.1, 0.5}}).passed <= 10);
}

RUN_CASES(CASE(student_quantiles_match_the_tables),
          CASE(fishers_test_matches_the_hypergeometric_distribution),
          CASE(slow_runs_neither_block_an_equal_build_nor_hide_a_slower_one),
          CASE(equal_builds_pass_whatever_the_number_of_rows),
          CASE(noise_does_not_let_a_slower_build_pass),
          CASE(slow_runs_are_found_on_hosts_of_different_speeds),
          CASE(a_build_that_is_often_slow_seldom_passes))
