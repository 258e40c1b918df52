/* batch --by function: its columns, its summaries, and the symbols that its workers share. */
#include "base/platform.h"
#include "tests/support/runs.h"
#include "tests/support/server.h"
#include "tests/support/stores.h"

#define AREA "image.dll!shapes::Circle::area"

/* Its main thread runs for `run` in every 10 ms, in AREA. A second one is always in other.dll. */
static const char *workload(const char *name, const char *run, int seed)
{
    assert_true(platform_make_folders(scratch_path(keep(text_folder_name(name)))));
    return simulated(name, FORMAT("machine seed=%d\nmodule name=image.dll pdb=image.pdb guid=%s "
                                  "age=1\nprocess\nthread cpu=0 period=10ms run=%s "
                                  "stacks=image.dll!0x1004\nthread name=helper cpu=1 "
                                  "period=10ms run=2ms stacks=other.dll!0x20",
                                  seed, image_pdb().guid, run));
}

static const char *store_with_pdb(const char *name)
{
    put_in_store(name, "image.pdb", read_file(image_pdb().path));
    return scratch_path(name);
}

#define BY_FUNCTION(...) etlcmp_json("batch", "--by", "function", __VA_ARGS__)

static const char *hottest_of(json_object *batch)
{
    return json_text(batch, "results/0/hottest_function");
}

TEST(each_trace_shows_its_hottest_function_or_module)
{
    const char *trace = workload("one/t.etl", "5ms", 1);
    const char *store = store_with_pdb("store");
    json_object *batch = BY_FUNCTION(trace, "--symbols", store);
    assert_string_equal(hottest_of(batch), AREA);
    assert_near(json_number(batch, "results/0/hottest_function_weight_ms"), 500, 5);
    assert_string_equal(hottest_of(BY_FUNCTION(trace, "--thread", "helper")), "other.dll!0x20");
    assert_string_equal(
        json_text(etlcmp_json("batch", trace, "--by", "module"), "results/0/hottest_module"),
        "image.dll");
    assert_contains(output_of(run_etlcmp("batch", trace, "--by", "function", "--format", "csv")),
                    ",busiest_program_instances,hottest_function,hottest_function_weight_ms");
    assert_lacks(output_of(run_etlcmp("batch", trace, "--format", "csv")), "hottest");
}

TEST(symbols_that_cannot_be_used_stop_the_batch_at_once)
{
    const char *trace = workload("one/t.etl", "5ms", 1);
    assert_ends(run_etlcmp("batch", trace, "--symbols", "."), EXITED_ERROR, "needs --by function");
    assert_ends(run_etlcmp("batch", trace, "--by", "function", "--symbols", "a*b"), EXITED_ERROR,
                "--symbols: an element with an asterisk");
}

static void assert_unknown(json_object *batch, const char *reason)
{
    assert_null(json_at(batch, "results/0/hottest_function"));
    assert_null(json_at(batch, "results/0/hottest_function_weight_ms"));
    assert_contains(json_text(batch, "results/0/message"), reason);
    assert_true(json_number(batch, "results/0/cpu_usage_ms") > 0);
}

TEST(a_hottest_function_that_is_unknown_says_why)
{
    const char *trace = workload("one/t.etl", "5ms", 1);
    const char *unsampled = simulated("u.etl", "sampler to=0\nprocess\nthread period=10ms run=1ms");
    for (int run = 0; run < 2; run++) { /* the second reuses the summaries */
        assert_unknown(BY_FUNCTION(unsampled, "--out-dir", scratch_path("why")), "no samples");
        assert_unknown(BY_FUNCTION(trace, "--thread", "helper", "--out-dir", scratch_path("why")),
                       "only for whole processes");
    }
    etlcmp_json("batch", trace, "--by", "module", "--out-dir", scratch_path("modules"));
    assert_unknown(BY_FUNCTION(scratch_path("modules")), "saved without --by function");
}

/* Marks the summaries, and returns whether the batch then leaves them as they are. */
static bool is_reused(const char *folder, const char *options)
{
    struct outcome run = run_shell(
        FORMAT(
            "cd \"$1\" && echo '    ' | tee -a out/*.json >&2 && \"$0\" batch t.etl --out-dir out "
            "%s >&2 && grep -c '^    $' out/*.json",
            options),
        scratch_path(folder));
    assert_contains(run.err, "1 ok");
    return run.status == 0;
}

TEST(a_summary_is_made_again_for_other_rows_or_another_symbol_path)
{
    workload("stamp/t.etl", "5ms", 1);
    const char *first = FORMAT("--by function --symbols '%s'", store_with_pdb("store"));
    const char *second = FORMAT("--by function --symbols '%s'", store_with_pdb("twin"));
    assert_status(run_shell("cd \"$1\" && \"$0\" batch t.etl --out-dir out", scratch_path("stamp")),
                  EXITED_DONE);
    assert_true(is_reused("stamp", ""));
    assert_false(is_reused("stamp", "--by module"));
    assert_false(is_reused("stamp", "--by function"));
    assert_true(is_reused("stamp", "--by function")); /* although it lacks the PDB */
    assert_false(is_reused("stamp", first));
    assert_true(is_reused("stamp", first));
    assert_false(is_reused("stamp", second));
}

TEST(a_summary_is_made_again_when_a_pdb_that_it_lacked_is_found)
{
    const char *trace = workload("later/t.etl", "5ms", 1);
    const char *out = scratch_path("later/out");
    assert_string_equal(hottest_of(BY_FUNCTION(trace, "--out-dir", out)), "image.dll!0x1004");
    store_with_pdb("later/t.etl.NGENPDB");
    assert_string_equal(hottest_of(BY_FUNCTION(trace, "--out-dir", out)), AREA);

    trace = workload("served/t.etl", "5ms", 1);
    out = scratch_path("served/out");
    struct server server = server_start(scratch_path("served/store"));
    const char *path = FORMAT("srv*%s*%s/forbidden", scratch_path("served/cache"),
                              replaced(server.url, "://", "://me:secret@"));
    for (int run = 0; run < 2; run++) {
        json_object *batch = BY_FUNCTION(trace, "--out-dir", out, "--symbols", path);
        assert_string_equal(hottest_of(batch), "image.dll!0x1004");
        assert_int_equal(json_length(batch, "warnings"), 1);
    }
    assert_lacks(output_of(run_shell("cat \"$1\"/*", out)), "secret");
    store_with_pdb("served/store");
    assert_string_equal(hottest_of(BY_FUNCTION(trace, "--out-dir", out, "--symbols", path)), AREA);
    server_stop(server);
    assert_string_equal(hottest_of(BY_FUNCTION(out)), AREA);
}

/* The first server fails, so even a trace that could take the PDB from the cache has its note. */
TEST(workers_ask_once_and_give_the_same_output_however_many_there_are)
{
    for (int seed = 1; seed <= 4; seed++)
        workload(FORMAT("many/%d.etl", seed), "5ms", seed);
    struct server server = server_start(store_with_pdb("store"));
    const char *const caches[] = {scratch_path("cache"), FORMAT("%s/c", write_text("file", ""))};
    for (size_t i = 0; i < COUNT_OF(caches); i++) {
        const char *path =
            FORMAT("cache*%s;%s/forbidden/empty;%s/late", caches[i], server.url, server.url);
        const char *outputs[2];
        for (size_t run = 0; run < COUNT_OF(outputs); run++) {
            run_shell("rm -rf \"$1\"; : > \"$2\"", scratch_path("cache"), server.log);
            outputs[run] =
                output_of(run_etlcmp("batch", scratch_path("many"), "--by", "function", "--symbols",
                                     path, "--jobs", run ? "4" : "1", "--format", "json"));
            assert_string_equal(run_shell("sed 's|.*/||' \"$1\" | xargs", server.log).out,
                                "index2.txt image.pdb image.pd_ index2.txt image.pdb\n");
        }
        assert_string_equal(outputs[0], outputs[1]);
        json_object *batch = json_parse(outputs[1]);
        assert_string_equal(json_text(batch, "results/3/hottest_function"), AREA);
        assert_contains(json_text(batch, "warnings/0/message"), "1.etl and 3 more: cannot fetch");
    }
    server_stop(server);
}

TEST(the_recipe_for_github_names_the_function_that_grew)
{
    for (int seed = 1; seed <= 3; seed++) {
        workload(FORMAT("ci/traces/base/%d.etl", seed), FORMAT("%dus", 4000 + seed), seed);
        workload(FORMAT("ci/traces/new/%d.etl", seed), FORMAT("%dus", 6000 + seed), seed);
    }
    assert_status(run_shell("cd \"$1\" && mkdir -p pdbs/base pdbs/new && cp \"$2\" "
                            "pdbs/base/image.pdb && cp \"$2\" pdbs/new/image.pdb",
                            scratch_path("ci"), image_pdb().path),
                  EXITED_DONE);
    for (int shard = 1; shard <= 4; shard++) {
        const char *step = replaced(recipe_step("github-actions.yml", "run batch"),
                                    "${{ matrix.shard }}", FORMAT("%d", shard));
        assert_status(run_shell(step, scratch_path("ci")), EXITED_DONE);
    }
    assert_status(run_shell("cd \"$1\" && rm -r traces pdbs", scratch_path("ci")), EXITED_DONE);
    assert_status(run_shell(recipe_step("github-actions.yml", "run diff"), scratch_path("ci")),
                  EXITED_GATE_FAILED);
    const char *functions = strstr(read_text(scratch_path("ci/verdict.md")), "Function (Weight)");
    assert_non_null(functions);
    const char *first_row = after_lines(functions, 2);
    assert_contains(FORMAT("%.*s", (int)strcspn(first_row, "\n"), first_row), "Circle::area");
}

RUN_CASES(CASE(each_trace_shows_its_hottest_function_or_module),
          CASE(symbols_that_cannot_be_used_stop_the_batch_at_once),
          CASE(a_hottest_function_that_is_unknown_says_why),
          CASE(a_summary_is_made_again_for_other_rows_or_another_symbol_path),
          CASE(a_summary_is_made_again_when_a_pdb_that_it_lacked_is_found),
          CASE(workers_ask_once_and_give_the_same_output_however_many_there_are),
          CASE(the_recipe_for_github_names_the_function_that_grew))
