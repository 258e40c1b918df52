/* With --exclude-dpc-isr, each bucket and each span of a phase agrees with the report on its range.
 */
#include "tests/support/traces.h"

#define EXCLUDE "--exclude-dpc-isr"

/* It has nested interrupts, DPCs across switches and buckets, a break, and spans that overlap. */
static const char *busy_trace(int seed)
{
    return simulated(
        "busy.etl",
        FORMAT(
            "machine seed=%d cpus=2 duration=400ms\nsampler cost=15us\n"
            "dpc cpu=0 driver=a.sys period=3301 length=700\ndpc cpu=1 driver=a.sys at=48ms "
            "period=50ms length=4ms\n"
            "isr cpu=0 driver=b.sys at=40 period=1709 length=30\nloss cpu=0 at=210ms length=25ms\n"
            "process name=app.exe pid=40\nthread tid=44 name=Main run=4ms wait=3ms "
            "spread=80\nthread tid=48 run=300 wait=1ms spread=80\n"
            "process name=other.exe pid=60\nthread tid=64 run=9ms wait=5ms spread=80\n"
            "event provider=P name=Frame pid=40 tid=44 at=9ms period=70ms length=41ms\n"
            "event provider=P name=Frame pid=60 tid=64 at=31ms period=90ms length=33ms",
            seed));
}

static json_object *json_of(const char *trace, const char *arguments)
{
    return json_output(run_shell(FORMAT("\"$0\" %s \"$1\" --format json", arguments), trace));
}

static const char *range_of(json_object *row)
{
    return FORMAT("--from %.6fms --to %.6fms", json_number(row, "from_ms"),
                  json_number(row, "to_ms"));
}

static double busy_usage(json_object *report)
{
    json_object *idle = json_find(report, "processes", "pid", "0");
    return json_sum(report, "processes", "cpu_usage_ms") -
           (idle ? json_number(idle, "cpu_usage_ms") : 0);
}

static void check_buckets(const char *trace, const char *options)
{
    json_object *timeline =
        json_of(trace, FORMAT("timeline --bucket 50ms " EXCLUDE " %s", options));
    bool is_idle = strstr(options, "Idle") != NULL;
    assert_true(json_length(timeline, "buckets") >= 7);
    for (size_t i = 0; i < json_length(timeline, "buckets"); i++) {
        json_object *bucket = json_item(timeline, "buckets", i);
        json_object *report = json_of(trace, FORMAT(EXCLUDE " %s %s", options, range_of(bucket)));
        assert_near(json_at(bucket, "cpu_usage_ms") ? json_number(bucket, "cpu_usage_ms") : 0,
                    is_idle ? json_sum(report, "processes", "cpu_usage_ms") : busy_usage(report),
                    1e-5);
    }
    json_object *plain = json_of(trace, FORMAT("timeline --bucket 50ms %s", options));
    assert_true(json_sum(timeline, "buckets", "cpu_usage_ms") <
                json_sum(plain, "buckets", "cpu_usage_ms") - 1);
}

TEST(each_bucket_agrees_with_the_report)
{
    static const char *const options[] = {"", "-p app", "--thread Main", "-p Idle",
                                          "--during Frame"};
    for (int seed = 1; seed <= test_rounds(); seed++) {
        const char *trace = busy_trace(seed);
        for (size_t i = 0; i < COUNT_OF(options); i++)
            check_buckets(trace, options[i]);
    }
}

TEST(each_span_of_a_phase_agrees_with_the_report)
{
    for (int seed = 1; seed <= test_rounds(); seed++) {
        const char *trace = busy_trace(seed);
        json_object *phase = json_of(trace, "events --phase Frame " EXCLUDE);
        assert_true(json_length(phase, "spans") >= 9);
        for (size_t i = 0; i < json_length(phase, "spans"); i++) {
            json_object *span = json_item(phase, "spans", i);
            json_object *report = json_of(trace, FORMAT(EXCLUDE " %s", range_of(span)));
            json_object *process =
                json_find(report, "processes", "pid", FORMAT("%.0f", json_number(span, "pid")));
            assert_true(json_number(process, "dpc_isr_ms") > 0);
            assert_near(json_number(span, "cpu_usage_ms"), json_number(process, "cpu_usage_ms"),
                        1e-5);
            assert_near(json_number(span, "machine_cpu_usage_ms"), busy_usage(report), 1e-5);
        }
    }
}

TEST(a_span_that_the_range_cuts_agrees_too)
{
    const char *trace = busy_trace(1);
    json_object *phase =
        json_of(trace, "events --phase Frame -p app --from 20ms --to 49ms " EXCLUDE);
    assert_int_equal(json_length(phase, "spans"), 1);
    assert_near(json_number(phase, "spans/0/cpu_usage_ms"),
                busy_usage(json_of(trace, "-p app --from 20ms --to 49ms " EXCLUDE)), 1e-5);
}

TEST(excluded_time_is_not_marked_as_a_gap)
{
    const char *trace = simulated("dpcs.etl", scenario_text("interrupts", ""));
    json_object *timeline = json_of(trace, "timeline " EXCLUDE);
    assert_true(json_sum(timeline, "buckets", "weight_ms") >
                1.05 * json_sum(timeline, "buckets", "cpu_usage_ms"));
    assert_int_equal(json_length(timeline, "divergences"), 0);
}

TEST(events_refuses_it_where_there_is_no_cpu_usage)
{
    assert_ends(run_etlcmp("events", "a", EXCLUDE), EXITED_ERROR, "goes with --phase");
}

RUN_CASES(CASE(each_bucket_agrees_with_the_report),
          CASE(each_span_of_a_phase_agrees_with_the_report),
          CASE(a_span_that_the_range_cuts_agrees_too), CASE(excluded_time_is_not_marked_as_a_gap),
          CASE(events_refuses_it_where_there_is_no_cpu_usage))
