/* Options, selections, exit codes and where the output goes. */
#include "tests/support/traces.h"

static const char *family(void)
{
    return simulated(
        "family.etl",
        "machine cpus=4\nmark at=250ms text='Phase One'\nmark at=750ms text=end\n"
        "process name=Make.exe pid=100\n"
        "process name=cc.exe pid=200 parent=100\n"
        "thread tid=204 name=parser cpu=0 from=1ms period=10ms run=1ms\n"
        "thread tid=208 cpu=1 from=1ms period=10ms run=2ms\n"
        "process name=as.exe pid=300 parent=200\n"
        "thread tid=304 cpu=2 from=1ms period=10ms run=4ms\n"
        "process name=other.exe pid=400\nthread tid=404 cpu=3 from=1ms period=10ms run=5ms");
}

static const char *names_in(json_object *report)
{
    char *names = text_copy("");
    for (size_t i = 0; i < json_length(report, "processes"); i++)
        text_append(&names, "%s ", json_text(report, FORMAT("processes/%zu/name", i)));
    return keep(names);
}

TEST(processes_by_name_pid_and_glob)
{
    const char *path = family();
    assert_string_equal(names_in(etlcmp_json(path)), "Idle other.exe as.exe cc.exe ");
    assert_string_equal(names_in(etlcmp_json("--process", " CC ", path)), "cc.exe ");
    assert_string_equal(names_in(etlcmp_json(path, "-p", "300", "-p", "cc.exe (200)")),
                        "as.exe cc.exe ");
    assert_string_equal(names_in(etlcmp_json(path, "-p", "*")),
                        "other.exe as.exe cc.exe Make.exe ");
    assert_string_equal(names_in(etlcmp_json(path, "-p", "make", "--children")),
                        "as.exe cc.exe Make.exe ");
    assert_ends(run_etlcmp(path, "-p", "ohter.exe"), EXITED_UNFIT,
                "the nearest names are other.exe");
    assert_ends(run_etlcmp(path, "-p", "cc", "-p", "nothing"), EXITED_DONE,
                "no process matches \"nothing\"");
}

TEST(threads_by_tid_and_name)
{
    const char *path = family();
    assert_near(json_number(etlcmp_json(path, "--thread", "Parser"), "processes/0/cpu_usage_ms"),
                100, 0);
    assert_near(json_number(etlcmp_json(path, "--thread", "208"), "processes/0/cpu_usage_ms"), 200,
                0);
    assert_ends(run_etlcmp(path, "-p", "as", "--thread", "208"), EXITED_UNFIT, "no thread matches");
}

TEST(sorting_and_cutting)
{
    const char *path = family();
    assert_string_equal(names_in(etlcmp_json(path, "--sort", "name")),
                        "as.exe cc.exe Idle other.exe ");
    assert_string_equal(names_in(etlcmp_json(path, "--sort", "pid", "--top", "2")), "Idle cc.exe ");
    assert_string_equal(
        names_in(etlcmp_json(path, "--sort", "CPU Usage", "--by", "thread", "--top", "2")),
        "Idle other.exe ");
    assert_contains(run_etlcmp(path, "--top", "1").out, "\n3 more ");
    assert_near(json_number(etlcmp_json(path, "--by", "cpu"), "cpus/2/cpu_usage_ms"), 400, 0);
}

static double usage_between(const char *from, const char *to)
{
    return json_number(etlcmp_json(family(), "-p", "as", "--from", from, "--to", to),
                       "processes/0/cpu_usage_ms");
}

TEST(ranges_by_time_mark_and_date)
{
    const char *path = family();
    assert_near(usage_between("0.003 S", "12ms"), 3, 0);
    assert_near(usage_between("phase one", "end"), 200, 0);
    assert_near(usage_between("2024-01-17T22:20:00.5+01:00", "1min"), 200, 0);
    assert_ends(run_etlcmp(path, "--from", "1,5s"), EXITED_ERROR, "comma");
    assert_ends(run_etlcmp(path, "--from", "15"), EXITED_ERROR, "with its unit");
    assert_ends(run_etlcmp(path, "--to", "start"), EXITED_ERROR,
                "the marks are \"Phase One\" at 0.250 s");
    assert_ends(run_etlcmp(path, "--from", "2024-01-17T21:20:00"), EXITED_ERROR, "needs a zone");
    assert_ends(run_etlcmp(path, "--from", "2s"), EXITED_ERROR, "the trace ends at 1.000 s");
    assert_ends(run_etlcmp(path, "--from", "0.5s", "--to", "0.5s"), EXITED_ERROR, "empty");
}

TEST(each_denominator)
{
    static const struct {
        const char *name;
        double percent;
    } wholes[] = {{"machine", 10}, {"core", 40}, {"busy", 100.0 / 3}, {"selection", 400.0 / 7}};
    for (size_t i = 0; i < COUNT_OF(wholes); i++) {
        json_object *report =
            etlcmp_json(family(), "-p", "as", "-p", "cc", "--percent-of", wholes[i].name);
        assert_near(json_number(report, "processes/0/cpu_usage_percent"), wholes[i].percent, 1e-5);
        assert_string_equal(json_text(report, "options/percent_of"), wholes[i].name);
        assert_contains(run_etlcmp(family(), "--percent-of", wholes[i].name).out, wholes[i].name);
    }
}

TEST(one_measure_alone_leaves_the_other_unknown)
{
    const char *samples = simulated("s", scenario_text("sleep", "file switches=none"));
    const char *switches = simulated("c", scenario_text("sleep", "sampler to=0 stated=no"));
    assert_null(json_at(etlcmp_json(samples), "processes/0/cpu_usage_ms"));
    assert_null(json_at(etlcmp_json(samples), "processes/0/gap"));
    assert_null(json_at(etlcmp_json(switches), "processes/0/weight_ms"));
    assert_null(json_at(etlcmp_json(switches), "processes/0/dpc_isr_ms"));
    assert_ends(run_etlcmp(samples), EXITED_DONE, "no CPU Usage; record with: xperf");
    assert_ends(run_etlcmp(switches), EXITED_DONE, "switched on; record with: xperf");
}

TEST(bad_input)
{
    const char *no_cpu = simulated("n", "sampler to=0 stated=no");
    assert_ends(run_etlcmp(scratch_path("missing.etl")), EXITED_ERROR, "No such file");
    assert_ends(run_etlcmp(write_text("empty", "")), EXITED_ERROR, "is empty");
    assert_ends(run_etlcmp(write_text("text", "hello\n")), EXITED_ERROR, "not a trace");
    assert_ends(run_etlcmp(scratch_path("")), EXITED_ERROR, "folder");
    assert_ends(run_etlcmp(no_cpu), EXITED_UNFIT, "record with: xperf -on");
    assert_ends(run_etlcmp("info", no_cpu), EXITED_DONE, "record with: xperf -on");
}

TEST(bad_usage)
{
    assert_ends(run_etlcmp("--strict"), EXITED_ERROR, "no trace was given");
    assert_ends(run_etlcmp("a", "b"), EXITED_ERROR, "expected one trace");
    assert_ends(run_etlcmp("a", "--proces_"), EXITED_ERROR, "did you mean --process?");
    assert_ends(run_etlcmp("latancy", "a"), EXITED_ERROR, "did you mean \"etlcmp latency TRACE\"?");
    assert_contains(output_of(run_etlcmp("help", "diff")), "Usage: etlcmp diff");
    assert_ends(run_etlcmp("a", "--top"), EXITED_ERROR, "--top needs a value");
    assert_ends(run_etlcmp("a", "--top", "-1"), EXITED_ERROR, "not a whole number");
    assert_ends(run_etlcmp("a", "--strict=1"), EXITED_ERROR, "takes no value");
    assert_ends(run_etlcmp("a", "--format", "yaml"), EXITED_ERROR, "not one of text|json");
    assert_ends(run_etlcmp("a", "--children"), EXITED_ERROR, "needs --process");
    assert_ends(run_etlcmp("info", "a", "--explain"), EXITED_ERROR, "does not apply");
    assert_contains(run_etlcmp("--help").out, "etlcmp trace.etl --process audiodg.exe");
}

TEST(an_output_file_is_replaced_only_by_a_whole_one)
{
    const char *path = write_text("out.txt", "old");
    const char *trace = family();
    assert_status(run_etlcmp(trace, "-p", "nothing", "-o", path), EXITED_UNFIT);
    if (!is_under_wine()) /* Windows has no such limit */
        assert_ends(run_shell("ulimit -f 1; \"$0\" \"$1\" --format json -o \"$2\"", trace, path),
                    EXITED_ERROR, "cannot write");
    assert_string_equal(read_file(path).data, "old");
    assert_lacks(run_shell("ls -A \"$1\"", scratch_path("")).out, ".tmp");
    assert_string_equal(run_etlcmp(trace, "-o", path).out, "");
    assert_string_equal(read_file(path).data, run_etlcmp(trace).out);
    assert_ends(run_etlcmp(trace, "-o", scratch_path("no/folder")), EXITED_ERROR, "cannot write");
    assert_ends(run_etlcmp(trace, "-o", scratch_path("a.json")), EXITED_DONE, "give --format json");
    assert_ends(run_etlcmp(trace, "-o", trace), EXITED_ERROR, "would replace an input");
    assert_ends(run_shell("\"$0\" \"$1\" >&-", trace), EXITED_ERROR,
                "standard output: cannot write");
}

TEST(output_to_a_file_that_the_shell_opened_is_added_to_it)
{
    static const char *const endings[] = {
        "/dev/stdout >> log",     "/dev/stderr 2>> log", "/dev/fd/7 7>> log",
        "link 7>> log",           "log >> log",          "log 2>> log",
#ifdef __linux__
        "/proc/self/fd/1 >> log",
#endif
    };
    static const char *const commands[] = {"", "info", "export", "batch", "diff \"$2\""};
    need_posix();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *start =
            FORMAT("cd \"$1\"; ln -sf /dev/fd/7 link; \"$0\" %s \"$2\"", commands[i]);
        struct outcome plain = run_shell(start, scratch_path(""), demo_trace());
        for (size_t j = 0; j < COUNT_OF(endings); j++) {
            const char *log = write_text("log", "earlier\n");
            assert_status(
                run_shell(FORMAT("%s -o %s", start, endings[j]), scratch_path(""), demo_trace()),
                EXITED_DONE);
            assert_contains(read_text(log), FORMAT("earlier\n%s", output_of(plain)));
        }
    }
}

TEST(what_follows_the_output_on_standard_output_is_kept)
{
    need_posix();
    assert_string_equal(
        run_shell("echo before; \"$0\" \"$1\" -o /dev/stdout; echo after", demo_trace()).out,
        FORMAT("before\n%safter\n", output_of(run_etlcmp(demo_trace()))));
}

TEST(the_output_never_replaces_standard_input)
{
    static const char *const commands[] = {"-",
                                           "info -",
                                           "stacks -",
                                           "timeline -",
                                           "latency -",
                                           "critical-path - -p a",
                                           "export -",
                                           "batch -",
                                           "batch --list -",
                                           "diff - \"$2\"",
                                           "diff --base \"$2\" --new -",
                                           "--sampled -",
                                           "--precise -"};
    need_posix(); /* Wine cannot identify a file that sh opened; scripts/cross-windows uses cmd */
    const char *path = write_text("input", "a capture");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_ends(
            run_shell(FORMAT("\"$0\" %s -o \"$1\" < \"$1\"", commands[i]), path, demo_trace()),
            EXITED_ERROR, "would replace an input");
    assert_string_equal(read_text(path), "a capture");
    assert_status(run_shell("\"$0\" - -o \"$1\" < \"$2\"", path, demo_trace()), EXITED_DONE);
}

/* The trace gets the lowest free descriptor, which is the one that -o names here. */
TEST(output_to_a_descriptor_that_is_not_open_fails)
{
    need_posix();
    const char *trace = family();
    size_t size = read_file(trace).size;
    assert_ends(run_shell("\"$0\" \"$1\" -o /dev/fd/3 3>&-", trace), EXITED_ERROR, "cannot write");
    assert_ends(run_shell("cat \"$1\" | \"$0\" - -o /dev/fd/3 3>&-", trace), EXITED_ERROR,
                "cannot write");
    assert_int_equal(read_file(trace).size, size);
    assert_ends(run_shell("ln -s /dev/fd/9 \"$2\"; \"$0\" \"$1\" -o \"$2\" 9>&-", trace,
                          scratch_path("closed")),
                EXITED_ERROR, "cannot write");
}

/* Its standard output is a pipe whose reader has gone before it starts. */
static struct outcome run_into_closed_pipe(const char *arguments)
{
    return run_shell(FORMAT("rm -f \"$2\"; mkfifo \"$2\"; true < \"$2\" & exec > \"$2\"; wait; "
                            "\"$0\" %s",
                            arguments),
                     demo_trace(), scratch_path("pipe"));
}

TEST(a_closed_pipe_ends_the_output_quietly)
{
    static const char *const commands[] = {"--help",
                                           "\"$1\"",
                                           "\"$1\" --format html -o /dev/stdout",
                                           "batch \"$1\" --format junit",
                                           "timeline \"$1\" --format json",
                                           "export \"$1\" --format pprof",
                                           "export \"$1\" --format perfetto",
                                           "export \"$1\" --format sqlite",
                                           "export \"$1\" --format xperf-csv"};
    need_posix();
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome run = run_into_closed_pipe(commands[i]);
        assert_string_equal(run.err, "");
        assert_status(run, EXITED_DONE);
    }
}

TEST(a_closed_pipe_leaves_a_gate_its_exit_code)
{
    need_posix();
    assert_status(run_into_closed_pipe("batch \"$1\" --budget 1ms"), EXITED_GATE_FAILED);
    assert_status(run_into_closed_pipe("batch \"$1\" --budget typo=1s 2>&1"), EXITED_UNFIT);
}

TEST(info_describes_the_trace)
{
    json_object *info = etlcmp_json("info", demo_trace());
    assert_string_equal(json_text(info, "trace/host"), "SIMULATED");
    assert_string_equal(json_text(info, "marks/0/text"), "level load");
    assert_near(json_number(info, "tracer/total_ms"), json_number(info, "trace/samples") * 0.004,
                1e-6);
    double records = 0;
    for (size_t i = 0; i < json_length(info, "record_counts"); i++)
        records += json_number(info, FORMAT("record_counts/%zu/count", i));
    assert_near(records, json_number(info, "trace/records"), 0);
    assert_contains(run_etlcmp("info", family()).out, "wpr -start");
    assert_null(json_at(etlcmp_json("info", simulated("t", "file format=dump")), "is_circular"));
}

static bool supports(const char *path, const char *analysis)
{
    json_object *row = json_find(etlcmp_json("info", path), "analyses", "name", analysis);
    return json_object_get_boolean(json_at(row, "is_supported"));
}

TEST(info_tells_sample_stacks_from_wait_stacks)
{
    const char *samples = simulated("samples", "process\nthread run=2ms wait=2ms stacks=M!f");
    const char *waits = simulated("waits", "process\nthread run=2ms wait=2ms wait_stack=M!f");
    assert_true(supports(samples, "Sample stacks"));
    assert_false(supports(samples, "Wait stacks"));
    assert_false(supports(waits, "Sample stacks"));
    assert_true(supports(waits, "Wait stacks"));
}

RUN_CASES(CASE(processes_by_name_pid_and_glob), CASE(threads_by_tid_and_name),
          CASE(sorting_and_cutting), CASE(ranges_by_time_mark_and_date), CASE(each_denominator),
          CASE(one_measure_alone_leaves_the_other_unknown), CASE(bad_input), CASE(bad_usage),
          CASE(an_output_file_is_replaced_only_by_a_whole_one),
          CASE(output_to_a_file_that_the_shell_opened_is_added_to_it),
          CASE(what_follows_the_output_on_standard_output_is_kept),
          CASE(the_output_never_replaces_standard_input),
          CASE(output_to_a_descriptor_that_is_not_open_fails),
          CASE(a_closed_pipe_ends_the_output_quietly),
          CASE(a_closed_pipe_leaves_a_gate_its_exit_code), CASE(info_describes_the_trace),
          CASE(info_tells_sample_stacks_from_wait_stacks))
