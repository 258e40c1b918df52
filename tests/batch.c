#include "base/platform.h"
#include "tests/support/traces.h"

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
    assert_ends(run, 2, "passed over 1 file");
    assert_int_equal(json_length(batch, "results"), 5);
    assert_near(json_number(batch, "results/1/cpu_usage_ms"), 5.01, 0);
    assert_string_equal(json_text(batch, "results/2/status"), "error");
    assert_string_equal(json_text(batch, "results/4/status"), "unfit");
    assert_int_equal(
        run_etlcmp("batch", scratch_path("few/unfit.etl"), scratch_path("few/0*")).status, 3);
    const char *list =
        write_text("list", FORMAT("\xEF\xBB\xBF# two\r\n\"%s/001.etl\"\r\n\r\n%s/*/000.etl\r\n",
                                  folder, folder));
    assert_contains(json_text(etlcmp_json("batch", "--list", list), "results/1/file"),
                    "deeper/000.etl");
    assert_ends(run_etlcmp("batch", folder, "-o", scratch_path("few/000.etl")), 2,
                "would replace an input");
    assert_ends(run_etlcmp("diff", folder, scratch_path("few/unfit.etl"), "-o",
                           scratch_path("few/000.etl")),
                2, "would replace an input");
    assert_ends(run_etlcmp("batch", folder, "--shard", "3/2"), 2, "K from 1 to N");
}

TEST(budgets_make_a_gate)
{
    const char *path = simulated("t", "process\nthread from=1ms period=10ms run=1ms");
    const char *lossy =
        simulated("lossy", "file events_lost=1\nprocess\nthread from=1ms period=10ms run=1ms");
    assert_int_equal(run_etlcmp("batch", path, lossy).status, 0);
    assert_int_equal(run_etlcmp("batch", path, lossy, "--strict").status, 3);
    assert_int_equal(run_etlcmp("batch", path, "--budget", "app=100ms", "--budget", "5%").status,
                     0);
    assert_int_equal(run_etlcmp("batch", path, "--budget", "app=9%", "--percent-of", "core").status,
                     1);
    assert_int_equal(run_etlcmp("batch", path, "--budget", "typo=1s").status, 3);
    assert_int_equal(
        run_etlcmp("batch", demo_trace(), "--thread", "Mixer", "--budget", "game=1ms").status, 3);
    assert_contains(output_of(run_etlcmp("batch", path, "-p", "app", "-p", "apq")),
                    "no process matches \"apq\"");
    assert_int_equal(run_etlcmp("batch", lossy, "--budget", "app=1ms").status, 3);
    assert_int_equal(run_etlcmp("batch", lossy, "--budget", "app=1s", "--allow-loss", "1%").status,
                     0);
    struct outcome run =
        run_etlcmp("batch", lossy, path, "--budget", "app=99ms", "--format", "junit");
    assert_int_equal(run.status, 1);
    assert_contains(run.out, "tests=\"2\" failures=\"1\" errors=\"1\"");
}

TEST(only_what_is_missing_or_stale_is_done_again)
{
    const char *path = simulated("kept.etl", "process\nthread from=1ms period=10ms run=1ms");
    const char *out = scratch_path("kept");
    assert_near(json_number(etlcmp_json("batch", path, "--out-dir", out), "results/0/cpu_usage_ms"),
                100, 0);
    run_shell("cd \"$1\" && f=$(ls) && sed 's/100.000000/7.0/' $f > x && mv x $f && touch "
              ".$f.etlcmp-1.tmp",
              out);
    assert_near(json_number(etlcmp_json("batch", path, "--out-dir", out), "results/0/cpu_usage_ms"),
                7, 0);
    assert_lacks(run_shell("ls -A \"$1\"", out).out, ".tmp");
    assert_near(json_number(etlcmp_json("batch", path, "--out-dir", out, "--to", "500ms"),
                            "results/0/cpu_usage_ms"),
                50, 0);
    simulated("kept.etl", "file buffer_kb=32\nprocess\nthread from=1ms period=10ms run=2ms");
    assert_near(json_number(etlcmp_json("batch", path, "--out-dir", out, "--to", "500ms"),
                            "results/0/cpu_usage_ms"),
                100, 0);
}

TEST(a_thousand_traces_killed_and_resumed_or_sharded_and_merged)
{
    const char *folder = folder_of("many", 1000);
    const char *expected = run_etlcmp("batch", folder, "--format", "json", "--jobs", "1").out;
    const char *out = scratch_path("resumed");
    assert_int_equal(json_length(json_parse(expected), "results"), 1002);
    for (int files = 50; files < 700; files += 190)
        run_shell(
            "\"$0\" batch \"$1\" --out-dir \"$2\" > /dev/null & "
            "until [ $(ls \"$2\" | wc -l) -gt $3 ] || ! kill -0 $!; do :; done; kill -9 $!; wait",
            folder, out, FORMAT("%d", files));
    assert_true(
        strcmp(run_etlcmp("batch", folder, "--format", "json", "--out-dir", out, "--jobs", "3").out,
               expected) == 0);
    assert_lacks(run_shell("ls -A \"$1\"", out).out, ".tmp");
    for (int shard = 1; shard <= 3; shard++)
        run_etlcmp("batch", folder, "--shard", FORMAT("%d/3", shard), "--out-dir",
                   scratch_path(FORMAT("shard%d", shard)));
    struct outcome merged = run_etlcmp("batch", scratch_path("shard?"), "--format", "json");
    assert_true(strcmp(merged.out, expected) == 0);
    assert_int_equal(merged.status, 2);
}

RUN_CASES(CASE(one_bad_file_never_stops_the_rest), CASE(budgets_make_a_gate),
          CASE(only_what_is_missing_or_stale_is_done_again),
          CASE(a_thousand_traces_killed_and_resumed_or_sharded_and_merged))
