/* timeline, latency and the Perfetto export. */
#include "tests/support/traces.h"

TEST(buckets_add_up_to_the_summary)
{
    static const char *const keys[] = {"samples", "weight_ms", "cpu_usage_ms"};
    for (uint64_t seed = 1; seed <= 6; seed++) {
        const char *path = simulated("t", random_scenario(seed));
        json_object *report = etlcmp_json(path, "-p", "p1", "--from", "33ms");
        json_object *timeline =
            etlcmp_json("timeline", path, "-p", "p1", "--from", "33ms", "--bucket", "7ms");
        for (size_t key = 0; key < COUNT_OF(keys); key++) {
            double sum = 0;
            for (size_t i = 0; i < json_length(timeline, "buckets"); i++)
                sum += json_number(timeline, FORMAT("buckets/%zu/%s", i, keys[key]));
            assert_near(sum, json_number(json_at(report, "processes/0"), keys[key]), 1e-6);
        }
    }
}

TEST(only_a_real_divergence_is_pointed_out)
{
    const char *steady = "machine duration=10s\nsampler jitter=20\nprocess\nthread cpu=1 wait=4ms "
                         "run=300 spread=50\n";
    assert_int_equal(json_length(etlcmp_json("timeline", simulated("t", steady)), "divergences"),
                     0);
    json_object *timeline = etlcmp_json(
        "timeline",
        simulated("t", FORMAT("%sthread cpu=0 from=4000.1ms to=6s period=2ms run=800", steady)));
    assert_int_equal(json_length(timeline, "divergences"), 1);
    assert_near(json_number(timeline, "divergences/0/from_ms"), 4000, 0);
    assert_near(json_number(timeline, "divergences/0/to_ms"), 6000, 0);
}

TEST(bands_and_the_burst_score)
{
    const char *path = simulated(
        "t", "machine duration=10s\nprocess\nthread from=1s run=2s\nthread from=1s run=2s\n"
             "thread from=5s to=8s period=10ms run=5ms");
    json_object *bands = json_at(etlcmp_json("timeline", path), "bands");
    assert_near(json_number(bands, "percent_80_up"), 20, 1e-9);
    assert_near(json_number(bands, "percent_40_60"), 30, 1e-9);
    assert_near(json_number(bands, "burst_score"), 50 + 2 * 30 + 8 * 20, 1e-9);
    path = simulated(
        "t", "machine duration=1000s cpus=1\nsampler to=0\nprocess\nthread from=100s run=400s");
    assert_near(json_number(process_named(etlcmp_json(path), "app.exe"), "bands/percent_80_up"), 40,
                1e-6);
}

#define GLITCHES                                                                             \
    "machine cpus=1\nprocess name=audio.exe\nthread tid=8 priority=10 from=5ms period=10ms " \
    "run=1ms\n"                                                                              \
    "process name=hog.exe\nthread tid=12 priority=20 from=304ms run=4500\n"                  \
    "dpc driver=ndis.sys at=604ms length=3ms\nisr driver=usb.sys at=605ms length=200\n"

TEST(injected_delays_and_their_causes)
{
    json_object *latency =
        etlcmp_json("latency", simulated("t", GLITCHES "file ready=yes"), "-p", "audio");
    assert_near(json_number(latency, "threads/0/ready_ms"), 5.5, 0);
    assert_near(json_number(latency, "threads/0/waiting_ms"), 99 * 9 - 5.5, 0);
    assert_near(json_number(latency, "threads/0/ready_delay/p99_ms"), 2, 0);
    assert_string_equal(json_text(latency, "threads/0/wait_reasons/0/reason"), "UserRequest");
    assert_int_equal(json_length(latency, "worst_delays"), 2);
    assert_near(json_number(latency, "worst_delays/0/time_ms"), 305, 0);
    assert_near(json_number(latency, "worst_delays/0/delay_ms"), 3.5, 0);
    assert_near(json_number(latency, "worst_delays/0/holder_tid"), 12, 0);
    assert_near(json_number(latency, "worst_delays/0/waker_tid"), 12, 0);
    assert_string_equal(json_text(latency, "worst_delays/1/held_by"), "ndis.sys");
    assert_near(json_number(latency, "drivers/0/dpcs/total_ms"), 2.8, 0);
    assert_near(json_number(latency, "drivers/1/isrs/total_ms"), 0.2, 0);
    assert_string_equal(json_text(latency, "worst_stretches/0/drivers"), "ndis.sys, usb.sys");
    assert_near(json_number(latency, "worst_stretches/0/length_ms"), 3, 0);
    assert_near(json_number(latency, "periodic_gaps/0/gap_ms"), 13.5, 0);
}

TEST(without_ready_records_the_split_is_unknown)
{
    json_object *latency = etlcmp_json("latency", simulated("t", GLITCHES), "-p", "audio");
    assert_null(json_at(latency, "threads/0/ready_ms"));
    assert_near(json_number(latency, "threads/0/off_cpu_ms"), 99 * 9, 0);
}

TEST(real_drivers)
{
    json_object *latency = etlcmp_json("latency", shared_path("traces/win7-powerpoint.zip"));
    assert_true(json_object_get_boolean(json_at(latency, "drivers/0/is_tracer")));
    assert_near(json_number(latency, "drivers/0/isrs/count"), 136370, 0);
    assert_non_null(json_find(latency, "drivers", "name", "ndis.sys"));
}

/* The Trace Event Format wants each track's slices to nest, and times in microseconds. */
TEST(perfetto_has_every_run_sample_and_mark)
{
    const char *path = simulated("t", GLITCHES "mark at=1ms text='\"a\\b'");
    json_object *trace = json_parse(run_etlcmp("export", path, "--format", "perfetto").out);
    double running = 0;
    double samples = 0;
    double cpu_free_at = 0;
    for (size_t i = 0; i < json_length(trace, "traceEvents"); i++) {
        json_object *event = json_object_array_get_idx(json_at(trace, "traceEvents"), i);
        const char *category =
            strcmp(json_text(event, "ph"), "M") == 0 ? "" : json_text(event, "cat");
        running += strcmp(category, "running") == 0 && json_number(event, "tid") == 8
                       ? json_number(event, "dur")
                       : 0;
        samples += strcmp(category, "sample") == 0;
        if (strcmp(category, "run") == 0) {
            assert_true(json_number(event, "ts") >= cpu_free_at);
            cpu_free_at = json_number(event, "ts") + json_number(event, "dur");
        }
    }
    assert_near(running, 100000, 0);
    assert_near(samples, 105, 0);
    assert_string_equal(json_text(json_find(trace, "traceEvents", "name", "ndis.sys"), "cat"),
                        "dpc");
    assert_string_equal(json_text(json_find(trace, "traceEvents", "name", "\"a\\b"), "cat"),
                        "mark");
}

TEST(perfetto_says_that_it_leaves_out_the_sampling_interrupt)
{
    const char *path = simulated("t", scenario_text("demo", "machine duration=100ms"));
    const char *script = "\"$0\" export \"$1\" --format perfetto $2 | grep -c '\"cat\":\"isr\"'";
    struct outcome without = run_shell(script, path, "");
    struct outcome with = run_shell(script, path, "--sampling-interrupt");
    double samples = json_number(etlcmp_json(path), "trace/samples");
    assert_near(strtod(without.out, NULL), 6, 0);
    assert_near(strtod(with.out, NULL), 6 + samples, 0);
    assert_contains(without.err, FORMAT("sampling interrupt is left out (%.0f ISRs)", samples));
    assert_string_equal(with.err, "");
}

TEST(without_switches_no_thread_has_a_time)
{
    const char *path =
        simulated("t", scenario_text("demo", "machine duration=1s\nfile switches=none"));
    assert_int_equal(json_length(etlcmp_json("latency", path), "threads"), 0);
    assert_contains(output_of(run_etlcmp("latency", path)),
                    "ready delay: unknown without context switches");
}

TEST(a_bucket_that_was_not_recorded_is_unknown_and_a_quiet_one_is_0)
{
    const char *path = simulated("t", "machine duration=3s\nfile switches_from=1s\nsampler to=2s\n"
                                      "process\nthread to=1500ms period=10ms run=5ms");
    json_object *timeline = etlcmp_json("timeline", path, "--bucket", "500ms");
    assert_null(json_at(timeline, "buckets/0/cpu_usage_ms"));
    assert_null(json_at(timeline, "buckets/0/diverges"));
    assert_near(json_number(timeline, "buckets/0/weight_ms"), 250, 1);
    assert_near(json_number(timeline, "buckets/3/weight_ms"), 0, 0);
    assert_null(json_at(timeline, "buckets/5/weight_ms"));
}

#define PREEMPTED                                                                              \
    "machine cpus=1 build=26100\nfile ready=yes\nprocess\nthread from=1ms run=900ms\nprocess " \
    "name=b.exe\n"                                                                             \
    "thread priority=20 from=5ms to=500ms period=10ms run=1ms\n"

TEST(compact_switches_give_ready_time_with_any_known_number_of_wait_reasons)
{
    static const int counts[] = {39, 40, 43};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        const char *path =
            simulated("t", FORMAT(PREEMPTED "file switches=compact wait_reasons=%d", counts[i]));
        assert_near(json_number(etlcmp_json("latency", path, "-p", "app"), "threads/0/ready_ms"),
                    50, 0);
    }
    assert_ends(
        run_etlcmp("latency", simulated("t", PREEMPTED "file switches=compact wait_reasons=50")),
        EXITED_DONE, "how this build encodes thread states");
}

TEST(perfetto_says_that_the_sampling_interrupt_is_left_out_only_if_there_is_one)
{
    const char *said = "without the sampling interrupt";
    const char *plain = simulated("t", "process\nthread run=1ms wait=1ms");
    assert_contains(run_etlcmp("export", demo_trace(), "--format", "perfetto").out, said);
    assert_lacks(output_of(run_etlcmp("export", plain, "--format", "perfetto")), said);
}

RUN_CASES(CASE(perfetto_says_that_the_sampling_interrupt_is_left_out_only_if_there_is_one),
          CASE(buckets_add_up_to_the_summary), CASE(only_a_real_divergence_is_pointed_out),
          CASE(bands_and_the_burst_score), CASE(injected_delays_and_their_causes),
          CASE(without_ready_records_the_split_is_unknown), CASE(real_drivers),
          CASE(perfetto_has_every_run_sample_and_mark),
          CASE(perfetto_says_that_it_leaves_out_the_sampling_interrupt),
          CASE(without_switches_no_thread_has_a_time),
          CASE(a_bucket_that_was_not_recorded_is_unknown_and_a_quiet_one_is_0),
          CASE(compact_switches_give_ready_time_with_any_known_number_of_wait_reasons))
