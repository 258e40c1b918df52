/* The real captures, against the figures of a separate implementation. */
#include "tests/support/traces.h"

/* Compares the plain numbers of an object. */
static void check_numbers(json_object *actual, json_object *expected)
{
    for (struct lh_entry *member = lh_table_head(json_object_get_object(expected)); member;
         member = lh_entry_next(member)) {
        const char *key = lh_entry_k(member);
        json_object *value = lh_entry_v(member);
        double tolerance = json_object_is_type(value, json_type_int) ? 0 : 0.02;
        if (!json_object_is_type(value, json_type_int) &&
            !json_object_is_type(value, json_type_double))
            continue;
        if (fabs(json_number(actual, key) - json_object_get_double(value)) > tolerance)
            FAIL("%s is %f in place of %s", key, json_number(actual, key),
                 json_object_to_json_string(expected));
    }
}

static void check_figures(json_object *actual, json_object *expected)
{
    static const char *const optional[] = {"cpu_usage_ms", "dpc_isr_ms", "gap"};
    check_numbers(actual, expected);
    for (size_t i = 0; i < COUNT_OF(optional); i++)
        assert_int_equal(!json_at(actual, optional[i]),
                         !json_object_object_get(expected, optional[i]));
    if (json_at(actual, "gap")) {
        check_numbers(json_at(actual, "gap"), json_at(expected, "gap"));
        check_numbers(json_at(actual, "gap/terms_ms"), json_at(expected, "gap/terms_ms"));
    }
}

/* An ID can have several lifetimes, which their Weights tell apart. */
static json_object *counterpart(json_object *parent, const char *list, const char *id,
                                json_object *expected)
{
    for (size_t i = 0; i < json_length(parent, list); i++) {
        json_object *row = json_object_array_get_idx(json_at(parent, list), i);
        if (json_number(row, id) == json_number(expected, id) &&
            fabs(json_number(row, "weight_ms") - json_number(expected, "weight_ms")) < 0.02)
            return row;
    }
    FAIL("no row matches %s", json_object_to_json_string(expected));
}

static void check_capture(const char *name, const char *extension)
{
    json_object *report = etlcmp_json(shared_path(FORMAT("traces/%s%s", name, extension)));
    json_object *expected =
        json_parse((const char *)read_file(shared_path(FORMAT("expected/%s.json", name))).data);
    check_numbers(json_at(report, "trace"), json_at(expected, "trace"));
    assert_int_equal(json_length(report, "processes"), json_length(expected, "processes"));
    for (size_t i = 0; i < json_length(expected, "processes"); i++) {
        json_object *wanted = json_at(expected, FORMAT("processes/%zu", i));
        json_object *process = counterpart(report, "processes", "pid", wanted);
        assert_string_equal(json_text(process, "name"), json_text(wanted, "name"));
        check_figures(process, wanted);
        assert_int_equal(json_length(process, "threads"), json_length(wanted, "threads"));
        for (size_t j = 0; j < json_length(wanted, "threads"); j++) {
            json_object *thread = json_at(wanted, FORMAT("threads/%zu", j));
            check_figures(counterpart(process, "threads", "tid", thread), thread);
        }
    }
}

TEST(windows_7_with_both_measures)
{
    check_capture("win7-powerpoint", ".zip");
}

TEST(windows_7_with_samples_only)
{
    check_capture("win7-samples-and-pdbs", ".etl.zip");
}

TEST(windows_8_compressed)
{
    check_capture("win8-samples-only", ".etl.zip");
    json_object *report = etlcmp_json(shared_path("traces/win8-samples-only.etl.zip"));
    assert_near(json_number(process_named(report, "Test.x64.exe"), "cycles"), 18544501267, 0);
    assert_contains(json_text(report, "warnings/0/message"), "CSWITCH");
}

TEST(windows_11_filtered)
{
    const char *path = shared_path("traces/win11-filtered.etl");
    check_capture("win11-filtered", ".etl");
    assert_ends(run_etlcmp(path), EXITED_DONE, "switch chain is broken");
    assert_ends(run_etlcmp(path, "--strict"), EXITED_UNFIT, "switch chain is broken");
}

TEST(windows_11_without_cpu_events)
{
    const char *path = shared_path("traces/win11-no-cpu-events.7z");
    assert_ends(run_etlcmp(path), EXITED_UNFIT, "record with: xperf -on");
    assert_false(
        json_object_get_boolean(json_at(etlcmp_json("info", path), "analyses/0/is_supported")));
}

TEST(audiodg_ran_five_threads_and_one_was_sampled)
{
    struct outcome run =
        run_etlcmp(shared_path("traces/win7-powerpoint.zip"), "--process", "audiodg.exe");
    assert_contains(run.out, "CPU Usage 0.53 ms   Weight 0.97 ms");
    assert_contains(run.out, "5 threads ran and 1 was sampled");
    assert_contains(run.out, "far shorter");
    assert_string_equal(run.err, "");
}

TEST(powerpoint_verdicts_ticks_and_tracer)
{
    struct opened_trace *opened = open_trace(shared_path("traces/win7-powerpoint.zip"));
    size_t odd = 0;
    EACH_THREAD (thread, opened->machine)
        odd += thread_verdict(opened->usage, thread)->kind > VERDICT_CHANCE;
    assert_in_range(odd, 0, 2);
    assert_near(to_milliseconds(figures_of_tid(opened, 3308).tick_time), 8314.9, 0.06);
    assert_near(to_milliseconds(figures_of_tid(opened, 5984).tick_time), 327.6, 0.06);
    assert_int_equal(opened->machine->counts.enclosed_samples, 136370);
    assert_near(to_milliseconds(opened->machine->counts.enclosing_time), 2558, 0.5);
    close_trace(opened);
}

TEST(samples_are_flagged_as_in_dpcs_and_isrs)
{
    json_object *report = etlcmp_json(shared_path("traces/win8-samples-only.etl.zip"));
    assert_near(json_sum(report, "processes", "dpc_samples"), 107, 0);
    assert_near(json_sum(report, "processes", "isr_samples"), 28, 0);
    report = etlcmp_json(shared_path("traces/win7-powerpoint.zip"));
    assert_near(json_sum(report, "processes", "dpc_samples"), 114, 0);
    assert_near(json_sum(report, "processes", "isr_samples"), 429, 0);
}

TEST(a_capture_without_damage_passes_against_itself)
{
    static const char *const captures[][2] = {{"win7-powerpoint.zip", "*"},
                                              {"win7-samples-and-pdbs.etl.zip", "Test*"},
                                              {"win8-samples-only.etl.zip", "Test*"}};
    for (size_t i = 0; i < COUNT_OF(captures); i++) {
        const char *path = shared_path(FORMAT("traces/%s", captures[i][0]));
        assert_status(run_etlcmp("diff", path, path, "--fail-over", "5%"), EXITED_DONE);
        assert_status(run_etlcmp("diff", path, path, "--fail-over", "5%", "-p", captures[i][1]),
                      EXITED_DONE);
    }
}

TEST(idle_is_not_trusted_across_a_broken_chain)
{
    json_object *report = etlcmp_json(shared_path("traces/win11-filtered.etl"));
    assert_string_equal(json_text(process_named(report, "Idle"), "gap/trust"), "neither");
}

RUN_CASES(CASE(windows_7_with_both_measures), CASE(windows_7_with_samples_only),
          CASE(windows_8_compressed), CASE(windows_11_filtered),
          CASE(windows_11_without_cpu_events), CASE(audiodg_ran_five_threads_and_one_was_sampled),
          CASE(powerpoint_verdicts_ticks_and_tracer), CASE(samples_are_flagged_as_in_dpcs_and_isrs),
          CASE(a_capture_without_damage_passes_against_itself),
          CASE(idle_is_not_trusted_across_a_broken_chain))
