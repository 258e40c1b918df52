/* The statistics behind trend. ETLCMP_ROUNDS=10 gives the figures in docs/history.md. */
#include "analysis/history/alarm.h"
#include "testdata/random.h"
#include "tests/support/test.h"

#include <stdio.h>

enum {
    RUNS = 120
};

/* A change of `share`, spread over `runs` from `first` on. */
struct truth {
    size_t first;
    size_t runs;
    double share;
};

struct trial {
    size_t runs;
    double noise;
    double disturbed; /* the share of the runs that take half as long again */
    struct truth changes[2];
    bool retires_host; /* in the second half the first host has no runs, in place of few */
    size_t repeats;    /* further runs of each night, which share its host and most of its noise */
};

static const struct trial usual = {RUNS, 0.03, 0.03};

/* Three hosts at 1, 1.3 and 0.8. Their shares go from 70, 25 and 5% to 10, 30 and 60% halfway. */
static size_t pick_host(const struct trial *trial, size_t run, uint64_t *random)
{
    double draw = random_fraction(random);
    if (run < trial->runs / 2)
        return draw < 0.7 ? 0 : draw < 0.95 || trial->retires_host ? 1 : 2;
    return draw < 0.1 && !trial->retires_host ? 0 : draw < 0.4 ? 1 : 2;
}

static struct trend simulate_history(const struct trial *trial, uint64_t *random)
{
    static const double levels[] = {1, 1.3, 0.8};
    struct trend trend = EMPTY_TREND;
    size_t numbers[COUNT_OF(levels)] = {0}; /* plus 1 */
    size_t host = 0;
    double noise = 0;
    for (size_t run = 0; run < trial->runs; run++) {
        if (run % (trial->repeats + 1) == 0) {
            host = pick_host(trial, run, random);
            noise = trial->noise * random_normal(random);
        }
        double own_noise = trial->repeats ? trial->noise / 3 * random_normal(random) : 0;
        double value = 1e9 * levels[host] * (1 + noise + own_noise);
        for (const struct truth *change = trial->changes; change < trial->changes + 2; change++) {
            if (change->runs > 0)
                value *= 1 + change->share *
                                 shape_share((struct shape){change->first,
                                                            change->first + change->runs - 1},
                                             run);
        }
        if (!numbers[host])
            numbers[host] = trend.host_count + 1;
        trend_add(&trend, value * (random_fraction(random) <= trial->disturbed ? 1.5 : 1),
                  numbers[host] - 1);
    }
    trend_find(&trend, 0.01);
    return trend;
}

typedef bool check(const struct trend *trend, const struct trial *trial);

/* In percent. A change at run 0 is put anywhere at least 25 runs from either end. */
static double rate_of(const char *what, check *holds, struct trial trial)
{
    int count = 1000 * test_rounds();
    int held = 0;
    uint64_t random = 1;
    bool is_anywhere = trial.changes[0].runs == 1 && trial.changes[0].first == 0;
    for (int i = 0; i < count; i++) {
        if (is_anywhere)
            trial.changes[0].first = (size_t)random_int(&random, 25, (int)trial.runs - 25);
        struct trend trend = simulate_history(&trial, &random);
        held += holds(&trend, &trial);
        trend_free(&trend);
    }
    printf("# %5.1f%% %s\n", 100.0 * held / count, what);
    return 100.0 * held / count;
}

static struct trial with_change(struct trial trial, size_t first, size_t runs, double share)
{
    trial.changes[trial.changes[0].runs > 0] = (struct truth){first, runs, share};
    return trial;
}

static bool has_no_large_change(const struct trend *trend, const struct trial *trial)
{
    (void)trial;
    ARRAY_EACH (const struct change, change, &trend->changes) {
        if (fabs(expm1(change->size)) >= 0.04)
            return false;
    }
    return true;
}

static bool has_no_change(const struct trend *trend, const struct trial *trial)
{
    (void)trial;
    return array_count(&trend->changes) == 0;
}

/* Just the true changes, each of its kind, and each step within 3 runs. */
static bool has_the_changes(const struct trend *trend, const struct trial *trial)
{
    const struct truth *truth = trial->changes;
    if (array_count(&trend->changes) != 1U + (truth[1].runs > 0))
        return false;
    ARRAY_EACH (const struct change, change, &trend->changes) {
        if (change->is_drift != (truth->runs > 1) ||
            (!change->is_drift && fabs((double)change->first - (double)truth->first) > 3))
            return false;
        truth++;
    }
    return true;
}

static bool holds_the_size(const struct trend *trend, const struct trial *trial)
{
    const struct change *change = array_first(&trend->changes);
    return array_count(&trend->changes) == 1 &&
           fabs(change->size - log1p(trial->changes[0].share)) <= change->margin;
}

/* An odd run has no place in the interval, so one just before it counts as inside. */
static bool holds_the_place(const struct trend *trend, const struct trial *trial)
{
    const struct change *change = array_first(&trend->changes);
    size_t first = trial->changes[0].first;
    while (trend_at(trend, first)->is_odd)
        first++;
    return array_count(&trend->changes) == 1 && change->earliest <= first &&
           first <= change->latest;
}

static enum outcome_kind outcome_of(const struct trend *trend)
{
    return alarm_judge(trend, &(struct alarm_request){{0.05, 2e7}, 10}).outcome;
}

static bool passes(const struct trend *trend, const struct trial *trial)
{
    (void)trial;
    return outcome_of(trend) < OUTCOME_UNFIT;
}

static bool fails(const struct trend *trend, const struct trial *trial)
{
    (void)trial;
    return outcome_of(trend) == OUTCOME_REGRESSION;
}

TEST(hosts_and_odd_runs_are_no_change)
{
    struct trial retired = usual;
    retired.retires_host = true;
    assert_true(rate_of("no change of 4% or more", has_no_large_change, usual) >= 97);
    assert_true(rate_of("no change at all", has_no_change, usual) >= 97);
    assert_true(rate_of("the same, one host for another", has_no_change, retired) >= 97);
    assert_true(
        rate_of("the same, 10% disturbed", has_no_change, (struct trial){RUNS, 0.03, 0.1}) >= 95);
    assert_true(rate_of("the same, 30 runs", has_no_change, (struct trial){30, 0.03, 0.03}) >= 97);
}

TEST(runs_that_share_their_noise_are_seldom_a_change)
{
    struct trial repeated = usual;
    repeated.repeats = 2;
    assert_true(rate_of("3 runs a night: no change of 4% or more", has_no_large_change, repeated) >=
                85);
    assert_true(rate_of("the gate fails", fails, repeated) <= 2);
    assert_true(
        rate_of("a 15% step is placed", has_the_changes, with_change(repeated, 60, 1, 0.15)) >= 80);
}

TEST(a_step_is_found_and_placed)
{
    struct trial step = with_change(usual, 0, 1, 0.08);
    assert_true(rate_of("8% step: placed", has_the_changes, step) >= 95);
    assert_true(rate_of("its size is in the interval", holds_the_size, step) >= 92);
    assert_true(rate_of("its place is in the interval", holds_the_place, step) >= 92);
    step.retires_host = true;
    assert_true(rate_of("placed, one host for another", has_the_changes, step) >= 95);
    struct trial undone = with_change(with_change(usual, 40, 1, 0.15), 50, 1, -0.13);
    assert_true(rate_of("15% for 10 runs: both placed", has_the_changes, undone) >= 90);
    struct trial stairs = with_change(with_change(usual, 40, 1, 0.08), 80, 1, 0.08);
    assert_true(rate_of("two 8% steps: both placed", has_the_changes, stairs) >= 90);
}

TEST(a_drift_is_no_step)
{
    struct trial drift = with_change(usual, 1, RUNS - 1, 0.15);
    assert_true(rate_of("15% drift throughout: one drift", has_the_changes, drift) >= 85);
    assert_true(rate_of("the gate fails on it", fails, drift) <= 3);
    assert_true(rate_of("20% drift over 40 runs: one drift", has_the_changes,
                        with_change(usual, 40, 40, 0.2)) >= 85);
    assert_true(rate_of("that, and then a 15% step", has_the_changes,
                        with_change(with_change(usual, 10, 50, 0.2), 100, 1, 0.15)) >= 75);
}

TEST(the_gate_fails_only_on_a_recent_lasting_rise)
{
    assert_true(rate_of("no change: passes", passes, usual) >= 94);
    assert_true(rate_of("no change: fails", fails, usual) <= 0.5);
    assert_true(rate_of("15% step in the last run: passes", passes,
                        with_change(usual, RUNS - 1, 1, 0.15)) <= 15);
    assert_true(rate_of("3 runs ago: fails", fails, with_change(usual, RUNS - 3, 1, 0.15)) >= 80);
    assert_true(rate_of("5 runs ago: fails", fails, with_change(usual, RUNS - 5, 1, 0.15)) >= 97);
    assert_true(rate_of("20 runs ago: fails", fails, with_change(usual, RUNS - 20, 1, 0.15)) <=
                0.5);
    assert_true(rate_of("12% step 10 runs ago, 15% noise: passes", passes,
                        with_change((struct trial){RUNS, 0.15}, RUNS - 10, 1, 0.12)) <= 5);
}

/* Any length and number of hosts, with ties, jumps, ramps and huge outliers. */
static struct trend wild_history(uint64_t *random)
{
    struct trend trend = EMPTY_TREND;
    int hosts = 1 << random_int(random, 0, 6);
    double noise = random_int(random, 0, 2) ? pow(10, -3 * random_fraction(random)) : 0;
    double level = 0;
    double slope = 0;
    for (int runs = random_int(random, 0, 1 << random_int(random, 0, 8)); runs > 0; runs--) {
        int newest = (int)trend.host_count;
        int host = random_int(random, MAX(newest - hosts, 0), newest - (newest > 0 && runs % 7));
        level += random_int(random, 0, 12) ? slope : random_normal(random);
        slope = random_int(random, 0, 30) ? slope : random_int(random, -1, 1) * 0.02;
        double odd = random_int(random, 0, 9) ? 0 : 5 * random_normal(random);
        trend_add(&trend, exp(20 + level + host % 3 + odd + noise * random_normal(random)),
                  (size_t)host);
    }
    trend_find(&trend, 0.01);
    return trend;
}

TEST(any_series_gives_ordered_changes_that_agree_with_its_levels)
{
    uint64_t random = 1;
    size_t changes = 0;
    for (int i = 0; i < 2000 * test_rounds(); i++) {
        struct trend trend = wild_history(&random);
        size_t reached = 0;
        ARRAY_EACH (const struct change, change, &trend.changes) {
            assert_true(reached <= change->last_before && change->last_before < change->first);
            assert_true(change->first <= change->last && change->last < trend_length(&trend));
            assert_near(trend_at(&trend, change->last)->level -
                            trend_at(&trend, change->last_before)->level,
                        change->size, 1e-9);
            assert_true(isfinite(change->margin));
            assert_true(change->is_drift ||
                        (change->earliest <= change->first && change->first <= change->latest));
            reached = change->last;
            changes++;
        }
        struct alarm alarm = alarm_judge(
            &trend, &(struct alarm_request){{0.05}, (size_t)random_int(&random, 1, 20)});
        assert_true(!isnan(alarm.size));
        trend_free(&trend);
    }
    assert_true(changes > 1000);
}

RUN_CASES(CASE(any_series_gives_ordered_changes_that_agree_with_its_levels),
          CASE(hosts_and_odd_runs_are_no_change),
          CASE(runs_that_share_their_noise_are_seldom_a_change), CASE(a_step_is_found_and_placed),
          CASE(a_drift_is_no_step), CASE(the_gate_fails_only_on_a_recent_lasting_rise))
