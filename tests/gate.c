/* The verdicts and exit codes of diff. */
#include "tests/support/runs.h"

#define run_gate(...) run_etlcmp("diff", __VA_ARGS__, "--fail-over", "5%")

static const char *base_trace(void)
{
    return app_trace("base", 4000, "");
}

/* App.exe is 10%, or 80 ms, slower than in the base, and noise.exe is new. */
static const char *slower_trace(void)
{
    return app_trace("slower", 4400, "process name=noise.exe\nthread cpu=1 run=1s");
}

static const char *lossy_trace(void)
{
    return app_trace("lossy", 5000, "file events_lost=3");
}

TEST(a_change_over_the_threshold_is_a_regression)
{
    json_object *row =
        process_named(assert_gate(base_trace(), slower_trace(), EXITED_GATE_FAILED), "App.exe");
    assert_string_equal(json_text(row, "verdict"), "regression");
    assert_near(json_number(row, "change_percent"), 10, 1e-9);
    assert_near(json_number(row, "threads/0/change_ms"), 80, 0);
    assert_string_equal(json_text(row, "functions/0/name"), "M!work");
    assert_contains(json_text(row, "explanation"), "noise is unknown");
}

TEST(a_change_under_the_threshold_is_no_change)
{
    json_object *diff = assert_gate(base_trace(), app_trace("new", 4150, ""), EXITED_DONE);
    assert_string_equal(json_text(diff, "verdict"), "no_change");
}

TEST(a_faster_build_is_an_improvement)
{
    json_object *diff = assert_gate(base_trace(), app_trace("new", 3000, ""), EXITED_DONE);
    assert_string_equal(json_text(diff, "verdict"), "improvement");
}

TEST(a_process_outside_the_selection_is_shown_but_not_judged)
{
    json_object *row =
        process_named(assert_gate(base_trace(), slower_trace(), EXITED_GATE_FAILED), "noise.exe");
    assert_string_equal(json_text(row, "presence"), "appeared");
    assert_null(json_at(row, "verdict"));
}

TEST(without_a_threshold_diff_is_no_gate)
{
    assert_status(run_etlcmp("diff", base_trace(), slower_trace()), EXITED_DONE);
}

TEST(a_change_under_the_minimum_passes)
{
    assert_status(run_gate(base_trace(), slower_trace(), "--min", "2s"), EXITED_DONE);
}

TEST(a_failed_gate_says_why)
{
    assert_ends(run_gate(base_trace(), app_trace("new", 4400, ""), "-p", "app"), EXITED_GATE_FAILED,
                "the gate failed: App.exe: CPU Usage changed by +80.00 ms (+10%)");
}

TEST(a_regression_is_a_failure_in_junit)
{
    assert_contains(run_gate(base_trace(), slower_trace(), "--format", "junit").out,
                    "<failure message=");
}

TEST(a_change_of_phase_alone_is_no_change)
{
    json_object *diff = assert_gate(app_trace("base", 1500, ""),
                                    app_trace("new", 1500, "sampler from=700"), EXITED_DONE);
    assert_string_equal(json_text(diff, "verdict"), "no_change");
    assert_near(json_number(diff, "processes/0/weight/new_ms"),
                json_number(diff, "processes/0/weight/base_ms") / 2, 0);
    assert_contains(json_text(diff, "processes/0/explanation"), "phase-locked");
}

TEST(a_run_without_the_selected_process_is_unfit)
{
    const char *other = simulated("other", scenario_text("phase-lock", ""));
    assert_string_equal(json_text(assert_gate(base_trace(), other, EXITED_UNFIT), "verdict"),
                        "unfit");
}

TEST(a_pattern_that_matches_nothing_is_unfit)
{
    const char *base = base_trace();
    assert_status(run_gate(base, base, "-p", "app", "-p", "typo"), EXITED_UNFIT);
}

TEST(a_missing_file_is_an_error)
{
    assert_ends(run_etlcmp("diff", base_trace(), scratch_path("absent")), EXITED_ERROR,
                "No such file");
}

TEST(lost_events_are_unfit_in_a_trace_and_in_its_summary)
{
    const char *base = base_trace();
    const char *lossy = lossy_trace();
    assert_gate(base, lossy, EXITED_UNFIT);
    assert_gate(base, saved_summary(lossy, ""), EXITED_UNFIT);
}

TEST(a_loss_is_judged_only_within_the_allowance)
{
    const char *base = base_trace();
    const char *lossy = lossy_trace();
    assert_status(run_gate(base, saved_summary(lossy, ""), "--allow-loss", "1%"),
                  EXITED_GATE_FAILED);
    assert_status(run_gate(base, lossy, "--allow-loss", "0.01%"), EXITED_UNFIT);
}

TEST(without_switches_the_gate_judges_weight)
{
    const char *samples = app_trace("samples", 4000, "file switches=none");
    assert_string_equal(json_text(assert_gate(base_trace(), samples, EXITED_DONE), "measure"),
                        "weight");
}

TEST(samples_cannot_be_compared_with_switches)
{
    const char *samples = app_trace("samples", 4000, "file switches=none");
    const char *switches = app_trace("switches", 4000, "sampler to=0");
    assert_ends(run_etlcmp("diff", samples, switches), EXITED_UNFIT, "share no measure");
}

/* The build is 50% slower, but so little of it is recorded that it would seem faster. */
static void assert_partial_recording_is_unfit(const char *further)
{
    const char *base = base_trace();
    const char *partial = app_trace("partial", 6000, further);
    assert_gate(base, partial, EXITED_UNFIT);
    assert_gate(base, saved_summary(partial, ""), EXITED_UNFIT);
    assert_status(run_etlcmp("batch", partial, "--budget", "app=1s"), EXITED_UNFIT);
}

TEST(switches_that_start_late_are_unfit)
{
    assert_partial_recording_is_unfit("file switches_from=1500ms");
}

TEST(a_ring_buffer_that_wrapped_is_unfit)
{
    assert_partial_recording_is_unfit("file buffer_kb=8 ring=9");
}

TEST(samples_that_stop_early_are_unfit)
{
    assert_partial_recording_is_unfit("file switches=none\nsampler to=500ms");
}

TEST(a_process_whose_samples_were_filtered_out_is_unfit)
{
    const char *filtered =
        simulated("filtered", "file switches=none\nprocess sampled=no\nthread run=1s");
    assert_gate(base_trace(), filtered, EXITED_UNFIT);
}

TEST(a_dump_that_is_cut_short_is_unfit)
{
    const char *dump = app_trace("dump", 6000, "file format=dump");
    const char *text = read_text(dump);
    size_t whole_lines = (size_t)(after_lines(text, 2000) - text);
    assert_gate(base_trace(), write_start_of("cut", dump, whole_lines), EXITED_UNFIT);
    assert_ends(run_piped(write_start_of("cut", dump, 200000), "-", "--strict"), EXITED_UNFIT,
                "of the 2 s that it states");
}

TEST(a_run_that_ends_before_the_range_does_is_unfit)
{
    const char *shorter = app_trace("shorter", 6000, "machine duration=1s");
    assert_status(run_etlcmp("diff", base_trace(), shorter, "--to", "2s", "--min", "1ms"),
                  EXITED_UNFIT);
}

/* The same load as the base, for twice as long, on another host. */
static const char *longer_trace(void)
{
    return app_trace("longer", 4000, "machine duration=4s host=other");
}

TEST(a_longer_run_fails_with_a_note)
{
    assert_ends(run_gate(base_trace(), longer_trace()), EXITED_GATE_FAILED, "differ in length");
}

TEST(a_longer_run_passes_per_second_or_over_one_range)
{
    const char *base = base_trace();
    const char *longer = longer_trace();
    assert_ends(run_gate(base, longer, "--per-second"), EXITED_DONE, "different hosts");
    assert_status(run_gate(base, longer, "--to", "1s"), EXITED_DONE);
}

TEST(hosts_of_different_speeds_do_not_hide_a_regression)
{
    static const int work_on_host[] = {2000, 6000};
    for (int run = 0; run < 4; run++) {
        int work = work_on_host[run / 2];
        const char *host = FORMAT("machine host=h%d", run / 2);
        /* No two runs are quite equal, as in real life. */
        app_trace(FORMAT("fast%d", run), work + 2 * run, host);
        app_trace(FORMAT("slow%d", run), work * 112 / 100 + 2 * run + 1, host);
    }
    assert_status(run_gate("--base", scratch_path("fast?"), "--new", scratch_path("slow?")),
                  EXITED_GATE_FAILED);
}

TEST(runs_too_noisy_to_judge_are_unfit_and_ask_for_more)
{
    for (int i = 0; i < 4; i++)
        app_trace(FORMAT("noisy%d", i), 3000 + 500 * i, "");
    struct outcome run = run_gate("--base", scratch_path("noisy0"), scratch_path("noisy3"), "--new",
                                  scratch_path("noisy[12]"));
    assert_status(run, EXITED_UNFIT);
    assert_contains(run.out, "runs a side");
}

/* Both sides have the same two good runs, "first" and "second". The base has `extra` too. */
static struct outcome run_gate_with_extra_base(const char *extra)
{
    const char *first = app_trace("first", 4000, "");
    const char *second = app_trace("second", 4001, "");
    return run_gate("--base", first, extra, second, "--new", first, second, "-p", "app");
}

TEST(a_run_from_a_host_that_only_one_side_has_decides_nothing)
{
    static const char *const flaws[] = {"file events_lost=9", "file switches=none",
                                        "process name=b.exe"};
    for (size_t i = 0; i < COUNT_OF(flaws); i++) {
        const char *scenario = FORMAT(
            "machine duration=2s host=other\n%s\nprocess name=c.exe\nthread run=1ms wait=1ms",
            flaws[i]);
        struct outcome run = run_gate_with_extra_base(simulated("extra", scenario));
        assert_ends(run, EXITED_DONE, "1 run is left out");
        assert_contains(run.out, "CPU Usage in ms");
    }
}

TEST(a_damaged_run_that_names_no_host_is_unfit)
{
    const char *whole = app_trace("whole", 4002, "");
    const char *cut = write_start_of("cut", whole, read_file(whole).size / 2);
    assert_ends(run_gate_with_extra_base(cut), EXITED_UNFIT, "1 run is left out");
}

TEST(a_run_that_is_given_twice_gets_a_note)
{
    assert_ends(run_gate_with_extra_base(scratch_path("first")), EXITED_DONE,
                "have the same totals");
}

/* The summary of two tables. only.exe has no Weight, and hog.exe no CPU Usage. */
static const char *summary_of_tables(void)
{
    const char *precise =
        write_text("p", "New Process,CPU Usage (ms)\nboth.exe (8),100.0\nonly.exe (12),50.0\n");
    const char *sampled =
        write_text("s", "Process,Weight (ms)\nboth.exe (8),100.0\nhog.exe (16),5000.0\n");
    return write_text("tables.json", output_of(run_etlcmp("--sampled", sampled, "--precise",
                                                          precise, "--format", "json")));
}

TEST(what_a_table_lacks_stays_unknown_in_diff)
{
    const char *path = summary_of_tables();
    json_object *diff = etlcmp_json("diff", path, path);
    assert_near(json_number(process_named(diff, "only.exe"), "base_ms"), 50, 0);
    assert_null(json_at(process_named(diff, "only.exe"), "weight"));
    assert_null(json_at(process_named(diff, "hog.exe"), "base_ms"));
    assert_near(json_number(process_named(diff, "both.exe"), "weight/sampling_sd_ms"), sqrt(200),
                1e-3);
    assert_ends(run_etlcmp("diff", path, path, "--per-second"), EXITED_ERROR,
                "its length is unknown");
}

TEST(what_a_table_lacks_stays_unknown_in_batch)
{
    const char *path = summary_of_tables();
    assert_status(run_etlcmp("batch", path, "--budget", "hog=100ms"), EXITED_UNFIT);
    assert_null(json_at(etlcmp_json("batch", path, "-p", "hog"), "results/0/cpu_usage_ms"));
    assert_near(json_number(etlcmp_json("batch", path), "results/0/weight_ms"), 5100, 0);
}

/* The CPU Usage that is known adds up to 150 ms. */
TEST(a_total_that_is_partly_unknown_can_fail_a_budget_but_not_pass_it)
{
    const char *path = summary_of_tables();
    assert_status(run_etlcmp("batch", path, "--budget", "100ms"), EXITED_GATE_FAILED);
    assert_status(run_etlcmp("batch", path, "--budget", "200ms"), EXITED_UNFIT);
}

/* A copy of the dump, with a letter in the timestamp of its ninth Stack row. */
static const char *with_one_bad_stack_row(const char *dump)
{
    char *text = keep(text_copy(read_text(dump)));
    char *row = strstr(text, "EndHeader");
    for (int i = 0; i < 9 && row; i++)
        row = strstr(row + 1, " Stack,");
    if (!row)
        FAIL("the dump has too few stacks");
    row[strcspn(row, "0123456789")] = 'x';
    return write_text("bad-stack", text);
}

TEST(damage_that_spares_the_measures_leaves_the_gate_alone)
{
    const char *dump = app_trace("dump", 4000, "file format=dump");
    const char *damaged = with_one_bad_stack_row(dump);
    assert_ends(run_etlcmp("stacks", damaged, "--strict"), EXITED_UNFIT, "1 row could not be read");
    assert_ends(run_gate(dump, damaged, "--format", "html"), EXITED_DONE,
                "1 row could not be read");
    const char *summary = saved_summary(damaged, "--by function");
    assert_contains(read_text(summary), "damaged_details");
    assert_gate(dump, summary, EXITED_DONE);
}

RUN_CASES(
    CASE(a_change_over_the_threshold_is_a_regression),
    CASE(a_change_under_the_threshold_is_no_change), CASE(a_faster_build_is_an_improvement),
    CASE(a_process_outside_the_selection_is_shown_but_not_judged),
    CASE(without_a_threshold_diff_is_no_gate), CASE(a_change_under_the_minimum_passes),
    CASE(a_failed_gate_says_why), CASE(a_regression_is_a_failure_in_junit),
    CASE(a_change_of_phase_alone_is_no_change), CASE(a_run_without_the_selected_process_is_unfit),
    CASE(a_pattern_that_matches_nothing_is_unfit), CASE(a_missing_file_is_an_error),
    CASE(lost_events_are_unfit_in_a_trace_and_in_its_summary),
    CASE(a_loss_is_judged_only_within_the_allowance), CASE(without_switches_the_gate_judges_weight),
    CASE(samples_cannot_be_compared_with_switches), CASE(switches_that_start_late_are_unfit),
    CASE(a_ring_buffer_that_wrapped_is_unfit), CASE(samples_that_stop_early_are_unfit),
    CASE(a_process_whose_samples_were_filtered_out_is_unfit),
    CASE(a_dump_that_is_cut_short_is_unfit), CASE(a_run_that_ends_before_the_range_does_is_unfit),
    CASE(a_longer_run_fails_with_a_note), CASE(a_longer_run_passes_per_second_or_over_one_range),
    CASE(hosts_of_different_speeds_do_not_hide_a_regression),
    CASE(runs_too_noisy_to_judge_are_unfit_and_ask_for_more),
    CASE(a_run_from_a_host_that_only_one_side_has_decides_nothing),
    CASE(a_damaged_run_that_names_no_host_is_unfit), CASE(a_run_that_is_given_twice_gets_a_note),
    CASE(what_a_table_lacks_stays_unknown_in_diff), CASE(what_a_table_lacks_stays_unknown_in_batch),
    CASE(a_total_that_is_partly_unknown_can_fail_a_budget_but_not_pass_it),
    CASE(damage_that_spares_the_measures_leaves_the_gate_alone))
