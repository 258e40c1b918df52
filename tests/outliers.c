/* What diff does with a run that is unlike the others of its side, or that it leaves out. */
#include "tests/support/runs.h"

/* A folder of runs. Each letter is one: usual (800 ms, times `factor`), Slow or Fast. */
static const char *runs_of(const char *name, const char *letters, double factor)
{
    assert_status(run_shell("rm -rf \"$1\" && mkdir \"$1\"", scratch_path(name)), EXITED_DONE);
    for (int run = 0; letters[run]; run++) {
        double work = factor * (letters[run] == 'S' ? 6000 : letters[run] == 'F' ? 1000 : 4000);
        app_trace(FORMAT("%s/%02d.etl", name, run), (int)work + 5 * run, "");
    }
    return scratch_path(name);
}

static struct outcome run_gate(const char *base, const char *new, double factor, const char *format)
{
    return run_etlcmp("diff", "--base", runs_of("base", base, 1), "--new",
                      runs_of("new", new, factor), "-p", "app", "--fail-over", "5%", "--format",
                      format);
}

static json_object *judged_row(const char *base, const char *new, double factor, int code)
{
    struct outcome run = run_gate(base, new, factor, "json");
    assert_status(run, code);
    return process_named(json_parse(run.out), "App.exe");
}

TEST(a_slow_run_is_set_aside_and_the_old_keys_still_count_it)
{
    json_object *row = judged_row("uuuuu", "uuSuu", 1, EXITED_DONE);
    assert_near(json_number(row, "new_ms"), 882, 1e-6);
    assert_near(json_number(row, "judged/new_ms"), 802, 1e-6);
    assert_near(json_number(row, "judged/new_runs"), 4, 0);
    assert_near(json_number(row, "threads/0/change_ms"), 80, 1e-6);
    assert_near(json_number(row, "threads/0/judged/change_ms"), 0, 1e-6);
    assert_true(json_number(row, "upper_bound_ms") > 160 &&
                json_number(row, "judged/upper_bound_ms") < 3);
    assert_near(json_number(row, "outliers"), 1, 0);
    assert_string_equal(json_text(row, "runs/7/use"), "slow_outlier");
    assert_near(json_number(row, "runs/7/time_ms"), 1202, 1e-6);
    assert_contains(json_text(row, "explanation"), "02.etl (1,202.00 ms, slow)");
}

TEST(people_see_each_run_and_the_figures_that_were_judged)
{
    const char *text = output_of(run_gate("uuu", "uSu", 1, "text"));
    assert_contains(text, "Base runs: 800.00 801.00 802.00; new runs: 800.00 [1,201.00] 802.00.");
    assert_lacks(text, "934.33");
    assert_contains(output_of(run_gate("uuu", "uSu", 1, "html")), "\"isJudged\":false");
}

TEST(slow_runs_in_the_base_do_not_hide_a_regression)
{
    json_object *row = judged_row("uSuuuuSuuu", "uuuuuuuuuu", 1.12, EXITED_GATE_FAILED);
    assert_true(json_number(row, "change_percent") < 5);
    assert_near(json_number(row, "judged/change_percent"), 12, 0.2);
}

TEST(a_base_that_is_mostly_slow_keeps_its_sound_run)
{
    assert_near(json_number(judged_row("SuS", "uuu", 1.12, EXITED_UNFIT), "outliers"), 0, 0);
}

TEST(a_rare_fast_run_is_set_aside)
{
    json_object *row = judged_row("uuuuu", "uuuuF", 1.12, EXITED_GATE_FAILED);
    assert_string_equal(json_text(row, "runs/9/use"), "fast_outlier");
}

TEST(two_runs_a_side_have_no_outliers)
{
    assert_near(json_number(judged_row("uu", "uS", 1, EXITED_UNFIT), "outliers"), 0, 0);
}

TEST(a_side_that_is_slow_more_often_never_passes)
{
    json_object *row = judged_row("uuuuuuuuuu", "SuuSuuSuuS", 1, EXITED_GATE_FAILED);
    assert_contains(json_text(row, "explanation"), "in 4 of 10 runs against the base's 0 of 10");
    /* Its mean is lower than the base's, and that would pass. */
    row = judged_row("uuuuuuuuuu", "SuuSuuSuuS", 0.6, EXITED_UNFIT);
    assert_true(json_object_get_boolean(json_at(row, "is_slow_more_often")));
    judged_row("SuuSuuSuuu", "SuuSuuSuuS", 1, EXITED_DONE);
}

TEST(a_regression_on_one_host_is_no_outlier)
{
    for (int run = 0; run < 9; run++) {
        const char *host = FORMAT("machine host=h%d", run / 3);
        app_trace(FORMAT("a%d", run), 4000 + run, host);
        app_trace(FORMAT("b%d", run), (run < 3 ? 6000 : 4000) + run, host);
    }
    assert_status(run_etlcmp("diff", "--base", scratch_path("a?"), "--new", scratch_path("b?"),
                             "--fail-over", "5%"),
                  EXITED_GATE_FAILED);
}

TEST(a_damaged_outlier_still_makes_the_gate_unfit)
{
    runs_of("new", "uuuu", 1);
    app_trace("new/lossy.etl", 6000, "file events_lost=3");
    assert_status(run_etlcmp("diff", "--base", runs_of("base", "uuuuu", 1), "--new",
                             scratch_path("new"), "--fail-over", "5%"),
                  EXITED_UNFIT);
}

static const char *flame_graph_of(const char *page)
{
    const char *frames = strstr(page, "{\"weights\":");
    if (!frames)
        FAIL("the page has no flame graph");
    return FORMAT("%.*s", (int)strcspn(frames, "<"), frames);
}

/* With the extra run, the total's bands, its explanation and the flame graph stay as they are. */
static void assert_counts_nowhere(const char *further)
{
    const char *base = runs_of("base", "uuu", 1);
    const char *new = runs_of("new", "uuu", 1.12);
    const char *extra = app_trace("extra", 9500, further);
    json_object *with = etlcmp_json("diff", "--base", base, "--new", new, extra);
    json_object *without = etlcmp_json("diff", "--base", base, "--new", new);
    assert_true(json_length(without, "total/band_changes") > 0);
    assert_true(json_object_equal(json_at(with, "total/band_changes"),
                                  json_at(without, "total/band_changes")));
    assert_true(json_object_equal(json_at(with, "processes/0/judged"),
                                  json_at(without, "processes/0/judged")));
    assert_string_equal(
        flame_graph_of(
            run_etlcmp("diff", "--base", base, "--new", new, extra, "--format", "html").out),
        flame_graph_of(run_etlcmp("diff", "--base", base, "--new", new, "--format", "html").out));
}

TEST(a_run_that_is_left_out_or_set_aside_counts_nowhere)
{
    assert_counts_nowhere("machine host=other\nthread cpu=1 period=9ms run=1ms stacks=M!odd");
    assert_counts_nowhere("thread cpu=1 period=9ms run=1ms stacks=M!odd");
}

TEST(a_run_that_is_left_out_does_not_explain_the_measures)
{
    const char *base = app_trace("locked", 1500, "");
    const char *new = app_trace("shifted", 1500, "sampler from=700");
    const char *lossy = app_trace("lossy", 9000, "machine host=other\nfile switches_from=1s");
    assert_contains(json_text(etlcmp_json("diff", "--base", base, "--new", new, new, lossy),
                              "total/explanation"),
                    "mostly because a thread is phase-locked");
}

TEST(junit_has_a_constant_suite_and_the_judged_time)
{
    assert_contains(run_gate("u", "u", 1, "junit").out, "<testsuite name=\"etlcmp diff\"");
    const char *failed = run_gate("u", "u", 1.5, "junit").out;
    assert_contains(failed, "<testsuite name=\"etlcmp diff\" tests=\"1\" failures=\"1\" "
                            "errors=\"0\" skipped=\"0\" time=\"1.200\">");
    assert_contains(failed, "name=\"App.exe\" time=\"1.200\">");
    assert_contains(run_etlcmp("batch", runs_of("new", "uS", 1), "--format", "junit").out,
                    "<testsuite name=\"etlcmp batch\" tests=\"2\" failures=\"0\" errors=\"0\" "
                    "skipped=\"2\" time=\"2.001\">");
}

RUN_CASES(CASE(a_slow_run_is_set_aside_and_the_old_keys_still_count_it),
          CASE(people_see_each_run_and_the_figures_that_were_judged),
          CASE(slow_runs_in_the_base_do_not_hide_a_regression),
          CASE(a_base_that_is_mostly_slow_keeps_its_sound_run), CASE(a_rare_fast_run_is_set_aside),
          CASE(two_runs_a_side_have_no_outliers), CASE(a_side_that_is_slow_more_often_never_passes),
          CASE(a_regression_on_one_host_is_no_outlier),
          CASE(a_damaged_outlier_still_makes_the_gate_unfit),
          CASE(a_run_that_is_left_out_or_set_aside_counts_nowhere),
          CASE(a_run_that_is_left_out_does_not_explain_the_measures),
          CASE(junit_has_a_constant_suite_and_the_judged_time))
