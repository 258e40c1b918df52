/* Random damage through the whole program. ETLCMP_ROUNDS=100 makes 7,000 mutations of real
 * captures. */
#include "cli/commands/command.h"
#include "testdata/random.h"
#include "tests/support/etl_edit.h"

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

/* Each is followed by the damaged file. "$2" is the file as it was. */
static const char *const command_lines[] = {
    "report",
    "info",
    "export --format perfetto",
    "report --by function",
    "latency",
    "events",
    "diff --fail-over 5% \"$2\"",
    "report --format json --explain",
    "stacks --by function --waits",
    "export --format sqlite",
    "report --by program",
    "critical-path --process *.exe",
    "batch --by module --format html",
    "report --format html",
    "tree",
    "export --format folded",
    "report --by thread --format csv",
    "timeline",
    "events --event Frame/Start",
    "trend --process *.exe --format html \"$2\"",
    "report --during Frame",
    "stacks --by module --bottom-up",
    "export --format xperf-csv",
    "report --by module --format markdown",
    "events --phase Frame",
    "batch --by function --budget 1s --format junit",
    "report --by cpu",
    "stacks --by program",
    "export --format pprof",
    "diff --format html \"$2\"",
    "report --by line",
};

static struct outcome run_line(const char *line, const char *path, const char *original, int jobs)
{
    /* A limit on CPU time ends a run that would never end by itself. */
    return run_shell(FORMAT("set -f; ulimit -t %d; \"$0\" %s \"$1\" --jobs %d > /dev/null",
                            test_rounds() > 1 ? 20 : 120, line, jobs),
                     path, original);
}

static void survive_line(const char *line, const char *path, struct bytes original, int seed)
{
    struct outcome run = run_line(line, mutated(original, (uint64_t)seed), path, 1 + seed % 3);
    bool is_gate = strstr(line, "--fail-over") || strstr(line, "--budget");
    if ((run.status == EXITED_GATE_FAILED && !is_gate) || run.status > EXITED_UNFIT ||
        (run.status != EXITED_DONE && !strstr(run.err, "etlcmp: ")))
        FAIL("seed %d of %s: exit code %d from \"%s\": %s", seed, path, run.status, line, run.err);
}

/* The command lines go on from one call to the next, so that short calls reach them all. */
static void survive(const char *path, int count)
{
    static size_t turn;
    struct bytes original = read_file(path);
    for (int seed = 0; seed < count; seed++)
        survive_line(command_lines[turn++ % COUNT_OF(command_lines)], path, original, seed);
}

static const char *short_trace(uint64_t seed, const char *encoding)
{
    return simulated("t", FORMAT("%sprocess name=svchost.exe pid=40 services=A,B\n"
                                 "thread tid=44 tag=1 steps=200,put:q,io:k.sys:1ms\n"
                                 "thread tag=2 steps=get:q,100\n"
                                 "event name=Frame pid=40 tid=44 at=5ms period=9ms length=4ms\n"
                                 "machine duration=60ms\n%s",
                                 random_scenario(seed), encoding));
}

/* `command` is "" for any. */
static void assert_has_line(const char *command, const char *words)
{
    for (size_t i = 0; i < COUNT_OF(command_lines); i++) {
        if (strncmp(command_lines[i], command, strlen(command)) == 0 &&
            strstr(command_lines[i], words))
            return;
    }
    FAIL("no mutation is given to: %s %s", command, words);
}

static void assert_has_choices(const char *command, const char *option, const char *choices)
{
    char *rest = keep(text_copy(choices));
    text_cut(&rest, '|'); /* the default */
    while (rest)
        assert_has_line(command, FORMAT("%s %s", option, text_cut(&rest, '|')));
}

TEST(the_lines_have_every_command_kind_of_row_and_format)
{
    for (const struct command *const *command = commands; *command; command++) {
        assert_has_line((*command)->name, "");
        assert_has_choices("", "--format", command_choices(*command, OPTION_FORMAT));
        if (command_takes(*command, OPTION_BY))
            assert_has_choices((*command)->name, "--by", command_choices(*command, OPTION_BY));
    }
}

/* A line that is always refused would survive any damage. */
TEST(every_line_works_without_damage)
{
    const char *path = short_trace(1, "");
    for (size_t i = 0; i < COUNT_OF(command_lines); i++) {
        struct outcome run = run_line(command_lines[i], path, path, 1);
        if (run.status != EXITED_DONE)
            FAIL("exit code %d from \"%s\": %s", run.status, command_lines[i], run.err);
    }
}

TEST(mutated_simulations)
{
    static const char *const encodings[] = {"file switches=compact stacks=keys",
                                            "file codec=huffman", "file format=dump",
                                            "file format=xml"};
    for (size_t i = 0; i < COUNT_OF(encodings); i++)
        survive(short_trace(i + 1, encodings[i]), 24);
}

TEST(mutated_files_of_one_recording)
{
    const char *whole = short_trace(1, "");
    const char *pairs[][2] = {
        {etl_part("first", whole, 0, 2, NUMBERED_ON), etl_part("second", whole, 1, 2, NUMBERED_ON)},
        {etl_kernel_records("kernel", whole), etl_user_records("user", whole)}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *line = FORMAT("report --during Frame '%s' --with", pairs[i][0]);
        assert_status(run_line(line, pairs[i][1], "", 1), EXITED_DONE);
        for (int seed = 0; seed < 8 * test_rounds(); seed++)
            survive_line(line, pairs[i][1], read_file(pairs[i][1]), seed);
    }
}

TEST(mutated_captures)
{
    survive(shared_path("traces/win11-filtered.etl"), 49 * test_rounds());
    survive(shared_path("traces/win11-no-cpu-events.7z"), test_rounds());
    survive(unzipped(shared_path("traces/win7-powerpoint.zip"), "*.etl"), 7 * test_rounds());
    survive(unzipped(shared_path("traces/win8-samples-only.etl.zip"), "*.etl"), 7 * test_rounds());
    survive(unzipped(shared_path("traces/win7-samples-and-pdbs.etl.zip"), "*.etl"),
            6 * test_rounds());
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
    assert_true(strcmp(read_text(old), "old") == 0);
    assert_lacks(run_shell("ls -A \"$1\"", scratch_path("")).out, ".tmp");
}

RUN_CASES(CASE(the_fuzz_corpus_replays), CASE(the_lines_have_every_command_kind_of_row_and_format),
          CASE(every_line_works_without_damage), CASE(mutated_simulations),
          CASE(mutated_files_of_one_recording), CASE(mutated_captures),
          CASE(a_file_that_shrinks_while_it_is_read), CASE(an_interrupt_leaves_nothing_behind))
