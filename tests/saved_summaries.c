/* A summary saved as JSON stands in for its trace, or is refused. */
#include "tests/support/runs.h"

/* `options` are split at spaces. */
static json_object *diff_json(const char *base, const char *new, const char *options)
{
    return json_output(run_shell("\"$0\" diff \"$1\" \"$2\" --format json $3", base, new, options));
}

static void remove_run_names(json_object *parent)
{
    for (size_t i = 0; json_has(parent, "runs") && i < json_length(parent, "runs"); i++)
        json_object_object_del(json_item(parent, "runs", i), "file");
}

static const char *without_file_names(json_object *diff)
{
    remove_run_names(diff);
    remove_run_names(json_at(diff, "total"));
    for (size_t i = 0; i < json_length(diff, "processes"); i++)
        remove_run_names(json_item(diff, "processes", i));
    for (size_t i = 0; i < json_length(diff, "warnings"); i++)
        json_object_object_del(json_item(diff, "warnings", i), "message");
    return json_object_to_json_string(diff);
}

static const char *on_six_cpus(uint64_t seed)
{
    return FORMAT("%s\nmachine cpus=6", random_scenario(seed));
}

TEST(two_summaries_give_the_same_diff_as_their_traces)
{
    static const char *const selections[] = {"", "-p p1 -p short"};
    const char *base = simulated("base", on_six_cpus(1));
    const char *new = simulated("new", on_six_cpus(2));
    const char *saved_base = saved_summary(base, "--by function");
    const char *saved_new = saved_summary(new, "--by function");
    for (size_t i = 0; i < COUNT_OF(selections); i++)
        assert_string_equal(without_file_names(diff_json(saved_base, saved_new, selections[i])),
                            without_file_names(diff_json(base, new, selections[i])));
}

TEST(a_thread_can_be_selected_from_a_summary)
{
    const char *base = simulated("base", on_six_cpus(1));
    const char *new = simulated("new", on_six_cpus(2));
    assert_string_equal(
        run_etlcmp("diff", saved_summary(base, ""), new, "--thread", "t1", "--format", "csv").out,
        output_of(run_etlcmp("diff", base, new, "--thread", "t1", "--format", "csv")));
}

TEST(the_functions_of_other_threads_do_not_vanish)
{
    const char *summary =
        saved_summary(simulated("demo", scenario_text("demo", "")), "--by function");
    assert_lacks(output_of(run_etlcmp("diff", summary, demo_trace(), "--thread", "Loader")),
                 "vanished");
}

TEST(a_summary_can_be_piped_in_as_utf16)
{
    const char *trace = simulated("t", random_scenario(1));
    const char *wide =
        write_utf16("wide", read_text(saved_summary(trace, "")), UTF16_LITTLE_ENDIAN);
    assert_status(run_piped(wide, "diff", "-", trace, "--fail-over", "1%"), EXITED_DONE);
}

TEST(a_selection_matches_however_it_is_spelled)
{
    const char *trace = simulated("t", random_scenario(1));
    assert_status(run_etlcmp("diff", saved_summary(trace, "-p p1.exe"), trace, "-p", "P1",
                             "--fail-over", "1%"),
                  EXITED_DONE);
}

static void assert_all_on_both_sides(json_object *object, const char *list)
{
    for (size_t i = 0; i < json_length(object, list); i++) {
        json_object *row = json_item(object, list, i);
        if (strcmp(json_text(row, "presence"), "both") != 0)
            FAIL("%s has %s", json_text(row, "name"), json_text(row, "presence"));
    }
}

static void assert_nothing_changed(json_object *diff, double editor_ms)
{
    assert_near(json_number(diff, "total/change_ms"), 0, 0);
    assert_near(json_number(process_named(diff, "editor.exe"), "base_ms"), editor_ms, 0);
    assert_near(json_number(process_named(diff, "editor.exe"), "new_ms"), editor_ms, 0);
    assert_all_on_both_sides(diff, "processes");
    for (size_t i = 0; i < json_length(diff, "processes"); i++)
        assert_all_on_both_sides(json_item(diff, "processes", i), "threads");
    assert_non_null(json_find(diff, "warnings", "code", "different_coverage"));
}

/* Compares a trace with its own summary, each way round. `editor_ms` is what `compared` selects. */
static void assert_equals_its_summary(const char *saved, const char *compared, double editor_ms)
{
    const char *trace = simulated(
        "t", "machine cpus=4\n"
             "process name=editor.exe\n"
             "thread name=input cpu=0 from=1ms period=10ms run=1ms\n"
             "thread name=paint cpu=1 from=1ms period=10ms run=2ms\n"
             "process name=indexer.exe\nthread name=scan cpu=2 from=1ms period=10ms run=4ms\n"
             "process name=backup.exe\nthread name=copy cpu=3 from=1ms period=10ms run=5ms");
    const char *summary = saved_summary(trace, saved);
    assert_nothing_changed(diff_json(summary, trace, compared), editor_ms);
    assert_nothing_changed(diff_json(trace, summary, compared), editor_ms);
}

TEST(a_trace_equals_its_summary_of_one_process)
{
    assert_equals_its_summary("-p editor", "-p editor", 300);
}

TEST(a_trace_equals_its_summary_of_a_wider_selection)
{
    assert_equals_its_summary("-p editor -p indexer", "-p editor", 300);
}

TEST(a_trace_equals_its_summary_of_one_thread)
{
    assert_equals_its_summary("--thread paint", "--thread paint", 200);
    assert_equals_its_summary("-p editor --thread paint", "-p editor --thread paint", 200);
}

TEST(a_summary_of_another_selection_is_refused)
{
    const char *trace = app_trace("t", 4000, "");
    const char *summary = saved_summary(trace, "-p Idle");
    assert_ends(run_etlcmp("diff", summary, trace, "-p", "app"), EXITED_ERROR, "another selection");
    assert_status(run_etlcmp("batch", summary, "--budget", "9s"), EXITED_ERROR);
}

TEST(a_summary_saved_with_a_glob_does_not_hold_idle)
{
    const char *trace = app_trace("t", 4000, "");
    const char *summary =
        write_text("summary", output_of(run_etlcmp(trace, "-p", "*", "--format", "json")));
    assert_ends(run_etlcmp("diff", summary, trace, "-p", "Idle"), EXITED_ERROR,
                "another selection");
    assert_ends(run_etlcmp("diff", summary, trace, "-p", "0"), EXITED_ERROR, "another selection");
    assert_status(run_etlcmp("diff", summary, trace, "-p", "app", "--fail-over", "1%"),
                  EXITED_DONE);
}

/* App.exe takes 0.8 s, and other.exe as much again. */
TEST(a_budget_does_not_pass_on_processes_that_a_summary_lacks)
{
    const char *trace =
        app_trace("t", 4000, "process name=other.exe\nthread from=5ms period=10ms run=4ms");
    const char *summary = saved_summary(trace, "-p app");
    assert_status(run_etlcmp("batch", trace, "-p", "app", "--budget", "*.exe=1s"),
                  EXITED_GATE_FAILED);
    struct outcome run = run_etlcmp("batch", summary, "-p", "app", "--budget", "*.exe=1s");
    assert_status(run, EXITED_UNFIT);
    assert_contains(run.out, "holds only some");
    assert_status(run_etlcmp("batch", summary, "-p", "app", "--budget", "*.exe=0.5s"),
                  EXITED_GATE_FAILED);
    assert_status(run_etlcmp("batch", summary, "-p", "app", "--budget", "app=1s"), EXITED_DONE);

    assert_status(
        run_etlcmp("batch", trace, "-p", "app", "--percent-of", "busy", "--budget", "60%"),
        EXITED_DONE);
    assert_status(
        run_etlcmp("batch", summary, "-p", "app", "--percent-of", "busy", "--budget", "60%"),
        EXITED_UNFIT);
}

TEST(a_summary_cut_by_top_is_refused)
{
    const char *trace = app_trace("t", 4000, "");
    assert_ends(run_etlcmp("diff", saved_summary(trace, "--top 1"), trace), EXITED_ERROR,
                "cut by --top");
}

TEST(a_summary_without_dpc_and_isr_time_is_refused)
{
    const char *trace = app_trace("t", 4000, "");
    assert_ends(run_etlcmp("diff", saved_summary(trace, "--exclude-dpc-isr"), trace), EXITED_ERROR,
                "other options");
}

TEST(a_summary_of_a_range_cannot_stand_for_a_whole_trace)
{
    const char *trace = app_trace("t", 4000, "");
    const char *summary = saved_summary(trace, "--to 1s");
    assert_ends(run_etlcmp("diff", summary, trace), EXITED_ERROR, "other options");
    assert_status(run_etlcmp("batch", summary, "--budget", "9s"), EXITED_ERROR);
}

TEST(a_summary_cannot_be_cut_to_a_range)
{
    const char *trace = app_trace("t", 4000, "");
    assert_ends(run_etlcmp("diff", saved_summary(trace, ""), trace, "--to", "1s"), EXITED_ERROR,
                "cannot be cut to a range");
}

TEST(summaries_of_ranges_must_be_equally_long)
{
    const char *first_second = saved_summary(app_trace("t", 4000, ""), "--to 1s");
    const char *other = app_trace("other", 4000, "");
    assert_ends(run_etlcmp("diff", first_second, saved_summary(other, "--from 1.5s")), EXITED_ERROR,
                "it is of 0.500 s (--from 1.5s), but the first run of 1.000 s (--to 1s)");
    assert_status(run_etlcmp("diff", first_second, saved_summary(other, "--from 1s")), EXITED_DONE);
}

/* Pipes in a summary with one number changed, and compares it with the intact one. */
static struct outcome diff_with_number(const char *path, double value)
{
    const char *intact = saved_summary(app_trace("t", 4000, ""), "");
    json_object *summary = json_parse(read_text(intact));
    json_object *number = json_at(summary, path);
    assert_true(json_object_set_double(number, value) || json_object_set_int(number, (int)value));
    const char *text = json_object_to_json_string_ext(summary, JSON_C_TO_STRING_PRETTY);
    return run_piped(write_text("changed", text), "diff", "-", intact);
}

TEST(a_summary_from_a_later_release_is_refused)
{
    assert_ends(diff_with_number("schema_version", 2), EXITED_ERROR, "use a newer one");
}

TEST(a_summary_with_a_negative_weight_is_refused)
{
    assert_ends(diff_with_number("processes/0/weight_ms", -1), EXITED_ERROR, "impossible value");
}

TEST(a_summary_that_is_cut_short_is_refused)
{
    const char *whole = saved_summary(app_trace("t", 4000, ""), "");
    assert_ends(run_piped(write_start_of("cut", whole, 2000), "diff", "-", whole), EXITED_ERROR,
                "cut short");
}

/* Every later release must open this file, whole, so it is never made again. */
TEST(format_version_1_still_opens)
{
    const char *path = source_path("tests/fixtures/summary-v1.json");
    json_object *row = process_named(assert_gate(path, path, EXITED_DONE), "app.exe");
    assert_near(json_number(row, "base_ms"), 400, 0);
    assert_near(json_number(row, "weight/base_ms"), 400, 0);
    assert_string_equal(json_text(row, "threads/0/name"), "main");
    assert_string_equal(json_text(row, "functions/0/name"), "M!work");
    assert_near(json_number(row, "band_changes/0/bands/percent_40_60"), 100, 0);
}

RUN_CASES(CASE(two_summaries_give_the_same_diff_as_their_traces),
          CASE(a_thread_can_be_selected_from_a_summary),
          CASE(the_functions_of_other_threads_do_not_vanish),
          CASE(a_summary_can_be_piped_in_as_utf16), CASE(a_selection_matches_however_it_is_spelled),
          CASE(a_trace_equals_its_summary_of_one_process),
          CASE(a_trace_equals_its_summary_of_a_wider_selection),
          CASE(a_trace_equals_its_summary_of_one_thread),
          CASE(a_summary_of_another_selection_is_refused),
          CASE(a_summary_saved_with_a_glob_does_not_hold_idle),
          CASE(a_budget_does_not_pass_on_processes_that_a_summary_lacks),
          CASE(a_summary_cut_by_top_is_refused),
          CASE(a_summary_without_dpc_and_isr_time_is_refused),
          CASE(a_summary_of_a_range_cannot_stand_for_a_whole_trace),
          CASE(a_summary_cannot_be_cut_to_a_range), CASE(summaries_of_ranges_must_be_equally_long),
          CASE(a_summary_from_a_later_release_is_refused),
          CASE(a_summary_with_a_negative_weight_is_refused),
          CASE(a_summary_that_is_cut_short_is_refused), CASE(format_version_1_still_opens))
