/* diff, its statistics and saved summaries. ETLCMP_ROUNDS=10 gives the figures in docs/ci.md. */
#include "analysis/compare/comparison.h"
#include "testdata/random.h"
#include "tests/support/traces.h"

#include <stdio.h>

static const char *run_of(const char *name, int run, const char *more)
{
    return simulated(name, FORMAT("machine duration=2s\nprocess name=App.exe\nthread name=main "
                                  "cpu=0 from=1ms period=10ms run=%d stacks=M!main>M!work\n%s",
                                  run, more));
}

static const char *saved(const char *path, const char *option)
{
    const char *summary = FORMAT("%s.json", path);
    assert_int_equal(
        run_shell("\"$0\" \"$1\" --format json -o \"$2\" $3", path, summary, option).status, 0);
    return summary;
}

static json_object *gate(const char *base, const char *new, int code)
{
    struct outcome run =
        run_etlcmp("diff", base, new, "-p", "app", "--fail-over", "5%", "--format", "json");
    assert_int_equal(run.status, code);
    return json_parse(run.out);
}

TEST(student_quantiles_match_the_tables)
{
    assert_near(student_quantile(0.05, 1), 6.3138, 1e-4);
    assert_near(student_quantile(0.01, 18), 2.5524, 1e-4);
    assert_near(student_quantile(0.0005, 4), 8.6103, 1e-4);
    assert_near(student_quantile(0.025, 1000), 1.9623, 1e-4);
}

TEST(with_one_run_a_side_the_threshold_decides)
{
    const char *base = run_of("base", 4000, "");
    json_object *result =
        gate(base, run_of("new", 4400, "process name=noise.exe\nthread cpu=1 run=1s"), 1);
    json_object *row = process_named(result, "App.exe");
    assert_string_equal(json_text(row, "verdict"), "regression");
    assert_near(json_number(row, "change_percent"), 10, 1e-9);
    assert_near(json_number(row, "threads/0/change_ms"), 80, 0);
    assert_string_equal(json_text(row, "functions/0/name"), "M!work");
    assert_contains(json_text(row, "explanation"), "noise is unknown");
    assert_string_equal(json_text(process_named(result, "noise.exe"), "presence"), "appeared");
    assert_null(json_at(process_named(result, "noise.exe"), "verdict"));
    assert_int_equal(run_etlcmp("diff", base, scratch_path("new")).status, 0);
    assert_int_equal(
        run_etlcmp("diff", base, scratch_path("new"), "--fail-over", "5%", "--min", "2s").status,
        0);
    assert_contains(
        run_etlcmp("diff", base, scratch_path("new"), "--fail-over", "5%", "--format", "junit").out,
        "<failure message=");
    assert_string_equal(json_text(gate(base, run_of("new", 4150, ""), 0), "verdict"), "no_change");
    assert_string_equal(json_text(gate(base, run_of("new", 3000, ""), 0), "verdict"),
                        "improvement");
}

TEST(a_change_of_phase_alone_is_no_change)
{
    json_object *result =
        gate(run_of("base", 1500, ""), run_of("new", 1500, "sampler from=700"), 0);
    assert_string_equal(json_text(result, "verdict"), "no_change");
    assert_near(json_number(result, "processes/0/weight/new_ms"),
                json_number(result, "processes/0/weight/base_ms") / 2, 0);
    assert_contains(json_text(result, "processes/0/explanation"), "phase-locked");
}

TEST(missing_or_damaged_data_never_passes)
{
    const char *base = run_of("base", 4000, "");
    const char *lossy = run_of("lossy", 5000, "file events_lost=3");
    assert_string_equal(
        json_text(gate(base, simulated("other", scenario_text("phase-lock", "")), 3), "verdict"),
        "unfit");
    gate(base, lossy, 3);
    gate(base, saved(lossy, ""), 3);
    assert_int_equal(
        run_etlcmp("diff", base, saved(lossy, ""), "--fail-over", "5%", "--allow-loss", "1%")
            .status,
        1);
    assert_int_equal(
        run_etlcmp("diff", base, lossy, "--fail-over", "5%", "--allow-loss", "0.01%").status, 3);
    assert_int_equal(
        run_etlcmp("diff", base, base, "--fail-over", "5%", "-p", "app", "-p", "typo").status, 3);
    assert_string_equal(
        json_text(gate(base, run_of("samples", 4000, "file switches=none"), 0), "measure"),
        "weight");
    assert_ends(
        run_etlcmp("diff", scratch_path("samples"), run_of("switches", 4000, "sampler to=0")), 3,
        "share no measure");
    assert_ends(run_etlcmp("diff", base, scratch_path("absent")), 2, "No such file");
}

TEST(a_slower_build_that_is_only_partly_recorded_never_passes)
{
    static const char *const parts[] = {"file switches_from=1500ms", "file buffer_kb=8 ring=9",
                                        "file switches=none\nsampler to=500ms"};
    const char *base = run_of("base", 4000, "");
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        gate(base, run_of("part", 6000, parts[i]), 3);
        gate(base, saved(scratch_path("part"), ""), 3);
        assert_int_equal(run_etlcmp("batch", scratch_path("part"), "--budget", "app=1s").status, 3);
    }
    gate(base, simulated("filtered", "file switches=none\nprocess sampled=no\nthread run=1s"), 3);
    run_shell("head -n 2000 \"$1\" > \"$2\"", run_of("dump", 6000, "file format=dump"),
              scratch_path("cut"));
    gate(base, scratch_path("cut"), 3);
    assert_ends(run_shell("head -c 200000 \"$1\" | \"$0\" - --strict", scratch_path("dump")), 3,
                "of the 2 s that it states");
    assert_int_equal(run_etlcmp("diff", base, run_of("short", 6000, "machine duration=1s"), "--to",
                                "2s", "--min", "1ms")
                         .status,
                     3);
    assert_int_equal(run_etlcmp("batch", saved(base, "-p Idle"), "--budget", "9s").status, 2);
    assert_int_equal(run_etlcmp("batch", saved(base, "--to 1s"), "--budget", "9s").status, 2);
}

TEST(lengths_and_hosts)
{
    const char *base = run_of("base", 4000, "");
    const char *longer = run_of("longer", 4000, "machine duration=4s host=other");
    assert_ends(run_etlcmp("diff", base, longer, "--fail-over", "5%"), 1, "differ in length");
    assert_ends(run_etlcmp("diff", base, longer, "--fail-over", "5%", "--per-second"), 0,
                "different hosts");
    assert_int_equal(run_etlcmp("diff", base, longer, "--fail-over", "5%", "--to", "1s").status, 0);
    for (int i = 0; i < 8; i++)
        run_of(FORMAT("%s%d", i % 2 ? "slow" : "fast", i),
               (i < 4 ? 2000 : 6000) * (i % 2 ? 112 : 100) / 100 + i,
               FORMAT("machine host=h%d", i / 4));
    assert_int_equal(run_etlcmp("diff", "--base", scratch_path("fast?"), "--new",
                                scratch_path("slow?"), "--fail-over", "5%")
                         .status,
                     1);
    for (int i = 0; i < 4; i++)
        run_of(FORMAT("noisy%d", i), 3000 + 500 * i, "");
    struct outcome run =
        run_etlcmp("diff", "--base", scratch_path("noisy0"), scratch_path("noisy3"), "--new",
                   scratch_path("noisy[12]"), "--fail-over", "5%");
    assert_int_equal(run.status, 3);
    assert_contains(run.out, "runs a side");
}

TEST(a_run_that_is_left_out_decides_nothing)
{
    const char *script =
        "\"$0\" diff --base \"$1\" \"$2\" \"$3\" --new \"$1\" \"$3\" -p app --fail-over 5%";
    static const char *const strays[] = {"file events_lost=9", "file switches=none",
                                         "process name=b.exe"};
    const char *first = run_of("first", 4000, "");
    const char *second = run_of("second", 4001, "");
    for (size_t i = 0; i < COUNT_OF(strays); i++) {
        const char *stray = simulated(
            "stray",
            FORMAT(
                "machine duration=2s host=other\n%s\nprocess name=c.exe\nthread run=1ms wait=1ms",
                strays[i]));
        struct outcome run = run_shell(script, first, stray, second);
        assert_ends(run, 0, "1 run is left out");
        assert_contains(run.out, "CPU Usage in ms");
    }
    struct bytes whole = read_file(run_of("whole", 4002, ""));
    assert_ends(run_shell(script, first, write_file("cut", whole.data, whole.size / 2), second), 3,
                "1 run is left out");
    assert_ends(run_shell(script, first, first, second), 0, "have the same totals");
    assert_ends(
        run_etlcmp("diff", first, run_of("slow", 4400, ""), "-p", "app", "--fail-over", "5%"), 1,
        "the gate failed: App.exe: CPU Usage changed by +80.00 ms (+10%)");
}

TEST(what_a_table_lacks_stays_unknown)
{
    const char *precise =
        write_text("p", "New Process,CPU Usage (ms)\nboth.exe (8),100.0\nonly.exe (12),50.0\n");
    const char *sampled =
        write_text("s", "Process,Weight (ms)\nboth.exe (8),100.0\nhog.exe (16),5000.0\n");
    const char *path = write_text("t.json", output_of(run_etlcmp("--sampled", sampled, "--precise",
                                                                 precise, "--format", "json")));
    json_object *diff = etlcmp_json("diff", path, path);
    json_object *only = json_find(diff, "processes", "name", "only.exe");
    assert_near(json_number(only, "base_ms"), 50, 0);
    assert_null(json_at(only, "weight"));
    assert_null(json_at(json_find(diff, "processes", "name", "hog.exe"), "base_ms"));
    assert_near(
        json_number(json_find(diff, "processes", "name", "both.exe"), "weight/sampling_sd_ms"),
        sqrt(200), 1e-3);
    assert_ends(run_etlcmp("diff", path, path, "--per-second"), 2, "its length is unknown");
    assert_int_equal(run_etlcmp("batch", path, "--budget", "hog=100ms").status, 3);
    assert_null(json_at(etlcmp_json("batch", path, "-p", "hog"), "results/0/cpu_usage_ms"));
    assert_near(json_number(etlcmp_json("batch", path), "results/0/weight_ms"), 5100, 0);
    assert_int_equal(run_etlcmp("batch", path, "--budget", "100ms").status, 1);
    assert_int_equal(run_etlcmp("batch", path, "--budget", "200ms").status, 3);
}

TEST(damage_that_spares_the_measures_leaves_the_gate_alone)
{
    const char *dump = run_of("dump", 4000, "file format=dump");
    const char *path = write_text(
        "torn",
        run_shell("awk '/^ *Stack, *[0-9]/ && ++n == 9 {sub(/[0-9]+/, \"x\")} 1' \"$1\"", dump)
            .out);
    assert_ends(run_etlcmp("stacks", path, "--strict"), 3, "1 row could not be read");
    assert_ends(run_etlcmp("diff", dump, path, "--fail-over", "5%", "--format", "html"), 0,
                "1 row could not be read");
    assert_contains((const char *)read_file(saved(path, "--by function")).data, "damaged_details");
    gate(dump, saved(path, "--by function"), 0);
}

TEST(a_saved_summary_stands_in_for_its_trace)
{
    const char *script =
        "\"$0\" diff \"$1\" \"$2\" --format json $3 | grep -v -e '\"file\"' -e '\"message\"'";
    static const char *const selections[] = {"", "-p p1 -p short"};
    const char *demo_trace_copy = simulated("demo", scenario_text("demo", ""));
    const char *base = simulated("base", random_scenario(1));
    const char *new = simulated("new", random_scenario(2));
    for (size_t i = 0; i < COUNT_OF(selections); i++)
        assert_string_equal(run_shell(script, saved(base, "--by function"),
                                      saved(new, "--by function"), selections[i])
                                .out,
                            output_of(run_shell(script, base, new, selections[i])));
    assert_string_equal(
        run_etlcmp("diff", saved(base, ""), new, "--thread", "t1", "--format", "csv").out,
        output_of(run_etlcmp("diff", base, new, "--thread", "t1", "--format", "csv")));
    assert_int_equal(
        run_shell(
            "(printf '\\377\\376'; iconv -t UTF-16LE \"$1\") | \"$0\" diff - \"$2\" --fail-over 1%",
            saved(base, ""), base)
            .status,
        0);
    assert_lacks(output_of(run_etlcmp("diff", saved(demo_trace_copy, "--by function"), demo_trace(),
                                      "--thread", "Loader")),
                 "vanished");
    assert_int_equal(
        run_etlcmp("diff", saved(base, "-p p1.exe"), base, "-p", "P1", "--fail-over", "1%").status,
        0);
}

TEST(summaries_that_cannot_serve_are_refused)
{
    const char *path = run_of("t", 4000, "");
    assert_ends(run_etlcmp("diff", saved(path, "--top 1"), path), 2, "cut by --top");
    assert_ends(run_etlcmp("diff", saved(path, "--exclude-dpc-isr"), path), 2, "other options");
    assert_ends(run_etlcmp("diff", saved(path, "--to 1s"), path), 2, "other options");
    const char *other = run_of("other", 4000, "");
    assert_ends(run_etlcmp("diff", saved(path, "--to 1s"), saved(other, "--from 1.5s")), 2,
                "it is of 0.500 s (--from 1.5s), but the first run of 1.000 s (--to 1s)");
    assert_int_equal(run_etlcmp("diff", saved(path, "--to 1s"), saved(other, "--from 1s")).status,
                     0);
    assert_ends(run_etlcmp("diff", saved(path, "-p Idle"), path, "-p", "app"), 2,
                "another selection");
    assert_ends(run_etlcmp("diff", saved(path, ""), path, "--to", "1s"), 2,
                "cannot be cut to a range");
    assert_ends(
        run_shell(
            "sed 's/\"schema_version\": 1/\"schema_version\": 2/' \"$1\" | \"$0\" diff - \"$1\"",
            saved(path, "")),
        2, "use a newer one");
    assert_ends(
        run_shell("sed 's/\"weight_ms\": /&-1/' \"$1\" | \"$0\" diff - \"$1\"", saved(path, "")), 2,
        "impossible value");
    assert_ends(run_shell("head -c 2000 \"$1\" | \"$0\" diff - \"$1\"", saved(path, "")), 2,
                "cut short");
}

/* Every later release must open this file, whole, so it is never made again. */
TEST(format_version_1_still_opens)
{
    const char *path = source_path("tests/fixtures/summary-v1.json");
    json_object *row = process_named(gate(path, path, 0), "app.exe");
    assert_near(json_number(row, "base_ms"), 400, 0);
    assert_near(json_number(row, "weight/base_ms"), 400, 0);
    assert_string_equal(json_text(row, "threads/0/name"), "main");
    assert_string_equal(json_text(row, "functions/0/name"), "M!work");
    assert_near(json_number(row, "band_changes/0/bands/percent_40_60"), 100, 0);
}

/* Five selected processes among 45 that come and go and vary by 100%. */
static void add_build(struct comparison *comparison, enum side side, double noise, double slowdown,
                      uint64_t *random)
{
    struct summary *summary = summary_create_empty(MILLISECOND);
    summary->has.cpu_usage = true;
    for (uint32_t i = 0; i < 50; i++) {
        char name[16];
        double time =
            i < 5 ? 1e9 * (i + 1) * (i == 2 ? slowdown : 1) * (1 + noise * random_normal(random))
                  : 3e8 * random_normal(random);
        snprintf(name, sizeof name, "p%u", (unsigned)i);
        struct process *process =
            time > 0 ? roster_add_process(summary->roster, 8 + 4 * i, name, 0) : NULL;
        if (process) {
            process->figures.cpu_usage = llround(time);
            process->is_selected = i < 5;
        }
    }
    comparison_add(comparison, side, "run", summary);
    summary_free(summary);
}

struct rates {
    double passed;
    double named; /* failed, with the slower process as a regression */
};

static struct rates calibrate(size_t runs, double noise, double slowdown)
{
    int trials = 200 * test_rounds();
    uint64_t random = runs;
    struct rates rates = {0};
    for (int trial = 0; trial < trials; trial++) {
        struct error error;
        struct comparison *comparison = comparison_create(
            &(struct comparison_request){2 * runs, .judges_selection = true, .rule = {0.05, 2e7}});
        for (size_t run = 0; run < 2 * runs; run++)
            add_build(comparison, run % 2, noise, run % 2 ? slowdown : 1, &random);
        assert_true(comparison_finish(comparison, &error));
        rates.passed += comparison->outcome < OUTCOME_UNFIT ? 100.0 / trials : 0;
        ARRAY_EACH (struct compared *, row, &comparison->programs)
            rates.named +=
                strcmp((*row)->name, "p2") == 0 && (*row)->judgement.outcome == OUTCOME_REGRESSION
                    ? 100.0 / trials
                    : 0;
        comparison_free(comparison);
    }
    printf("# %zu runs, noise %.0f%%, %.0f%% slower: %.1f%% pass, %.1f%% fail and name it\n", runs,
           100 * noise, 100 * (slowdown - 1), rates.passed, rates.named);
    return rates;
}

TEST(the_gate_is_calibrated)
{
    assert_true(calibrate(10, 0.03, 1).passed >= 99);
    assert_true(calibrate(10, 0.03, 1.12).named >= 99);
    assert_true(calibrate(10, 0.15, 1.12).passed <= 5);
    for (size_t runs = 3; runs <= 5; runs += 2) {
        assert_true(calibrate(runs, 0.03, 1).named <= 2);
        assert_true(calibrate(runs, 0.03, 1.12).passed <= 5);
        assert_true(calibrate(runs, 0.15, 1.12).passed <= 5);
    }
}

RUN_CASES(CASE(student_quantiles_match_the_tables), CASE(with_one_run_a_side_the_threshold_decides),
          CASE(a_change_of_phase_alone_is_no_change), CASE(missing_or_damaged_data_never_passes),
          CASE(a_slower_build_that_is_only_partly_recorded_never_passes), CASE(lengths_and_hosts),
          CASE(a_run_that_is_left_out_decides_nothing), CASE(what_a_table_lacks_stays_unknown),
          CASE(damage_that_spares_the_measures_leaves_the_gate_alone),
          CASE(a_saved_summary_stands_in_for_its_trace),
          CASE(summaries_that_cannot_serve_are_refused), CASE(format_version_1_still_opens),
          CASE(the_gate_is_calibrated))
