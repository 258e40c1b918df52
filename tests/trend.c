/* trend, from files to its output and exit code. */
#include "tests/support/runs.h"

#define run_gate(...) run_etlcmp("trend", __VA_ARGS__, "-p", "app", "--fail-over", "5%")

static const char *run_path(int day)
{
    return scratch_path(FORMAT("history/%02d.etl", day));
}

/* App.exe takes 800 ms times `factor`, give or take 1%. The files' names are in the days' order. */
static const char *add_run(int day, double factor, const char *further)
{
    return app_trace(FORMAT("history/%02d.etl", day), (int)(factor * (3960 + day * 37 % 80)),
                     FORMAT("sampler interval=370\nmachine day=%d\n%s", day, further));
}

/*
 * Each letter is a day's run on that host, of which b is 30% slower than a, and c 20% faster. A
 * capital is a run that takes `factor` times as long.
 */
static const char *history_of(const char *letters, double factor)
{
    static const double levels[] = {1, 1.3, 0.8};
    assert_status(run_shell("rm -rf \"$1\" && mkdir \"$1\"", scratch_path("history")), EXITED_DONE);
    for (int day = 0; letters[day]; day++) {
        int host = (letters[day] | 0x20) - 'a';
        add_run(day, levels[host] * (letters[day] < 'a' ? factor : 1),
                FORMAT("machine host=%c", 'a' + host));
    }
    return scratch_path("history");
}

static json_object *series_of(const char *folder)
{
    return json_item(etlcmp_json("trend", folder, "-p", "app"), "series", 0);
}

static const char *stepped_history(void)
{
    return history_of("abbaababbabaabAbabbaABBABAABAB", 1.15);
}

TEST(a_step_is_found_across_hosts)
{
    json_object *series = series_of(stepped_history());
    json_object *change = json_item(series, "changes", 0);
    assert_string_equal(json_text(series, "name"), "App.exe");
    assert_int_equal(json_length(series, "changes"), 1);
    assert_string_equal(json_text(change, "kind"), "step");
    assert_string_equal(json_text(change, "first_run"), run_path(20));
    assert_string_equal(json_text(change, "last_run_before"), run_path(19));
    assert_near(json_number(change, "change_percent"), 15, 0.5);
    assert_true(json_number(change, "lower_bound_percent") < 15);
    assert_true(json_number(change, "upper_bound_percent") > 15);
    assert_true(json_number(change, "place/certainty_percent") > 99);
    assert_near(json_number(change, "before"), 800, 4);
    assert_near(json_number(series, "hosts/1/level"), 800 * 1.3 * 1.15, 6);
    assert_true(json_object_get_boolean(json_at(series, "runs/14/is_odd")));
    assert_string_equal(json_text(change, "functions/0/name"), "M!work");
}

TEST(every_format_gives_the_change)
{
    static const char *const expected[][2] = {
        {"text", "+----------------------------------------^-------------------\n"},
        {"markdown", "**A step of +15% at "},
        {"csv", "\nTotal (non-idle),,cpu_usage,step,"},
        {"html", "\"kind\":\"history\""},
        {"junit", "<system-out>1 lasting change found in 30 runs on 2 hosts"}};
    const char *folder = stepped_history();
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        const char *out = output_of(run_etlcmp("trend", folder, "--format", expected[i][0]));
        assert_contains(out, expected[i][1]);
        assert_string_equal(out,
                            run_etlcmp("trend", folder, "--format", expected[i][0], "-j", "1").out);
    }
}

TEST(runs_go_by_their_start_times_and_a_repeated_one_counts_once)
{
    const char *folder = stepped_history();
    const char *summary = saved_summary(run_path(25), "");
    assert_status(run_shell("mv \"$1\" \"$2/zz.etl\"", run_path(3), folder), EXITED_DONE);
    json_object *trend = etlcmp_json("trend", folder);
    assert_contains(json_text(trend, "runs/3/file"), "zz.etl");
    assert_int_equal(json_length(trend, "series/0/runs"), 30);
    assert_contains(json_text(json_find(trend, "runs", "file", summary), "reason"),
                    "the same run as");
}

TEST(the_gate_fails_while_the_latest_rise_is_recent)
{
    const char *folder = stepped_history();
    assert_ends(run_gate(folder), EXITED_GATE_FAILED,
                "the gate failed: App.exe: CPU Usage changed by +15%");
    assert_status(run_gate(folder, "--recent", "9"), EXITED_DONE);
    assert_status(run_gate(folder, "--min", "1s"), EXITED_DONE);
    assert_status(run_etlcmp("trend", folder, "--fail-over", "20%"), EXITED_DONE);
    assert_contains(run_gate(folder, "--format", "junit").out,
                    "<testsuite name=\"etlcmp trend\" tests=\"1\" failures=\"1\"");
    assert_status(run_gate(history_of("ababababababABABABababa", 1.15), "--recent", "20"),
                  EXITED_DONE);
    assert_contains(run_gate(history_of("ababababababABABAB", 0.85)).out, "App.exe: improvement");
}

TEST(a_rise_is_unfit_until_three_runs_show_it)
{
    assert_ends(run_gate(history_of("ababababababA", 1.15)), EXITED_UNFIT, "Over the last run, ");
    assert_ends(run_gate(history_of("ababababababAB", 1.15)), EXITED_UNFIT, "Over the last 2 runs");
    assert_status(run_gate(history_of("ababababababABA", 1.15)), EXITED_GATE_FAILED);
    assert_status(run_gate(history_of("ababababababAb", 1.15)), EXITED_DONE);
}

TEST(a_step_fails_on_the_night_that_it_is_first_seen_to_last)
{
    assert_status(run_gate(history_of("aaaaaaaaaaaaAAA", 1.5), "--recent", "1"),
                  EXITED_GATE_FAILED);
    assert_status(run_gate(history_of("aaaaaaaaaaaaAAAA", 1.5), "--recent", "1"), EXITED_DONE);
}

TEST(recent_changes_count_together)
{
    const char *folder = history_of("aaaaaaaaaaaaAAAAAA", 1.6);
    for (int day = 18; day < 21; day++)
        add_run(day, 1.45, "machine host=a");
    assert_ends(run_gate(folder), EXITED_GATE_FAILED, "by +45% in 2 changes");
    assert_ends(run_gate(history_of("aaaaaaaaaaaaAAAAAAaa", 1.5)), EXITED_GATE_FAILED,
                "lower again in the last 2 runs");
}

TEST(odd_runs_that_keep_coming_are_unfit)
{
    assert_ends(run_gate(history_of("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaAaAaAaAaAa", 1.5)), EXITED_UNFIT,
                "5 are odd and slow");
    assert_ends(run_gate(history_of("ababababababababaBaBa", 1.5)), EXITED_UNFIT,
                "The last 2 runs on b");
}

TEST(only_runs_far_from_their_level_are_odd)
{
    static const char *const endings[] = {"AAAAaa", "AAAaAAAaaa", "AaAAa"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        json_object *series =
            series_of(history_of(FORMAT("aaaaaaaaaaaaaaaaaaaaaaaaaaaaaa%s", endings[i]), 1.5));
        for (size_t place = 0; place < json_length(series, "runs"); place++) {
            json_object *run = json_item(series, "runs", place);
            double distance = fabs(log(json_number(run, "value") / json_number(run, "level")));
            assert_int_equal(json_object_get_boolean(json_at(run, "is_odd")), distance > 0.1);
        }
    }
}

TEST(a_rise_from_no_time_has_no_percentage)
{
    const char *folder = history_of("", 1);
    for (int day = 0; day < 14; day++)
        add_run(day, 1,
                FORMAT("process name=b.exe\nthread cpu=1 from=%s period=10ms run=1ms",
                       day < 10 ? "9s" : "1ms"));
    json_object *change = json_at(etlcmp_json("trend", folder, "-p", "b"), "series/0/changes/0");
    assert_near(json_number(change, "before"), 0, 0);
    assert_null(json_at(change, "change_percent"));
    assert_ends(run_etlcmp("trend", folder, "-p", "b", "--fail-over", "5%"), EXITED_GATE_FAILED,
                "changed by +200.00 ms");
}

TEST(too_few_runs_are_unfit_only_in_a_gate)
{
    for (size_t runs = 1; runs < 8; runs += 3) {
        const char *folder = history_of(FORMAT("%.*s", (int)runs, "abababa"), 1);
        assert_ends(run_gate(folder), EXITED_UNFIT, "too few runs to tell");
        assert_contains(output_of(run_etlcmp("trend", folder)), "too few runs to look for changes");
    }
    assert_status(run_gate(history_of("abababab", 1)), EXITED_DONE);
    assert_status(run_etlcmp("trend", scratch_path("history"), "--min", "0"), EXITED_UNFIT);
}

TEST(a_new_host_or_mix_is_no_change)
{
    const char *folder = history_of("aaacaaaacaaaaaacaabbabbbbabbbb", 1);
    assert_int_equal(json_length(series_of(folder), "changes"), 0);
    assert_int_equal(json_length(series_of(folder), "host_swaps"), 0);
    assert_status(run_gate(folder), EXITED_DONE);
}

TEST(a_host_swap_is_said_to_hide_any_change)
{
    const char *folder = history_of("aaaaaaaaaaaabbbbbb", 1);
    json_object *series = series_of(folder);
    assert_int_equal(json_length(series, "changes"), 0);
    assert_string_equal(json_text(series, "host_swaps/0/first_run"), run_path(12));
    assert_near(json_number(series, "host_swaps/0/difference_percent"), 30, 1);
    assert_ends(run_gate(folder), EXITED_UNFIT, "cannot be told apart from a host swap");
    assert_status(run_gate(folder, "--recent", "6"), EXITED_UNFIT);
    assert_status(run_gate(folder, "--recent", "5"), EXITED_DONE);
    assert_status(run_gate(folder, "--any-host"), EXITED_GATE_FAILED);
    assert_ends(run_etlcmp("trend", folder, "--format", "csv"), EXITED_DONE, "1 host swap");
    add_run(18, 1, "machine host=a");
    assert_status(run_gate(folder), EXITED_DONE);
    for (int day = 18; day < 21; day++)
        add_run(day, 1.3, "machine host=a");
    assert_status(run_gate(folder), EXITED_GATE_FAILED);
}

TEST(one_name_on_new_hardware_is_another_host)
{
    const char *folder = history_of("aaaaaaaaaa", 1);
    for (int day = 10; day < 16; day++)
        add_run(day, 1.3, "machine host=a mhz=2000");
    assert_contains(json_text(series_of(folder), "hosts/1/name"), "at 2,000 MHz");
    assert_status(run_gate(folder), EXITED_UNFIT);
}

TEST(early_runs_of_unknown_hardware_hide_no_later_change_of_it)
{
    const char *folder = history_of("ababab", 1);
    for (int day = 6; day < 12; day += 2) {
        add_run(day, 1, "machine host=a model=First");
        add_run(day + 1, 1.3, "machine host=b model=Second");
    }
    assert_int_equal(json_length(series_of(folder), "hosts"), 2);
    for (int day = 12; day < 18; day++)
        add_run(day, 1.2, "machine host=a model=Third");
    assert_contains(json_text(series_of(folder), "hosts/0/name"), "(First)");
    assert_contains(json_text(series_of(folder), "hosts/2/name"), "(Third)");
    assert_status(run_gate(folder), EXITED_UNFIT);
}

TEST(hosts_that_never_come_back_go_by_their_hardware)
{
    const char *folder = history_of("", 1);
    for (int day = 0; day < 20; day++)
        add_run(day, (day % 3 ? 1 : 1.3) * (day < 14 ? 1 : 1.15),
                FORMAT("machine host=vm%d model=%s", day, day % 3 ? "fast" : "slow"));
    assert_ends(run_gate(folder), EXITED_GATE_FAILED, "never come back");
    assert_int_equal(json_length(series_of(folder), "hosts"), 2);
}

TEST(a_drift_is_named_and_fails_no_gate)
{
    const char *folder = history_of("", 1);
    for (int day = 0; day < 50; day++)
        add_run(day, 1 + 0.003 * day, "");
    json_object *series = series_of(folder);
    assert_int_equal(json_length(series, "changes"), 1);
    assert_string_equal(json_text(series, "changes/0/kind"), "drift");
    assert_near(json_number(series, "changes/0/change_percent"), 14.7, 1.5);
    assert_null(json_at(series, "changes/0/place"));
    assert_contains(output_of(run_gate(folder)), "A slow drift of");
}

TEST(unfit_runs_are_left_out_with_their_reasons)
{
    static const char *const flaws[][2] = {
        {"file events_lost=3", "Windows lost 3 events"},
        {"file switches=none", "no context switches"},
        {"file switches=none\nsampler to=0", "no samples or context switches"},
        {"file switches_from=1s", "CPU Usage missed about"},
    };
    for (size_t i = 0; i < COUNT_OF(flaws); i++) {
        const char *folder = history_of("aaaaaaaaaaaa", 1);
        add_run(5, 2, FORMAT("machine host=a\n%s", flaws[i][0]));
        assert_contains(output_of(run_gate(folder)), flaws[i][1]);
        assert_int_equal(json_length(series_of(folder), "runs"), 11);
        add_run(12, 1, FORMAT("machine host=a\n%s", flaws[i][0]));
        assert_ends(run_gate(folder), EXITED_UNFIT, "12.etl, is left out");
    }
}

TEST(a_run_of_another_range_is_left_out_whatever_its_inlines)
{
    history_of("aaa", 1);
    json_object *trend = etlcmp_json("trend", saved_summary(run_path(0), "--by function --to 1s"),
                                     saved_summary(run_path(1), "--by function --to 2s"),
                                     saved_summary(run_path(2), "--by function --to 2s --inlines"));
    assert_int_equal(json_length(trend, "series/0/runs"), 2);
    assert_contains(json_text(trend, "runs/0/reason"), "is not as in the latest run");
}

TEST(an_allowance_lets_a_lossy_run_in)
{
    const char *folder = history_of("aaaaaaaaaa", 1);
    add_run(10, 1, "machine host=a\nfile events_lost=3");
    assert_status(run_gate(folder, "--allow-loss", "1%"), EXITED_DONE);
    assert_status(run_gate(folder, "--allow-loss", "1%", "--strict"), EXITED_UNFIT);
}

TEST(a_gate_does_not_pass_what_the_latest_run_lacks)
{
    const char *folder = history_of("aaaaaaaaaa", 1);
    assert_ends(run_gate(folder, "-p", "typo"), EXITED_UNFIT, "In the latest run");
    assert_status(run_etlcmp("trend", folder, "-p", "typo"), EXITED_UNFIT);
    simulated("history/10.etl",
              "machine host=a day=10\nprocess name=b.exe\nthread run=1ms wait=1ms");
    assert_status(run_gate(folder), EXITED_UNFIT);
}

TEST(a_program_that_is_long_gone_is_not_judged)
{
    const char *folder = history_of("aaaaaaaaaaaa", 1);
    add_run(0, 1, "machine host=a\nprocess name=setup.exe\nthread cpu=1 run=1ms wait=1ms");
    json_object *trend = etlcmp_json("trend", folder, "-p", "*.exe", "--fail-over", "5%");
    json_object *setup = json_find(trend, "series", "name", "setup.exe");
    assert_null(json_at(setup, "verdict"));
    assert_near(json_number(setup, "runs_without_it"), 11, 0);
}

TEST(a_shorter_recording_cannot_hide_a_rise)
{
    const char *folder = history_of("aaaaaaaaaaaa", 1);
    for (int day = 12; day < 16; day++)
        add_run(day, 1.25, "machine host=a duration=1600ms");
    assert_ends(run_gate(folder), EXITED_UNFIT, "recordings are shorter");
    assert_status(run_gate(folder, "--total"), EXITED_DONE);
    assert_status(run_gate(folder, "--per-second"), EXITED_GATE_FAILED);
}

TEST(a_change_says_what_else_changed_with_it)
{
    const char *folder = history_of("aaaaaaaaaa", 1);
    for (int day = 10; day < 16; day++)
        add_run(day, 1, "machine host=a duration=3s build=26100");
    const char *text = output_of(run_etlcmp("trend", folder));
    assert_contains(text, "Windows went from build 19045 to 26100");
    assert_contains(text, "length changed too, by +50%");
}

TEST(a_file_that_cannot_be_read_or_dated_is_never_passed_over)
{
    const char *folder = history_of("aaaaaaaaaa", 1);
    const char *summary = read_text(saved_summary(run_path(0), ""));
    write_text("history/00.etl.json", replaced(summary, "\"start_time\"", "\"renamed\""));
    assert_ends(run_gate(folder), EXITED_UNFIT, "may be the latest run");
    assert_contains(output_of(run_etlcmp("trend", folder)), "it has no start time");
    write_text("history/00.etl.json", "{\"schema_version\": 1,");
    struct outcome run = run_gate(folder);
    assert_ends(run, EXITED_ERROR, "it is cut short");
    assert_contains(run.out, "10 runs on 1 host; 1 left out");
}

/* Two tests a day, of which "load" steps up on day 10. Each summary is saved from "t.etl". */
static const char *tagged_history(void)
{
    const char *folder = history_of("", 1);
    for (int run = 0; run < 28; run++) {
        int day = run / 2;
        const char *further =
            run % 2 && day >= 10 ? "thread cpu=1 period=9ms run=1ms stacks=M!gc" : "";
        const char *trace = app_trace("t.etl", (run % 2 ? 4000 : 2000) + run * 7 % 30,
                                      FORMAT("machine day=%d\n%s", day, further));
        assert_status(run_etlcmp("batch", trace, "--by", "function", "--tag",
                                 FORMAT("commit=c%d", day), "--tag",
                                 run % 2 ? "test=load" : "test=start", "--out-dir",
                                 FORMAT("%s/%02d", folder, run)),
                      EXITED_DONE);
    }
    return folder;
}

TEST(tags_group_the_runs_and_name_the_commit)
{
    const char *folder = tagged_history();
    json_object *trend = etlcmp_json("trend", folder, "-p", "app", "--group-by", "test");
    json_object *change = json_item(json_find(trend, "series", "group", "load"), "changes", 0);
    assert_int_equal(json_length(json_find(trend, "series", "group", "start"), "changes"), 0);
    assert_string_equal(json_text(change, "tags/commit"), "c10");
    assert_string_equal(json_text(change, "tags_before/commit"), "c9");
    assert_contains(json_text(change, "first_run"), "history/21/t.etl-");
    assert_int_equal(json_length(change, "functions"), 1);
    assert_string_equal(json_text(change, "functions/0/name"), "M!gc");
    assert_near(json_number(change, "functions/0/change_ms"), 222, 3);
    assert_ends(run_gate(folder, "--group-by", "test"), EXITED_GATE_FAILED, "App.exe [test=load]");
    assert_ends(run_gate(folder, "--group-by", "tset"), EXITED_ERROR, "has commit=c");

    assert_status(run_gate(folder, "--group-by", "test", "--recent", "2"), EXITED_DONE);
    add_run(14, 1, "");
    assert_ends(run_gate(folder, "--group-by", "test", "--recent", "2"), EXITED_UNFIT,
                "no tag test");
    assert_status(run_shell("rm \"$1\" \"$2\"/03/*.json", run_path(14), folder), EXITED_DONE);
    assert_ends(run_gate(folder, "--group-by", "test", "--recent", "2"), EXITED_UNFIT,
                "Some results are missing");
}

TEST(the_burst_score_can_rise_while_cpu_usage_stays)
{
    const char *folder = history_of("", 1);
    for (int day = 0; day < 14; day++)
        simulated(
            FORMAT("history/%02d.etl", day),
            FORMAT("machine duration=4s day=%d\nprocess name=app.exe\nthread cpu=0 from=1ms %s",
                   day, day < 9 ? "period=100ms run=24ms" : "period=4s run=960ms"));
    assert_status(run_gate(folder), EXITED_DONE);
    assert_ends(run_gate(folder, "--measure", "burst-score"), EXITED_GATE_FAILED,
                "The burst score changed by +175%");
    assert_ends(run_gate(folder, "--measure", "burst-score", "--min", "1ms"), EXITED_ERROR,
                "is for times");
}

TEST(a_history_of_samples_follows_weight)
{
    const char *folder = history_of("", 1);
    for (int day = 0; day < 8; day++)
        add_run(day, 1, "file switches=none");
    assert_string_equal(json_text(series_of(folder), "measure"), "weight");
    assert_ends(run_etlcmp("trend", folder, "--measure", "cpu-usage"), EXITED_UNFIT,
                "No run can be used");
}

TEST(a_role_is_a_series_of_its_own)
{
    const char *folder = history_of("", 1);
    for (int day = 0; day < 14; day++)
        add_run(day, 1,
                FORMAT("process name=svchost.exe services=Dhcp,Winmgmt\n"
                       "thread tag=1 cpu=1 period=10ms run=2ms\n"
                       "thread tag=2 cpu=2 period=10ms run=%dms\nmachine cpus=4",
                       day < 9 ? 1 : 2));
    json_object *trend =
        etlcmp_json("trend", folder, "-p", "svchost:Dhcp", "-p", "svchost:Winmgmt");
    assert_int_equal(json_length(json_find(trend, "series", "name", "svchost.exe:Dhcp"), "changes"),
                     0);
    assert_near(json_number(json_find(trend, "series", "name", "svchost.exe:Winmgmt"),
                            "changes/0/change_percent"),
                100, 0.01);
}

static struct outcome run_nightly_step(const char *command, int night)
{
    const char *script = FORMAT("GITHUB_SHA=sha%d GITHUB_RUN_ID=%d GITHUB_RUN_ATTEMPT=1; %s", night,
                                night, recipe_step("nightly.yml", command));
    return run_program(
        (const char *[]){"bash", "-ec", script, etlcmp_path(), scratch_path("ci"), NULL});
}

TEST(the_nightly_recipe_keeps_each_night_and_names_the_commit)
{
    assert_status(run_shell("mkdir -p \"$1/night/pdbs\"", scratch_path("ci")), EXITED_DONE);
    for (int night = 0; night < 13; night++) {
        app_trace("ci/night/load.etl", (night < 10 ? 4000 : 4600) + night * 37 % 80,
                  FORMAT("sampler interval=370\nmachine day=%d", night));
        assert_status(run_nightly_step("run batch", night), EXITED_DONE);
    }
    assert_ends(run_nightly_step("gate=(", 0), EXITED_GATE_FAILED, "(commit=sha10, test=load)");
    assert_contains(read_text(scratch_path("ci/verdict.md")), "| M!work | function");
    assert_contains(read_text(scratch_path("ci/history.html")), "13 runs on 1 host");
}

TEST(a_summary_of_the_first_release_is_a_run)
{
    const char *path = source_path("tests/fixtures/summary-v1.json");
    assert_near(json_number(etlcmp_json("trend", path), "series/0/runs/0/value"),
                json_number(etlcmp_json("diff", path, path), "total/new_ms"), 1e-6);
}

TEST(a_real_capture_has_the_value_that_batch_gives)
{
    const char *path = shared_path("traces/win7-powerpoint.zip");
    json_object *trend = etlcmp_json("trend", path, shared_path("traces/win11-no-cpu-events.7z"),
                                     shared_path("traces/win11-filtered.etl"), "-p", "audiodg");
    assert_int_equal(json_length(trend, "series/0/runs"), 1);
    assert_near(json_number(trend, "series/0/runs/0/value"),
                json_number(etlcmp_json("batch", path, "-p", "audiodg"), "results/0/cpu_usage_ms"),
                1e-6);
}

RUN_CASES(
    CASE(a_step_is_found_across_hosts), CASE(every_format_gives_the_change),
    CASE(runs_go_by_their_start_times_and_a_repeated_one_counts_once),
    CASE(the_gate_fails_while_the_latest_rise_is_recent),
    CASE(a_rise_is_unfit_until_three_runs_show_it),
    CASE(a_step_fails_on_the_night_that_it_is_first_seen_to_last),
    CASE(recent_changes_count_together), CASE(odd_runs_that_keep_coming_are_unfit),
    CASE(only_runs_far_from_their_level_are_odd), CASE(a_rise_from_no_time_has_no_percentage),
    CASE(too_few_runs_are_unfit_only_in_a_gate), CASE(a_new_host_or_mix_is_no_change),
    CASE(a_host_swap_is_said_to_hide_any_change), CASE(one_name_on_new_hardware_is_another_host),
    CASE(early_runs_of_unknown_hardware_hide_no_later_change_of_it),
    CASE(hosts_that_never_come_back_go_by_their_hardware), CASE(a_drift_is_named_and_fails_no_gate),
    CASE(unfit_runs_are_left_out_with_their_reasons),
    CASE(a_run_of_another_range_is_left_out_whatever_its_inlines),
    CASE(an_allowance_lets_a_lossy_run_in), CASE(a_gate_does_not_pass_what_the_latest_run_lacks),
    CASE(a_program_that_is_long_gone_is_not_judged), CASE(a_shorter_recording_cannot_hide_a_rise),
    CASE(a_change_says_what_else_changed_with_it),
    CASE(a_file_that_cannot_be_read_or_dated_is_never_passed_over),
    CASE(tags_group_the_runs_and_name_the_commit),
    CASE(the_burst_score_can_rise_while_cpu_usage_stays), CASE(a_history_of_samples_follows_weight),
    CASE(a_role_is_a_series_of_its_own),
    CASE(the_nightly_recipe_keeps_each_night_and_names_the_commit),
    CASE(a_summary_of_the_first_release_is_a_run),
    CASE(a_real_capture_has_the_value_that_batch_gives))
