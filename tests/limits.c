/*
 * Each limit in docs/inputs.md, under a cap on memory and CPU time. Those that take millions of
 * rows or buffers to reach are tried only with ETLCMP_ROUNDS=2 or more.
 */
#include "tests/support/pack.h"
#include "tests/support/traces.h"

#include <stdio.h>

#define DUMP_HEADER                                                                            \
    "BeginHeader\\nSampledProfile, TimeStamp, Process Name ( PID), ThreadID, PrgrmCtr, CPU\\n" \
    "Stack, TimeStamp, ThreadID, No., Address, Image!Function\\nMark, TimeStamp, Mark\\n"      \
    "I-DCStart, TimeStamp, Process Name ( PID), BaseAddr, EndAddr, FileName\\nEndHeader\\n"

static struct outcome run_capped_at(int megabytes, const char *arguments, const char *path)
{
    /* Sanitizers and emulators reserve far more, and are far slower. */
    const char *caps = is_plain_build() ? FORMAT("ulimit -v %d; ulimit -t %d;", megabytes * 1024,
                                                 5 + megabytes / 100)
                                        : "";
    return run_shell(FORMAT("%s \"$0\" %s \"$1\" --jobs 1", caps, arguments), path);
}

static struct outcome run_capped(const char *arguments, const char *path)
{
    return run_capped_at(600, arguments, path);
}

/* What an awk program prints. sample() and frame() print a dump's rows. */
static const char *printed(const char *statements)
{
    const char *program = FORMAT("function dump() {printf \"" DUMP_HEADER "\"}\n"
                                 "function sample(time, tid, cpu) {printf \"SampledProfile, %%.0f, "
                                 "a.exe (8), %%d, 0x1000, %%d\\n\", time, tid, cpu}\n"
                                 "function frame(time, n) {printf \"Stack, %%d, 4, %%d, 0x%%x, "
                                 "a.exe!f%%d\\n\", time, n, 4095 + n, n}\n"
                                 "function repeated(text, n) {while (length(text) < n) text = text "
                                 "text; return substr(text, 1, n)}\n"
                                 "BEGIN {%s}",
                                 statements);
    output_of(run_shell("awk \"$1\" > \"$2\"; echo done", program, scratch_path("input")));
    return scratch_path("input");
}

TEST(an_etl_header)
{
    enum {
        PAYLOAD = 72 + 32
    };
    struct bytes bytes = read_file(demo_trace());
    memset((uint8_t *)bytes.data + PAYLOAD + 12, 0x7F, 4);
    assert_ends(run_capped("", write_file("t", bytes.data, bytes.size)), EXITED_ERROR,
                "CPUs; the limit is 2048");
    bytes = read_file(demo_trace());
    memset((uint8_t *)bytes.data + PAYLOAD, 0x7F, 4);
    assert_ends(run_capped("", write_file("t", bytes.data, bytes.size)), EXITED_ERROR,
                "the limit is 64 MB");
    if (test_rounds() == 1)
        return;

    bytes = read_file(demo_trace());
    FILE *out = fopen(write_file("t", bytes.data, 65536), "ab");
    for (int i = 0; i < 1 << 24; i++)
        fwrite((uint32_t[18]){72, 72}, 72, 1, out);
    assert_int_equal(fclose(out), 0);
    assert_ends(run_capped_at(2000, "", scratch_path("t")), EXITED_ERROR,
                "the limit of 16777216 buffers");
}

TEST(cpus_threads_and_marks)
{
    const char *path = printed("dump(); sample(1, 4, 2047); sample(2, 4, 2048)");
    assert_ends(run_capped("--strict", path), EXITED_UNFIT,
                "line 8: its CPU is past the limit of 2048");
    assert_contains(run_capped("", path).out, "2,048 CPUs");
    path = printed("dump(); sample(1, 4, 0); for (i = 0; i < 100003; i++) print \"Mark, 1, m\"");
    assert_contains(output_of(run_capped("info", path)), "Marks: 100,003, of which");
    assert_ends(run_capped("export --format sqlite", path), EXITED_DONE, "lacks 3 marks");
    if (test_rounds() == 1)
        return;
    path = printed("dump(); for (i = 1; i <= 4100000; i++) sample(i, 4 * i, 0)");
    assert_ends(run_capped_at(3000, "", path), EXITED_ERROR,
                "the limit of 4000000 threads and processes");
}

TEST(absurd_times)
{
    static const char *const commands[] = {"",
                                           "--format html",
                                           "timeline",
                                           "stacks",
                                           "export --format perfetto",
                                           "export --format sqlite"};
    const char *path =
        printed("dump(); sample(1, 4, 0); sample(2.25e12, 4, 0); sample(2.26e12, 4, 0)");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_ends(run_capped(commands[i], path), EXITED_DONE,
                    "1 row could not be read, first line 9");
    path = printed("dump(); for (i = 1; i <= 9000; i++) sample(1000 * i, 4, 0); sample(5, 4, 0)");
    assert_ends(run_capped("--strict", path), EXITED_UNFIT,
                "line 9007: it is far out of time order");
}

TEST(one_late_row_loses_no_other)
{
    const char *path = printed("dump(); for (i = 1; i <= 20000; i++) {t = i == 9 ? 3e7 : 1000 * i; "
                               "sample(t, 4, 0); frame(t, 1)}");
    assert_string_equal(output_of(run_capped("export --strict", path)), "a.exe;a.exe!f1 20000\n");
}

TEST(deep_stacks)
{
    const char *path = printed("dump(); sample(1, 4, 0); for (i = 1; i <= 1100; i++) frame(1, i)");
    assert_ends(run_capped("stacks --strict", path), EXITED_UNFIT,
                "1 row could not be read, first line 1032: its stack is past the limit of 1024");
    path = printed("dump(); sample(1, 4, 0); print \"Stack, 1, 4\" repeated(\", a.exe!f\", 2700)");
    assert_ends(run_capped("stacks --strict", path), EXITED_UNFIT,
                "its stack is past the limit of 255 cells");

    /* The first sample's stack grows to 1,100 frames, and ends its buffer. */
    struct bytes bytes =
        read_file(simulated("t", scenario_text("demo", "machine duration=5ms\nfile stacks=plain")));
    uint8_t *data = (uint8_t *)bytes.data;
    size_t at = 32;
    while (memcmp(data + at - 32 + 6, "\x2E\x0F", 2) != 0 ||
           memcmp(data + at + 6, "\x20\x18", 2) != 0)
        at += 8;
    uint16_t size = 32 + 8 * 1100;
    uint32_t used = (uint32_t)(at % 65536) + size;
    memcpy(data + at + 4, &size, sizeof size);
    memcpy(data + at - at % 65536 + 0x04, &used, sizeof used);
    memcpy(data + at - at % 65536 + 0x30, &used, sizeof used);
    path = write_file("t", data, bytes.size);
    assert_ends(run_capped("stacks -p '*' -p Idle", path), EXITED_DONE,
                "cut at the limit of 1024 frames");
}

TEST(many_addresses_stay_in_their_image)
{
    const char *path = printed(
        "print \"BeginHeader\\nSampledProfile, TimeStamp, Process Name ( PID), ThreadID, PrgrmCtr, "
        "CPU, Image!Function\\n"
        "I-DCStart, TimeStamp, Process Name ( PID), BaseAddr, EndAddr, FileName\\nEndHeader\\n"
        "I-DCStart, 0, a.exe (8), 0x100000, 0x200000, a.dll\\nI-DCStart, 0, a.exe (8), 0x100001, "
        "0x5, b.dll\";"
        "for (i = 1; i <= 30000; i++) printf \"SampledProfile, %d, a.exe (8), 4, 0x%x, 0, "
        "a.dll!0x%x\\n\", i, 1048576 + i, 1048576 + i");
    struct outcome run = run_capped("export", path);
    assert_contains(run.out, "a.dll!0x7530 1\n");
    assert_ends(run, EXITED_DONE, "line 6: the I-DCStart row has \"0x5\"");
}

TEST(lines_and_xml)
{
    assert_ends(
        run_capped("", printed("dump(); sample(1, 4, 0); printf \"%s\", repeated(\"x\", 9e6)")),
        EXITED_ERROR, "past the limit of 8 MB");
    assert_ends(run_capped("", printed("print repeated(\"<Events>\", 800)")), EXITED_ERROR,
                "nested past the limit of 64");
    assert_ends(run_capped("", printed("print \"<Events><!--\" repeated(\"x\", 1e6)")),
                EXITED_ERROR, "past the limit of 256 KB");
}

TEST(archives)
{
    const char *path = scratch_path("packed");
    /* Whole copies of a gzip file are one, and far quicker to make. */
    output_of(run_shell("head -c 10000000 /dev/zero | gzip > \"$1.0\"; for i in $(seq 200); do cat "
                        "\"$1.0\"; done > \"$1\"; echo done",
                        path));
    assert_ends(run_capped("", path), EXITED_ERROR, "past the limit of 250 times");
    output_of(run_shell("echo | gzip | gzip | gzip | gzip | gzip > \"$1\"; echo done", path));
    assert_ends(run_capped("", path), EXITED_ERROR, "nested past the limit of 4");
}

TEST(tables_and_saved_summaries)
{
    if (test_rounds() > 1)
        assert_ends(run_capped_at(1000, "--sampled",
                                  printed("print \"Process,Weight\"; for (i = 0; i <= 1e6; i++) "
                                          "print \"a (\" i \"),1\"")),
                    EXITED_ERROR, "the limit of 1000000 different rows");
    const char *path =
        printed("print \"Process,Module,Function,Weight\\na (4),\" repeated(\"m\", 60000) "
                "\",,1e9\"; for (i = 0; i < 9000; i++) print \",,f\" i \",1\"");
    assert_ends(run_capped("--sampled", path), EXITED_ERROR, "past the limit of 64 MB");
    path = printed("print \"Process,Stack,Weight\"; for (i = 0; i < 200; i++) print \"a (4),\" "
                   "repeated(\"/\", 16000) i \",1.5\"");
    assert_contains(output_of(run_capped("--sampled", path)), "300.00");

    path = write_text("saved", "{\"schema_version\": 1");
    output_of(run_shell("dd if=/dev/null of=\"$1\" bs=1048576 seek=513; echo done", path));
    assert_ends(run_capped("diff \"$1\"", path), EXITED_ERROR, "512 MB");
}

enum failures {
    SOME_ALLOCATIONS, /* every one at first, and then ever fewer */
    ALL_GROWTH
};

static void fail_in_turn(enum failures failures, const char *arguments, const char *path)
{
    const char *folder = scratch_path("out");
    const char *script = FORMAT("mkdir -p \"$2\"; echo old > \"$2/o\"; LD_PRELOAD=\"$3\" "
                                "%s ETLCMP_FAIL_AT=$4 \"$0\" %s \"$1\" -o \"$2/o\" --jobs 1;"
                                "status=$?; ls -A \"$2\"; cat \"$2/o\" | cksum; exit $status",
                                failures == ALL_GROWTH ? "ETLCMP_FAIL_GROWTH=1" : "", arguments);
    const char *library = build_path("tests/failing_malloc.so");
    const char *whole = output_of(run_shell(script, path, folder, library, "0"));
    const char *old = output_of(run_shell("echo o; echo old | cksum", ""));
    for (long count = 1;; count += failures == ALL_GROWTH ? 1 : 1 + count / (3L * test_rounds())) {
        struct outcome run = run_shell(script, path, folder, library, FORMAT("%ld", count));
        if (!strstr(run.err, "An allocation fails")) {
            assert_true(count > (failures == ALL_GROWTH ? 10 : 100));
            return;
        }
        /* libarchive 3.6 ends the program by itself at three of its allocations. */
        if (strstr(run.err, "Fatal Internal Error in libarchive"))
            continue;
        if (run.status == EXITED_DONE ? strcmp(run.out, whole) != 0
                                      : run.status != EXITED_ERROR || strcmp(run.out, old) != 0 ||
                                            !strstr(run.err, "memory"))
            FAIL("allocation %ld of \"%s\" on %s: exit code %d\n%s%s", count, arguments, path,
                 run.status, run.out, run.err);
    }
}

TEST(memory_that_runs_out_in_a_saved_summary)
{
    if (!is_plain_build())
        skip();
    const char *trace =
        simulated("t", "machine duration=50ms\nprocess\nthread copies=2000 run=20 wait=20ms");
    const char *path = write_text("saved", output_of(run_etlcmp(trace, "--format", "json")));
    int megabytes = 16;
    while (run_capped_at(megabytes, "--version", path).status != EXITED_DONE)
        megabytes += 4;
    struct outcome run;
    for (int least = megabytes;
         (run = run_capped_at(megabytes, "diff \"$1\"", path)).status != EXITED_DONE ||
         megabytes == least;
         megabytes += 3)
        assert_ends(run, EXITED_ERROR, "out of memory");
}

static void need_failing_malloc(void)
{
#ifndef __GLIBC__
    skip();
#endif
    if (!is_plain_build())
        skip();
}

TEST(failed_allocations)
{
    need_failing_malloc();
    const char *path = simulated("t.etl", scenario_text("demo", "machine duration=20ms"));
    fail_in_turn(SOME_ALLOCATIONS, "--format html", path);
    fail_in_turn(SOME_ALLOCATIONS, "--format json --by function", path);
    fail_in_turn(ALL_GROWTH, "--format json", path);
    fail_in_turn(SOME_ALLOCATIONS, "export --format pprof", path);
    fail_in_turn(SOME_ALLOCATIONS, "export --format perfetto", path);
    fail_in_turn(SOME_ALLOCATIONS, "export --format sqlite", path);
    fail_in_turn(
        SOME_ALLOCATIONS, "",
        simulated("t.xml", scenario_text("demo", "machine duration=20ms\nfile format=xml")));
    fail_in_turn(
        SOME_ALLOCATIONS, "",
        simulated("t.csv", scenario_text("demo", "machine duration=20ms\nfile format=dump")));
    fail_in_turn(SOME_ALLOCATIONS, "--by function",
                 shared_path("traces/win7-samples-and-pdbs.etl.zip"));
}

/* Only the blame is checked, since libarchive 3.6 dies by itself at three of its allocations. */
TEST(a_failed_allocation_is_not_blamed_on_an_archive)
{
    need_failing_malloc();
    const char *trace = simulated("t.etl", scenario_text("demo", "machine duration=20ms"));
    struct outcome run =
        run_shell("for i in $(seq 130); do LD_PRELOAD=\"$2\" ETLCMP_FAIL_AT=$i \"$0\" info \"$1\" "
                  "--jobs 1; done",
                  PACK("t.zip", "zip", {"t.etl", trace}), build_path("tests/failing_malloc.so"));
    assert_contains(run.err, "out of memory");
    assert_lacks(run.err, "cannot unpack");
}

RUN_CASES(CASE(an_etl_header), CASE(cpus_threads_and_marks), CASE(absurd_times),
          CASE(one_late_row_loses_no_other), CASE(deep_stacks),
          CASE(many_addresses_stay_in_their_image), CASE(lines_and_xml), CASE(archives),
          CASE(tables_and_saved_summaries), CASE(memory_that_runs_out_in_a_saved_summary),
          CASE(failed_allocations), CASE(a_failed_allocation_is_not_blamed_on_an_archive))
