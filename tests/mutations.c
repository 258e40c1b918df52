/* Random damage through the whole program. ETLCMP_ROUNDS=100 makes 10,000 mutations of real
 * captures. */
#include "testdata/random.h"
#include "tests/support/traces.h"

TEST(the_fuzz_corpus_replays)
{
    const char *script =
        "set -e; \"$2/fuzz/seed\" \"$3\" \"$1\"; cd \"$1\"; cp -R \"$2/fuzz/corpus/.\" .; "
        "$ETLCMP_EMULATOR \"$3/fuzz/trace\" etl/* dump/* xml/*; "
        "for t in codecs tables saved pdb compound joined providers; do "
        "$ETLCMP_EMULATOR \"$3/fuzz/$t\" $t/*; done";
    struct outcome run =
        run_shell(script, scratch_path("corpus"), source_path("."), build_path("."));
    assert_string_equal(run.err, "");
    assert_status(run, EXITED_DONE);
}

static const char *mutated(struct bytes original, uint64_t seed)
{
    uint64_t random = seed;
    uint8_t *copy = memcpy(memory_alloc(original.size, 1), original.data, original.size);
    for (int64_t count = 1 << random_between(&random, 0, 8); count > 0; count--) {
        /* Headers are few, so some of the damage is aimed at the first. */
        size_t at = random_bits(&random) % (random_between(&random, 0, 63) ? original.size : 512);
        size_t end = at + ((size_t)1 << random_between(&random, 0, count == 1 ? 16 : 3));
        for (int64_t way = random_between(&random, 0, 3); at < MIN(end, original.size); at++)
            copy[at] = way == 0 ? 0 : way == 1 ? 0xFF : (uint8_t)random_bits(&random);
    }
    const char *path = write_file("mutated", copy,
                                  seed % 8 ? original.size : random_bits(&random) % original.size);
    free(copy);
    return path;
}

static void survive(const char *path, int count)
{
    static const char *const commands[] = {"--format json",
                                           "",
                                           "--by function",
                                           "info",
                                           "latency",
                                           "timeline",
                                           "stacks --waits",
                                           "events",
                                           "tree",
                                           "--by program",
                                           "critical-path --process *.exe",
                                           "trend --process *.exe",
                                           "export --format sqlite",
                                           "export --format perfetto"};
    struct bytes original = read_file(path);
    for (int seed = 0; seed < count; seed++) {
        const char *command =
            FORMAT("%s --jobs %d", commands[(size_t)seed % COUNT_OF(commands)], 1 + seed % 3);
        /* A limit on CPU time ends a run that would never end by itself. */
        struct outcome run =
            run_shell("set -f; ulimit -t $3; \"$0\" $2 \"$1\" > /dev/null",
                      mutated(original, (uint64_t)seed), command, test_rounds() > 1 ? "5" : "120");
        if (run.status == EXITED_GATE_FAILED || run.status > EXITED_UNFIT ||
            (run.status != EXITED_DONE && !strstr(run.err, "etlcmp: ")))
            FAIL("seed %d of %s: exit code %d from \"%s\": %s", seed, path, run.status, command,
                 run.err);
    }
}

TEST(mutated_simulations)
{
    static const char *const encodings[] = {"file switches=compact stacks=keys",
                                            "file codec=huffman", "file format=dump",
                                            "file format=xml"};
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        survive(simulated("t", FORMAT("%smachine duration=60ms\n%s", random_scenario(i + 1),
                                      encodings[i])),
                28);
}

TEST(mutated_captures)
{
    survive(shared_path("traces/win11-filtered.etl"), 70 * test_rounds());
    survive(shared_path("traces/win11-no-cpu-events.7z"), test_rounds());
    survive(unzipped(shared_path("traces/win7-powerpoint.zip"), "*.etl"), 10 * test_rounds());
    survive(unzipped(shared_path("traces/win8-samples-only.etl.zip"), "*.etl"), 10 * test_rounds());
    survive(unzipped(shared_path("traces/win7-samples-and-pdbs.etl.zip"), "*.etl"),
            9 * test_rounds());
}

TEST(any_number_of_jobs_gives_the_same_bytes)
{
    static const char *const commands[] = {"--by function --format json", "export --format pprof",
                                           "export --format perfetto", "export --format sqlite"};
    const char *script = "\"$0\" $2 \"$1\" --jobs $3 -o \"$1.out\" && cksum < \"$1.out\"";
    const char *path =
        simulated("t", scenario_text("demo", "file codec=xpress buffer_kb=4 stacks=keys"));
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *expected = output_of(run_shell(script, path, commands[i], "1"));
        for (int jobs = 2; jobs <= 32; jobs *= 4)
            assert_string_equal(run_shell(script, path, commands[i], FORMAT("%d", jobs)).out,
                                expected);
    }
}

TEST(a_file_that_shrinks_while_it_is_read)
{
    struct error error;
    struct trace_options options = {.jobs = 2};
    struct bytes bytes = read_file(demo_trace());
    struct trace *trace = trace_open_in(
        trace_unpack(write_file("t", bytes.data, bytes.size), &options, &error), &options, &error);
    write_file("t", bytes.data, bytes.size / 2);
    assert_null(recording_open(trace, &(struct recording_request){{WHOLE_TRACE}}, &error));
    assert_int_equal(error.kind, ERROR_SYSTEM);
    trace_close(trace);
}

TEST(an_interrupt_leaves_nothing_behind)
{
    if (is_under_wine())
        skip(); /* there, kill gives no notice; scripts/cross-windows tries Ctrl-C */
    const char *old = write_text("old.csv", "old");
    const char *path = simulated("long", scenario_text("demo", "machine duration=100s"));
    run_shell("\"$0\" export \"$1\" --format xperf-csv -o \"$2\" & until ls -A \"$3\" | grep -q "
              "'tmp$' || ! kill -0 $!; do :; done; kill $!; wait",
              path, old, scratch_path(""));
    assert_true(strcmp((const char *)read_file(old).data, "old") == 0);
    assert_lacks(run_shell("ls -A \"$1\"", scratch_path("")).out, ".tmp");
}

RUN_CASES(CASE(the_fuzz_corpus_replays), CASE(mutated_simulations), CASE(mutated_captures),
          CASE(any_number_of_jobs_gives_the_same_bytes), CASE(a_file_that_shrinks_while_it_is_read),
          CASE(an_interrupt_leaves_nothing_behind))
