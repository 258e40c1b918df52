/* batch: finding the inputs, budgets, and results that are kept between runs. */
#include "base/platform.h"
#include "tests/support/traces.h"

#include <glob.h>

/* app.exe uses 100 ms, which is 5% of the two CPUs. */
#define APP "process\nthread from=1ms period=10ms run=1ms"

/* `count` good traces, half of them in a subfolder, and broken.etl and unfit.etl. */
static const char *folder_of(const char *name, int count)
{
    assert_true(platform_make_folders(scratch_path(FORMAT("%s/deeper", name))));
    for (int i = 0; i < count; i++)
        simulated(FORMAT("%s/%s%03d.etl", name, i % 2 ? "deeper/" : "", i / 2),
                  FORMAT("machine duration=50ms\nfile buffer_kb=4\nprocess\nthread from=1ms "
                         "period=10ms run=%d",
                         1000 + i));
    write_text(FORMAT("%s/broken.etl", name), "not a trace");
    simulated(FORMAT("%s/unfit.etl", name), "sampler to=0");
    return scratch_path(name);
}

TEST(one_bad_file_never_stops_the_rest)
{
    const char *folder = folder_of("few", 3);
    write_text("few/notes.txt", "not a trace either");
    struct outcome run = run_etlcmp("batch", folder, "--format", "json");
    json_object *batch = json_parse(run.out);
    assert_ends(run, EXITED_ERROR, "skipped 1 file");
    assert_int_equal(json_length(batch, "results"), 5);
    assert_near(json_number(batch, "results/1/cpu_usage_ms"), 5.01, 0);
    assert_string_equal(json_text(batch, "results/2/status"), "error");
    assert_string_equal(json_text(batch, "results/4/status"), "unfit");
}

TEST(one_unfit_trace_makes_the_batch_unfit)
{
    folder_of("few", 3);
    assert_status(run_etlcmp("batch", scratch_path("few/unfit.etl"), scratch_path("few/0*")),
                  EXITED_UNFIT);
}

TEST(a_list_can_have_comments_quotes_and_globs)
{
    const char *folder = folder_of("few", 3);
    const char *list =
        write_text("list", FORMAT("\xEF\xBB\xBF# two\r\n\"%s/001.etl\"\r\n\r\n%s/*/000.etl\r\n",
                                  folder, folder));
    assert_contains(json_text(etlcmp_json("batch", "--list", list), "results/1/file"),
                    "deeper/000.etl");
}

TEST(the_output_never_replaces_a_trace_in_an_input_folder)
{
    const char *folder = folder_of("few", 3);
    const char *input = scratch_path("few/000.etl");
    assert_ends(run_etlcmp("batch", folder, "-o", input), EXITED_ERROR, "would replace an input");
    assert_ends(run_etlcmp("diff", folder, scratch_path("few/unfit.etl"), "-o", input),
                EXITED_ERROR, "would replace an input");
}

TEST(a_shard_past_the_last_is_an_error)
{
    assert_ends(run_etlcmp("batch", folder_of("few", 3), "--shard", "3/2"), EXITED_ERROR,
                "K from 1 to N");
}

static const char *good_trace(void)
{
    return simulated("t", APP);
}

static const char *lossy_trace(void)
{
    return simulated("lossy", "file events_lost=1\n" APP);
}

/* Runs a script in a new folder, with etlcmp as a command. It holds in/1.etl to in/6.etl. */
static struct outcome run_in_new_folder(const char *script)
{
    static int serial;
    return run_shell(FORMAT("mkdir -p \"$1/in\"; cd \"$1\"; etlcmp() { \"$0\" \"$@\"; }; "
                            "for i in 1 2 3 4 5 6; do cp \"$2\" in/$i.etl; done; %s",
                            script),
                     scratch_path(FORMAT("folder%d", serial++)), good_trace());
}

static const char *files_of(struct outcome run)
{
    json_object *batch = json_parse(run.out);
    char *names = text_copy("");
    for (size_t i = 0; i < json_length(batch, "results"); i++)
        text_append(&names, "%s ", json_text(batch, FORMAT("results/%zu/file", i)));
    return keep(names);
}

TEST(linked_folders_are_searched_and_each_only_once)
{
    need_posix();
    struct outcome run = run_in_new_folder(
        "mkdir -p top/real far; mv in/1.etl top/real; mv in/2.etl far; ln -s real top/alias; "
        "ln -s ../far top/link; ln -s ../far top/twin; ln -s ../top far/loop; ln -s gone top/lost; "
        "etlcmp batch top far --format json");
    assert_string_equal(files_of(run), "top/link/2.etl top/real/1.etl ");
    assert_ends(run, EXITED_DONE, "skipped 3 folders in top (top/alias, top/twin, top/link/loop)");
    assert_contains(run.err, "(top/lost): the target is missing");
}

TEST(a_pipe_is_opened_only_if_it_is_named)
{
    static const char *const operands[] = {"in", "'in/*'", "--list list"};
    need_posix();
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        struct outcome run = run_in_new_folder(
            FORMAT("mkfifo in/pipe.etl; ln -s /dev/null in/device.zip; echo 'in/*' > list; "
                   "etlcmp batch %s",
                   operands[i]));
        assert_ends(run, EXITED_DONE, "in/pipe.etl");
        assert_contains(run.err, "in/device.zip");
        assert_contains(run.out, "6 traces");
    }
    assert_contains(output_of(run_in_new_folder("mkfifo p; cat in/1.etl > p & etlcmp batch p")),
                    "1 trace");
}

TEST(hidden_traces_and_folders_are_noted)
{
    struct outcome run = run_in_new_folder(
        "mkdir in/.old; mv in/1.etl in/.1.etl; echo text > in/.notes; etlcmp batch in");
    assert_contains(output_of(run), "5 traces");
    assert_contains(run.err, "1 hidden trace in in (in/.1.etl)");
    assert_contains(run.err, "1 hidden folder in in (in/.old)");
    assert_lacks(run.err, ".notes");
    assert_ends(run_in_new_folder("mkdir a; mv in/1.etl a/.1.etl; etlcmp batch a"), EXITED_ERROR,
                "a/.1.etl");
}

TEST(a_listed_name_can_start_as_a_comment_does)
{
    struct outcome run = run_in_new_folder(
        "mv in/1.etl '#1.etl'; mv in/2.etl '#2.etl'; printf '%s\\n' '#1.etl' '#[2].etl' '#3.etl' "
        "'\"#4.etl\"' '# not 5.etl' '#remark' > list; etlcmp batch --list list --format json");
    assert_string_equal(files_of(run), "#1.etl #2.etl #4.etl ");
    assert_ends(run, EXITED_ERROR, "list: line 3 is taken for a comment");
    assert_int_equal(json_length(json_parse(run.out), "warnings"), 1);
}

TEST(without_a_budget_lost_events_matter_only_to_strict)
{
    assert_status(run_etlcmp("batch", good_trace(), lossy_trace()), EXITED_DONE);
    assert_status(run_etlcmp("batch", good_trace(), lossy_trace(), "--strict"), EXITED_UNFIT);
}

TEST(a_budget_that_is_met_exactly_passes)
{
    assert_status(run_etlcmp("batch", good_trace(), "--budget", "app=100ms", "--budget", "5%"),
                  EXITED_DONE);
}

TEST(a_budget_can_be_a_share_of_one_core)
{
    assert_status(run_etlcmp("batch", good_trace(), "--budget", "app=9%", "--percent-of", "core"),
                  EXITED_GATE_FAILED);
}

TEST(a_budget_that_matches_nothing_is_unfit)
{
    assert_status(run_etlcmp("batch", good_trace(), "--budget", "typo=1s"), EXITED_UNFIT);
    assert_status(run_etlcmp("batch", demo_trace(), "--thread", "Mixer", "--budget", "game=1ms"),
                  EXITED_UNFIT);
}

TEST(a_pattern_that_matches_nothing_is_named)
{
    assert_contains(output_of(run_etlcmp("batch", good_trace(), "-p", "app", "-p", "apq")),
                    "no process matches \"apq\"");
}

TEST(under_a_budget_lost_events_are_unfit_unless_allowed)
{
    const char *lossy = lossy_trace();
    assert_status(run_etlcmp("batch", lossy, "--budget", "app=1ms"), EXITED_UNFIT);
    assert_status(run_etlcmp("batch", lossy, "--budget", "app=1s", "--allow-loss", "1%"),
                  EXITED_DONE);
}

TEST(in_junit_a_trace_over_budget_is_a_failure_and_an_unfit_one_an_error)
{
    struct outcome run = run_etlcmp("batch", lossy_trace(), good_trace(), "--budget", "app=99ms",
                                    "--format", "junit");
    assert_status(run, EXITED_GATE_FAILED);
    assert_contains(run.out, "tests=\"2\" failures=\"1\" errors=\"1\"");
}

TEST(only_a_gate_passes_anything)
{
    struct outcome run = run_etlcmp("batch", good_trace(), lossy_trace(), "--format", "junit");
    assert_contains(output_of(run), "2 traces: 1 ok, 1 partial, 0 unfit, 0 unreadable");
    assert_contains(run.out, "tests=\"2\" failures=\"0\" errors=\"0\" skipped=\"2\"");
    run = run_etlcmp("batch", folder_of("few", 3));
    assert_lacks(FORMAT("%s%s", run.out, run.err), "passed");
    run = run_etlcmp("batch", good_trace(), "--budget", "1s", "--format", "junit");
    assert_contains(output_of(run), "1 trace: 1 passed");
    assert_contains(run.out, "skipped=\"0\"");
}

TEST(a_folder_that_was_saved_with_a_range_says_so)
{
    struct outcome run = run_in_new_folder("etlcmp batch in --to 500ms --out-dir out > /dev/null; "
                                           "etlcmp batch out --budget 60ms --format json");
    assert_contains(json_text(json_output(run), "results/0/message"), "saved with --to 500ms");
}

#define batch_usage_ms(...) json_number(etlcmp_json("batch", __VA_ARGS__), "results/0/cpu_usage_ms")

/* The name of the one summary in a scratch folder. */
static const char *only_file_in(const char *folder)
{
    glob_t found;
    assert_int_equal(glob(scratch_path(FORMAT("%s/*[0-9a-f].json", folder)), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    const char *name = keep(text_copy(text_base_name(found.gl_pathv[0])));
    globfree(&found);
    return name;
}

static void assert_no_temporary_file(const char *folder)
{
    assert_lacks(run_shell("ls -A \"$1\"", folder).out, ".tmp");
}

TEST(a_kept_result_is_reused_until_the_options_or_the_trace_change)
{
    const char *trace = simulated("kept.etl", APP);
    const char *out = scratch_path("kept");
    assert_near(batch_usage_ms(trace, "--out-dir", out), 100, 0);

    /* A false figure in the kept result shows whether it is used. */
    const char *result = FORMAT("kept/%s", only_file_in("kept"));
    write_text(result, replaced(read_text(scratch_path(result)), "100.000000", "7.0"));
    assert_near(batch_usage_ms(trace, "--out-dir", out), 7, 0);

    assert_near(batch_usage_ms(trace, "--out-dir", out, "--to", "500ms"), 50, 0);
    simulated("kept.etl", "file buffer_kb=32\nprocess\nthread from=1ms period=10ms run=2ms");
    assert_near(batch_usage_ms(trace, "--out-dir", out, "--to", "500ms"), 100, 0);
}

TEST(the_temporary_file_of_a_killed_run_is_removed)
{
    const char *trace = good_trace();
    const char *out = scratch_path("killed");
    assert_status(run_etlcmp("batch", trace, "--out-dir", out), EXITED_DONE);
    write_text(FORMAT("killed/.%s.etlcmp-1.tmp", only_file_in("killed")), "");
    assert_status(run_etlcmp("batch", trace, "--out-dir", out), EXITED_DONE);
    assert_no_temporary_file(out);
}

TEST(the_temporary_file_of_a_running_writer_is_kept)
{
    if (is_under_wine())
        skip(); /* this writer is no Windows program */
    const char *trace = good_trace();
    const char *out = scratch_path("shared");
    assert_status(run_etlcmp("batch", trace, "--out-dir", out), EXITED_DONE);
    struct atomic_file *file = atomic_file_open(FORMAT("%s/%s", out, only_file_in("shared")));
    assert_non_null(file);
    assert_status(run_etlcmp("batch", trace, "--out-dir", out), EXITED_DONE);
    assert_true(atomic_file_commit(file));
}

struct large_batch {
    const char *folder;
    const char *json; /* of one undisturbed run */
};

static struct large_batch a_thousand_traces(void)
{
    static struct large_batch batch;
    if (!batch.folder) {
        batch.folder = folder_of("many", 1000);
        batch.json = run_etlcmp("batch", batch.folder, "--format", "json", "--jobs", "1").out;
    }
    assert_int_equal(json_length(json_parse(batch.json), "results"), 1002);
    return batch;
}

/* Starts a batch, and kills it once `out` holds more than `results` files. */
static void kill_batch_after(const char *folder, const char *out, int results)
{
    run_shell("\"$0\" batch \"$1\" --out-dir \"$2\" > /dev/null & "
              "until [ $(ls \"$2\" | wc -l) -gt $3 ] || ! kill -0 $!; do :; done; kill -9 $!; wait",
              folder, out, FORMAT("%d", results));
}

TEST(a_batch_that_is_killed_and_resumed_gives_the_same_results)
{
    struct large_batch batch = a_thousand_traces();
    const char *out = scratch_path("resumed");
    for (int results = 50; results < 700; results += 190)
        kill_batch_after(batch.folder, out, results);
    struct outcome resumed =
        run_etlcmp("batch", batch.folder, "--format", "json", "--out-dir", out, "--jobs", "3");
    assert_true(strcmp(resumed.out, batch.json) == 0);
    assert_no_temporary_file(out);
}

TEST(a_batch_that_is_sharded_and_merged_gives_the_same_results)
{
    struct large_batch batch = a_thousand_traces();
    for (int shard = 1; shard <= 3; shard++)
        run_etlcmp("batch", batch.folder, "--shard", FORMAT("%d/3", shard), "--out-dir",
                   scratch_path(FORMAT("shard%d", shard)));
    struct outcome merged = run_etlcmp("batch", scratch_path("shard?"), "--format", "json");
    assert_true(strcmp(merged.out, batch.json) == 0);
    assert_status(merged, EXITED_ERROR); /* for broken.etl */
}

TEST(the_folder_of_a_killed_batch_is_unfit_until_it_is_resumed)
{
    static const char *const operands[] = {"out", "out/*.json", "'out/*'"};
    need_posix();
    /* The batch waits at the pipe, with 1.etl and 2.etl done, and the old summary of 3.etl left. */
    const char *killed = "etlcmp batch in/3.etl --out-dir out > /dev/null; touch -t 200001010000 "
                         "in/3.etl; mkfifo p; "
                         "\"$0\" batch in/[12].etl p in/[3-6].etl --out-dir out --jobs 1 & "
                         "exec 3> p; kill -9 $!; wait; rm p; ";
    for (size_t i = 0; i < COUNT_OF(operands); i++) {
        struct outcome run =
            run_in_new_folder(FORMAT("%s etlcmp batch %s --budget 1s", killed, operands[i]));
        assert_ends(run, EXITED_UNFIT, "its batch has not finished");
        assert_contains(run.out, "3 traces: 3 passed, 0 over budget, 0 unfit, 0 unreadable; some");
        assert_contains(run.err, "in/3.etl: its summary is out of date");
        assert_contains(run.err, "in/6.etl: its summary is missing");
        assert_lacks(run.err, "in/2.etl");
    }
    assert_status(run_in_new_folder(FORMAT("%s cp in/1.etl p; etlcmp batch p in --out-dir out && "
                                           "etlcmp batch out --budget 1s",
                                           killed)),
                  EXITED_DONE);
    /* Another batch in the same folder clears nothing. */
    assert_ends(
        run_in_new_folder(
            FORMAT("%s etlcmp batch in/1.etl --out-dir out; etlcmp batch out --budget 1s", killed)),
        EXITED_UNFIT, "in/6.etl: its summary is missing");
}

/* `steps` saves summaries under out/; "shard K N [PATH [FOLDER]]" runs one shard. */
static struct outcome run_after(const char *steps, const char *command)
{
    return run_in_new_folder(
        FORMAT("shard() { etlcmp batch ${3-in} --shard $1/$2 --out-dir out/$4 > /dev/null; }; "
               "%s; etlcmp %s",
               steps, command));
}

static struct outcome gate_after(const char *steps)
{
    return run_after(steps, "batch out --budget 1s");
}

static void assert_is_whole(const char *steps, int traces)
{
    struct outcome run = gate_after(steps);
    bool has_reused = strncmp(run.err, "etlcmp: reused ", strlen("etlcmp: reused ")) == 0;
    assert_string_equal(after_lines(run.err, has_reused), "");
    assert_contains(output_of(run), FORMAT("%d passed", traces));
}

TEST(a_missing_shard_is_unfit_and_its_traces_are_named)
{
    json_object *second =
        json_output(run_in_new_folder("etlcmp batch in --shard 2/2 --format json"));
    struct outcome run = gate_after("shard 1 2");
    assert_ends(run, EXITED_UNFIT, "the batch over in/ lacks shard 2 of 2");
    assert_true(json_length(second, "results") > 0);
    for (size_t i = 0; i < json_length(second, "results"); i++)
        assert_contains(run.err, json_text(second, FORMAT("results/%zu/file", i)));
    assert_ends(gate_after("shard 2 9 in a; shard 4 9 in b"), EXITED_UNFIT,
                "lacks shard 1, 3, 5 to 9 of 9");
    assert_ends(gate_after("shard 1 1000000000"), EXITED_UNFIT, "lacks shard 2 to 1000000000");
}

TEST(missing_results_matter_only_to_a_gate_or_strict)
{
    const char *steps = "shard 1 1; rm out/4.etl-*";
    struct outcome run = run_after(steps, "batch out --format json");
    assert_ends(run, EXITED_DONE, "in/4.etl: its summary is missing");
    assert_string_equal(json_text(json_parse(run.out), "warnings/0/code"), "missing_results");
    assert_status(run_after(steps, "batch out --strict"), EXITED_UNFIT);
    assert_status(run_after(steps, "batch out --budget 1ms"), EXITED_GATE_FAILED);
    assert_contains(run_after(steps, "batch out --budget 1s --format junit").out,
                    "<error message=\"unfit: in/4.etl: its summary is missing\"");
    assert_status(run_after(steps, "batch out in/4.etl --budget 1s"), EXITED_DONE);
    assert_ends(run_after("shard 1 1; rm out/?.etl-*", "batch out"), EXITED_UNFIT, "in/1.etl");
}

TEST(shards_are_whole_however_they_were_run)
{
    assert_is_whole("for k in 1 2 3 4 5 6 7 8; do shard $k 8; done", 6); /* some are empty */
    assert_is_whole("shard 1 2 in a; shard 2 2 in b", 6);
    assert_is_whole("shard 1 2; touch -t 200001010000 in/*; shard 2 2", 6);
    assert_is_whole("cp -r in elsewhere; shard 1 2; shard 2 2 elsewhere", 6);
    assert_is_whole("for k in 1 2; do shard $k 2 \"$(etlcmp batch in --shard $k/2 --format csv | "
                    "grep -o '^in[^,]*')\"; done",
                    6);
    assert_is_whole("etlcmp in/1.etl --format json -o in/saved.json 2>&1; shard 1 2; shard 2 2", 6);
}

TEST(a_trace_that_its_own_shard_did_not_see_is_missing)
{
    assert_ends(gate_after("mv in/4.etl .; for k in 1 2; do cp 4.etl in; etlcmp batch in --shard "
                           "$k/2 | grep -q 4.etl && rm in/4.etl; shard $k 2; done"),
                EXITED_UNFIT, "in/4.etl: its summary is missing");
}

TEST(one_batch_does_not_stand_in_for_a_shard_of_another)
{
    assert_ends(gate_after("cp -r in new; shard 1 2; shard 2 2; shard 1 2 new"), EXITED_UNFIT,
                "the batch over new/ lacks shard 2 of 2");
}

TEST(a_shard_that_is_not_run_again_for_new_traces_is_missing)
{
    const char *steps = "shard 1 2; shard 2 2; touch -t 200001010000 in/*; shard 1 2";
    assert_ends(gate_after(steps), EXITED_UNFIT, "its summary is out of date");
    assert_is_whole(FORMAT("%s; shard 2 2", steps), 6);
}

TEST(a_complete_rerun_clears_what_was_missing)
{
    assert_is_whole("shard 1 3; shard 1 1", 6);
    assert_is_whole("shard 1 3; shard 1 2; shard 2 2", 6);
    assert_is_whole("shard 1 1; rm in/4.etl out/4.etl-*; shard 1 1", 5);
    assert_is_whole("shard 1 1; touch -t 200001010000 in/4.etl; shard 1 1 in/4.etl", 6);
}

TEST(a_damaged_manifest_is_unfit)
{
    assert_ends(gate_after("shard 1 1; for m in out/*.manifest; do echo {} > $m; done"),
                EXITED_UNFIT, "cannot tell whether summaries are missing");
}

/* Release 62f9f39 saved it, as one of two shards. */
TEST(a_folder_without_a_manifest_opens_whole)
{
    json_object *batch = etlcmp_json("batch", source_path("tests/fixtures/batch-v1"), "--budget",
                                     "app=1s", "--strict");
    assert_int_equal(json_length(batch, "warnings"), 0);
    assert_string_equal(json_text(batch, "results/0/file"), "traces/a.etl");
    assert_near(json_number(batch, "results/0/cpu_usage_ms"), 100, 0);
}

TEST(missing_results_show_through_a_glob_and_in_diff)
{
    static const char diff[] = "diff --base out --new out --fail-over 5%";
    assert_ends(run_after("shard 1 2", "batch out/*.json --budget 1s"), EXITED_UNFIT,
                "lacks shard 2 of 2");
    assert_ends(run_after("shard 1 2", diff), EXITED_UNFIT, "lacks shard 2 of 2");
    assert_status(run_after("shard 1 1", diff), EXITED_DONE);
}

TEST(a_summary_of_an_earlier_analysis_is_made_again_from_its_trace)
{
    static const char steps[] =
        "shard 1 1; for s in out/*.json; do "
        "sed 's/, analysis [0-9]*//; s/\"cpus\": [0-9]*/\"cpus\": 77/' $s > old; mv old $s; done";
    assert_contains(output_of(run_after(steps, "batch out > /dev/null; cat out/*.json")),
                    "\"cpus\": 77");
    assert_lacks(output_of(run_after(steps, "batch in --out-dir out > /dev/null; cat out/*.json")),
                 "\"cpus\": 77");
}

TEST(a_trace_with_a_note_still_shows_its_damage)
{
    const char *path = simulated("lossy", APP "\nfile events_lost=3");
    for (size_t i = 0; i < 2; i++) {
        const char *out =
            run_etlcmp("batch", path, "-p", "app", "-p", "absent", "--format", i ? "html" : "text")
                .out;
        assert_contains(out, "absent");
        assert_contains(out, "3 events");
    }
}

TEST(the_chart_has_the_busiest_first_without_switches_too)
{
    const char *form = "file switches=none\nprocess\nthread period=10ms run=";
    const char *page =
        output_of(run_etlcmp("batch", simulated("a-light", FORMAT("%s2ms", form)),
                             simulated("b-heavy", FORMAT("%s8ms", form)), "--format", "html"));
    const char *chart = strstr(page, "{\"rows\":");
    assert_non_null(chart);
    assert_true(strstr(chart, "b-heavy") < strstr(chart, "a-light"));
}

RUN_CASES(CASE(the_chart_has_the_busiest_first_without_switches_too),
          CASE(a_trace_with_a_note_still_shows_its_damage), CASE(one_bad_file_never_stops_the_rest),
          CASE(one_unfit_trace_makes_the_batch_unfit),
          CASE(a_list_can_have_comments_quotes_and_globs),
          CASE(the_output_never_replaces_a_trace_in_an_input_folder),
          CASE(a_shard_past_the_last_is_an_error),
          CASE(linked_folders_are_searched_and_each_only_once),
          CASE(a_pipe_is_opened_only_if_it_is_named), CASE(hidden_traces_and_folders_are_noted),
          CASE(a_listed_name_can_start_as_a_comment_does),
          CASE(without_a_budget_lost_events_matter_only_to_strict),
          CASE(a_budget_that_is_met_exactly_passes), CASE(a_budget_can_be_a_share_of_one_core),
          CASE(a_budget_that_matches_nothing_is_unfit),
          CASE(a_pattern_that_matches_nothing_is_named),
          CASE(under_a_budget_lost_events_are_unfit_unless_allowed),
          CASE(in_junit_a_trace_over_budget_is_a_failure_and_an_unfit_one_an_error),
          CASE(only_a_gate_passes_anything), CASE(a_folder_that_was_saved_with_a_range_says_so),
          CASE(a_kept_result_is_reused_until_the_options_or_the_trace_change),
          CASE(the_temporary_file_of_a_killed_run_is_removed),
          CASE(the_temporary_file_of_a_running_writer_is_kept),
          CASE(a_batch_that_is_killed_and_resumed_gives_the_same_results),
          CASE(a_batch_that_is_sharded_and_merged_gives_the_same_results),
          CASE(the_folder_of_a_killed_batch_is_unfit_until_it_is_resumed),
          CASE(a_missing_shard_is_unfit_and_its_traces_are_named),
          CASE(missing_results_matter_only_to_a_gate_or_strict),
          CASE(shards_are_whole_however_they_were_run),
          CASE(a_trace_that_its_own_shard_did_not_see_is_missing),
          CASE(one_batch_does_not_stand_in_for_a_shard_of_another),
          CASE(a_shard_that_is_not_run_again_for_new_traces_is_missing),
          CASE(a_complete_rerun_clears_what_was_missing), CASE(a_damaged_manifest_is_unfit),
          CASE(a_folder_without_a_manifest_opens_whole),
          CASE(missing_results_show_through_a_glob_and_in_diff),
          CASE(a_summary_of_an_earlier_analysis_is_made_again_from_its_trace))
