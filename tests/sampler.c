/* What is said of the sampler: its interval, its rate, and why there are no samples. */
#include "tests/support/runs.h"

static bool warns(const char *path, const char *code)
{
    return json_find(etlcmp_json(path), "warnings", "code", code) != NULL;
}

TEST(an_interval_that_is_not_stated_is_inferred)
{
    static const int intervals[] = {125, 1000, 10000};
    for (size_t i = 0; i < COUNT_OF(intervals); i++) {
        const char *path =
            simulated("t", FORMAT("machine duration=2s\nsampler interval=%d stated=no\n"
                                  "process\nthread from=500ms run=1s",
                                  intervals[i]));
        json_object *report = etlcmp_json(path);
        assert_near(json_number(report, "trace/interval_ms"), intervals[i] / 1000.0, 0);
        assert_near(json_number(process_named(report, "app.exe"), "weight_ms"), 1000, 0);
        assert_true(warns(path, "inferred_interval"));
    }
}

TEST(a_sampler_at_half_its_rate_is_unfit_to_judge_weight_by)
{
    static const char *const sleeps[] = {"no", "yes"};
    for (size_t i = 0; i < COUNT_OF(sleeps); i++) {
        const char *sound = FORMAT("sampler tickless=%s\nfile switches=none\n", sleeps[i]);
        const char *slow = app_trace("slow", 8000, FORMAT("%ssampler slowness=200%%", sound));
        assert_ends(run_etlcmp(slow, "--strict"), EXITED_UNFIT, "the sampler fired at about ");
        json_object *diff = assert_gate(app_trace("base", 8000, sound), slow, EXITED_UNFIT);
        assert_lacks(json_text(diff, "processes/0/explanation"), "may be slow");
        assert_status(run_etlcmp("batch", slow, "--budget", "app=1s"), EXITED_UNFIT);
    }
}

TEST(a_slow_sampler_does_not_keep_cpu_usage_from_being_judged)
{
    const char *slow = app_trace("slow", 8000, "sampler slowness=200%");
    assert_true(warns(slow, "slow_sampler"));
    assert_gate(app_trace("base", 8000, ""), slow, EXITED_DONE);
    const char *explanation =
        json_text(process_named(etlcmp_json(slow), "App.exe"), "gap/explanation");
    assert_contains(explanation, "the sampler fired far below its rate");
    assert_lacks(explanation, "stalled");
}

TEST(sleeping_cpus_are_no_slow_sampler)
{
    static const int runs[] = {100, 900, 2000, 20000};
    static const char *const switches[] = {"none", "v2"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        for (size_t j = 0; j < COUNT_OF(switches); j++) {
            const char *path = simulated(
                "t", FORMAT("machine duration=5s\nsampler tickless=yes\nfile switches=%s\n"
                            "process\nthread copies=3 wait=8ms run=%d spread=50",
                            switches[j], runs[i]));
            assert_false(warns(path, "slow_sampler"));
            assert_gate(path, path, EXITED_DONE);
        }
    }
}

TEST(a_capture_of_one_quiet_process_is_neither_slow_nor_paused)
{
    const char *path =
        simulated("t", "machine duration=3s\nsampler tickless=yes\nfile switches=none\n"
                       "process\nthread period=700ms run=100ms\n"
                       "process name=other.exe sampled=no\nthread run=3s");
    assert_true(warns(path, "filtered_samples"));
    assert_false(warns(path, "slow_sampler"));
    assert_false(warns(path, "sampler_paused"));
}

TEST(a_sampler_that_never_fired_is_told_from_one_that_was_off)
{
    assert_ends(run_etlcmp(app_trace("t", 4000, "sampler to=0")), EXITED_DONE,
                "sampling was on, but never fired");
    assert_ends(run_etlcmp(app_trace("t", 4000, "sampler to=0 stated=no")), EXITED_DONE,
                "no sign that sampling was switched on");
}

TEST(a_counters_samples_are_not_time)
{
    const char *path = app_trace("t", 4000, "sampler source=counter");
    assert_ends(run_etlcmp(path), EXITED_DONE, "driven by a hardware counter");
    assert_null(json_at(process_named(etlcmp_json(path), "App.exe"), "weight_ms"));
}

TEST(samples_in_dpcs_and_isrs_are_counted_without_their_records)
{
    struct scenario truth;
    const char *path = simulated_with_truth(
        "t",
        "machine cpus=1 duration=2s\nfile interrupts=no\ndpc driver=a.sys period=2347 length=200\n"
        "isr driver=a.sys period=1733 length=100\nprocess\nthread wait=3ms run=10ms spread=50",
        &truth);
    const struct sim_thread *thread = array_first(&truth.threads);
    json_object *row = process_named(etlcmp_json(path), "app.exe");
    assert_true(thread->truth.dpc_samples > 50 && thread->truth.isr_samples > 50);
    assert_near(json_number(row, "dpc_samples"), thread->truth.dpc_samples, 0);
    assert_near(json_number(row, "isr_samples"), thread->truth.isr_samples, 0);
    assert_contains(json_text(row, "gap/explanation"), "of tick time");
    scenario_free(&truth);
}

TEST(a_dump_has_no_flags)
{
    const char *path = app_trace("t", 4000, "file format=dump");
    assert_null(json_at(process_named(etlcmp_json(path), "App.exe"), "dpc_samples"));
}

TEST(samples_alone_are_explained_and_so_is_sleep)
{
    const char *path = simulated("t", scenario_text("sleep", "file switches=none"));
    const char *out = output_of(run_etlcmp(path));
    assert_contains(out, "Without samples: 95% of the machine");
    assert_contains(out, "Its Weight rests on");
    assert_near(json_number(etlcmp_json(path), "range/sleep_percent"), 95, 1);
    path = simulated("t", scenario_text("sleep", "file switches=none\nsampler tickless=no"));
    assert_lacks(output_of(run_etlcmp(path)), "Without samples");
}

TEST(a_sampler_that_is_a_little_slow_leaves_unseen_time)
{
    const char *slow = app_trace("slow", 5000, "sampler slowness=124%\nfile switches=none");
    json_object *app = process_named(etlcmp_json(slow), "App.exe");
    assert_near(json_number(app, "weight_ms") + json_number(app, "unseen_ms"), 1000, 10);
    assert_status(run_etlcmp("batch", slow, "--budget", "app=870ms"), EXITED_UNFIT);
}

RUN_CASES(CASE(an_interval_that_is_not_stated_is_inferred),
          CASE(a_sampler_at_half_its_rate_is_unfit_to_judge_weight_by),
          CASE(a_slow_sampler_does_not_keep_cpu_usage_from_being_judged),
          CASE(sleeping_cpus_are_no_slow_sampler),
          CASE(a_capture_of_one_quiet_process_is_neither_slow_nor_paused),
          CASE(a_sampler_that_never_fired_is_told_from_one_that_was_off),
          CASE(a_counters_samples_are_not_time),
          CASE(samples_in_dpcs_and_isrs_are_counted_without_their_records),
          CASE(a_dump_has_no_flags), CASE(samples_alone_are_explained_and_so_is_sleep),
          CASE(a_sampler_that_is_a_little_slow_leaves_unseen_time))
