/* On seeded schedules, latency gives each thread the simulator's true times, to the microsecond. */
#include "tests/support/schedules.h"
#include "tests/support/traces.h"

#include <inttypes.h>

/* In how many threads each situation came up, so that no test passes for want of it. */
struct coverage {
    int threads;
    int with_ready_time;
    int with_delay_after_unknown_wait;
};

static int64_t microseconds(json_object *row, const char *key)
{
    return json_at(row, key) ? llround(json_number(row, key) * 1000) : 0;
}

/* A TID can be reused, so both of these add up its lifetimes. */
static struct sim_truth true_times(const struct scenario *scenario, int64_t tid)
{
    struct sim_truth sum = {0};
    ARRAY_EACH (const struct sim_thread, thread, &scenario->threads) {
        if (thread->tid != tid)
            continue;
        sum.cpu_usage += thread->truth.cpu_usage;
        sum.ready += thread->truth.ready;
        sum.waiting += thread->truth.waiting;
        sum.off_cpu += thread->truth.off_cpu;
        sum.ready_delays += thread->truth.ready_delays;
        sum.worst_ready = MAX(sum.worst_ready, thread->truth.worst_ready);
    }
    return sum;
}

static struct sim_truth reported_times(json_object *latency, int64_t tid)
{
    struct sim_truth sum = {0};
    for (size_t i = 0; i < json_length(latency, "threads"); i++) {
        json_object *row = json_item(latency, "threads", i);
        if (llround(json_number(row, "tid")) != tid)
            continue;
        sum.cpu_usage += microseconds(row, "running_ms");
        sum.ready += microseconds(row, "ready_ms");
        sum.waiting += microseconds(row, "waiting_ms");
        sum.off_cpu += microseconds(row, "off_cpu_ms");
        sum.ready_delays += llround(json_number(row, "ready_delay/count"));
        sum.worst_ready = MAX(sum.worst_ready, microseconds(row, "ready_delay/worst_ms"));
    }
    return sum;
}

static void check_thread(const struct schedule *schedule, json_object *latency, int64_t tid,
                         struct coverage *coverage)
{
    struct sim_truth truth = true_times(&schedule->scenario, tid);
    struct sim_truth reported = reported_times(latency, tid);
    bool is_split = schedule->scenario.has_ready;
    const struct {
        const char *name;
        int64_t reported, truth;
    } figures[] = {
        {"running time", reported.cpu_usage, truth.cpu_usage},
        {"off-CPU time", reported.off_cpu, truth.off_cpu},
        {"ready time", reported.ready, is_split ? truth.ready : 0},
        {"waiting time", reported.waiting, is_split ? truth.waiting : 0},
        {"number of ready delays", reported.ready_delays, truth.ready_delays},
        {"worst ready delay", reported.worst_ready, truth.worst_ready},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (figures[i].reported != figures[i].truth)
            FAIL("thread %" PRId64 "'s %s is %" PRId64 ", but should be %" PRId64 ", in:\n%s", tid,
                 figures[i].name, figures[i].reported, figures[i].truth, schedule->text);
    }
    coverage->threads++;
    coverage->with_ready_time += truth.ready > 0;
    coverage->with_delay_after_unknown_wait += truth.ready + truth.waiting > truth.off_cpu;
}

static struct coverage check_schedules(struct schedule_options options)
{
    struct coverage coverage = {0};
    for (int seed = 1; seed <= 18 * test_rounds(); seed++) {
        struct schedule schedule = random_schedule((uint64_t)seed, options);
        json_object *latency = etlcmp_json("latency", schedule.path, "--top", "0");
        ARRAY_EACH (const struct sim_thread, thread, &schedule.scenario.threads)
            check_thread(&schedule, latency, thread->tid, &coverage);
        scenario_free(&schedule.scenario);
    }
    assert_true(coverage.with_ready_time > coverage.threads / 3);
    return coverage;
}

TEST(running_ready_and_waiting_times_are_true)
{
    struct coverage coverage =
        check_schedules((struct schedule_options){.has_ready_records = true});
    assert_true(coverage.with_ready_time > coverage.threads * 2 / 3);
    assert_int_equal(coverage.with_delay_after_unknown_wait, 0);
}

TEST(with_breaks_running_ready_and_waiting_times_are_true)
{
    struct coverage coverage =
        check_schedules((struct schedule_options){.has_ready_records = true, .has_breaks = true});
    assert_true(coverage.with_delay_after_unknown_wait >= 20);
}

TEST(without_ready_records_off_cpu_time_is_true)
{
    check_schedules((struct schedule_options){0});
}

TEST(with_breaks_and_without_ready_records_off_cpu_time_is_true)
{
    check_schedules((struct schedule_options){.has_breaks = true});
}

RUN_CASES(CASE(running_ready_and_waiting_times_are_true),
          CASE(with_breaks_running_ready_and_waiting_times_are_true),
          CASE(without_ready_records_off_cpu_time_is_true),
          CASE(with_breaks_and_without_ready_records_off_cpu_time_is_true))
