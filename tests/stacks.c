#include "tests/support/traces.h"

#define WORK                                                                                       \
    "machine duration=2s cpus=3\nprocess\nthread copies=3 run=3ms wait=1ms "                       \
    "wait_stack=M!main>M!sleep "                                                                   \
    "stacks=M!main>M!f>M!f>M!g:5,M!main>M!g>ntoskrnl.exe!0x10:3,M!main>M!a,M!main>M!b,M!main>M!c>" \
    "k.sys!0x20\n"

static const char *folded_of(const char *path, const char *process)
{
    return run_shell("\"$0\" export \"$1\" --process \"$2\" | sort", path, process).out;
}

/* The samples in stacks of at least this many frames, one of which holds `part`. */
static long count_in(const char *folded, int least_frames, const char *part)
{
    long total = 0;
    for (char *rest = keep(text_copy(folded)); *rest;) {
        const char *line = text_cut(&rest, '\n');
        int frames = 0;
        for (const char *at = line; *at; at++)
            frames += *at == ';';
        total +=
            frames >= least_frames && strstr(line, part) ? strtol(strrchr(line, ' '), NULL, 10) : 0;
    }
    return total;
}

TEST(every_form_of_stack_gives_the_same_frames)
{
    const char *expected = folded_of(simulated("t", WORK), "app");
    assert_int_equal(
        count_in(expected, 2, "app.exe;M!main;"),
        json_number(etlcmp_json(scratch_path("t"), "-p", "app"), "processes/0/samples"));
    assert_true(count_in(expected, 3, "M!main;M!g;ntoskrnl.exe!0x10 ") > 1000);
    assert_string_equal(folded_of(simulated("t", WORK "file stacks=keys buffer_kb=8"), "app"),
                        expected);
    assert_status(
        run_etlcmp("export", scratch_path("t"), "--format", "xperf-csv", "-o", scratch_path("own")),
        EXITED_DONE);
    assert_string_equal(folded_of(scratch_path("own"), "app"), expected);
    assert_string_equal(folded_of(simulated("t", WORK "file pointer=4 codec=xpress"), "app"),
                        expected);
    assert_string_equal(folded_of(simulated("t", WORK "file format=dump"), "app"), expected);
    assert_int_equal(
        count_in(folded_of(simulated("t", WORK "file stacks=none"), "app"), 1, "app.exe;"),
        count_in(expected, 1, ""));
}

#define HEADER "SampledProfile, TimeStamp, Process Name ( PID), ThreadID, PrgrmCtr, CPU\n"

TEST(a_late_user_part_serves_every_kernel_part_before_it)
{
    const char *path = write_text(
        "t", HEADER "SampledProfile, 1000, a.exe (4), 8, 0xffff000000000010, 0\nStack, 1000, 8, 1, "
                    "0xffff000000000010, k.sys!one\n"
                    "SampledProfile, 2000, a.exe (4), 8, 0xffff000000000020, 1\nStack, 2000, 8, 1, "
                    "0xffff000000000020, k.sys!two\n"
                    "Stack, 1000, 8, 1, 0x50, a.exe!call\nStack, 1000, 8, 2, 0xffff000000000030, "
                    "k.sys!back\nStack, 1000, 8, 3, 0x60, a.exe!main\n"
                    "SampledProfile, 3000, a.exe (4), 8, 0xffff000000000010, 0\nStack, 3000, 8, "
                    "k.sys!one, k.sys!T<a, b>::f, a.exe!main\n");
    assert_string_equal(folded_of(path, "a"),
                        "a.exe;a.exe!main;k.sys!T<a, b>::f;k.sys!one 1\n"
                        "a.exe;a.exe!main;k.sys!back;a.exe!call;k.sys!one 1\n"
                        "a.exe;a.exe!main;k.sys!back;a.exe!call;k.sys!two 1\n");
}

/* Two samples of one thread. The first has a one-line stack that is wholly in `module`. */
static const char *folded_with_first_stack_in(const char *module)
{
    const char *dump = FORMAT(HEADER "SampledProfile, 5000, a.exe (60), 64, 0x7000, 0\n"
                                     "Stack, 5000, 64, %s!inner, %s!outer\n"
                                     "SampledProfile, 6000, a.exe (60), 64, 0x7000, 0\n"
                                     "Stack, 6000, 64, lib.dll!work, a.exe!main\n",
                              module, module);
    return folded_of(write_text("t", dump), "a");
}

TEST(a_user_module_named_like_the_kernel_keeps_its_own_stack)
{
    static const char *const modules[] = {"halo.exe", "halt.dll", "ntkrap.exe", "ntoskrnl2.exe"};
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        assert_string_equal(folded_with_first_stack_in(modules[i]),
                            FORMAT("a.exe;a.exe!main;lib.dll!work 1\na.exe;%s!outer;%s!inner 1\n",
                                   modules[i], modules[i]));
}

TEST(a_stack_in_a_kernel_module_gets_the_next_user_part)
{
    static const char *const modules[] = {"HAL.DLL", "ntoskrnl.exe", "disk.sys"};
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        const char *folded = folded_with_first_stack_in(modules[i]);
        assert_contains(folded, "a.exe;a.exe!main;lib.dll!work 1\n");
        assert_contains(folded, FORMAT("a.exe;a.exe!main;lib.dll!work;%s!outer;%s!inner 1\n",
                                       modules[i], modules[i]));
        assert_int_equal(count_in(folded, 1, ""), 2);
    }
}

TEST(modules_have_lifetimes)
{
    const char *path =
        write_text("t", HEADER "I-Start, 10, a.exe (4), 0x1000, 0x2000, 0, 0, 0, "
                               "\"x\\old.dll\"\nSampledProfile, 1000, a.exe (4), 8, 0x1010, 0\n"
                               "I-End, 1500, a.exe (4), 0x1000, 0x2000, 0, 0, 0, "
                               "\"x\\old.dll\"\nSampledProfile, 2000, a.exe (4), 8, 0x1010, 0\n"
                               "I-Start, 2500, a.exe (4), 0x1008, 0x2000, 0, 0, 0, "
                               "\"x\\n;w.dll\"\nSampledProfile, 3000, a.exe (4), 8, 0x1010, 0\n");
    assert_string_equal(folded_of(path, "a"),
                        "a.exe;Unknown!0x1010 1\na.exe;n:w.dll!0x8 1\na.exe;old.dll!0x10 1\n");
}

TEST(recursion_counts_once_and_estimates_add_up)
{
    const char *path = simulated("t", WORK "thread from=100 run=10 period=100ms priority=9");
    double recursive = (double)count_in(folded_of(path, "app"), 1, "M!f");
    json_object *process = process_named(etlcmp_json(path, "--by", "function"), "app.exe");
    assert_near(json_number(json_find(process, "functions", "name", "M!f"), "inclusive_samples"),
                recursive, 0);
    assert_near(json_number(process, "unattributed_cpu_ms"), 0.2, 1e-9);
    assert_near(json_sum(process, "functions", "estimated_cpu_ms") + 0.2,
                json_number(process, "cpu_usage_ms"), 1e-4);
    json_object *view = etlcmp_json("stacks", path, "--function", "f");
    assert_near(json_number(view, "function/0/samples"), recursive, 0);
    assert_near(json_number(json_find(view, "callers", "name", "M!f"), "samples"), recursive, 0);
    assert_near(json_number(json_find(view, "callees", "name", "M!g"), "samples"), recursive, 0);
    assert_string_equal(json_text(etlcmp_json("stacks", path), "tree/1/name"), "M!main");
    assert_string_equal(json_text(etlcmp_json("stacks", path, "--bottom-up"), "tree/1/name"),
                        "M!g");
    assert_ends(run_etlcmp("stacks", path, "--function", "M!*"), EXITED_ERROR,
                "functions, of which the largest are \"M!main\"");
    assert_ends(run_etlcmp("stacks", path, "--function", "absent"), EXITED_UNFIT,
                "no function or module matches");
}

TEST(waits_are_not_cpu_time)
{
    const char *path =
        simulated("t", "process\nthread from=1ms period=10ms run=1ms wait_stack=M!main>M!sleep");
    assert_near(
        json_number(json_find(etlcmp_json("stacks", path, "--waits"), "tree", "name", "M!sleep"),
                    "waited_ms"),
        99 * 9, 0);
    assert_contains(run_etlcmp("stacks", path, "--waits").out, "NOT where CPU time went");
}

static json_object *check_capture(const char *file, const char *name)
{
    const char *path = shared_path(file);
    const char *folded = folded_of(path, name);
    json_object *process =
        json_at(etlcmp_json(path, "-p", name, "--by", "function"), "processes/0");
    double samples = json_number(process, "samples");
    assert_near(json_sum(process, "modules", "samples"), samples, 0);
    assert_near(json_sum(process, "functions", "weight_ms"), json_number(process, "weight_ms"),
                1e-4);
    assert_near(count_in(folded, 1, ""), samples, 0);
    assert_true((double)count_in(folded, 3, "") > 0.95 * samples);
    return process;
}

TEST(real_stacks_add_up)
{
    check_capture("traces/win7-powerpoint.zip", "POWERPNT.EXE");
    json_object *process = check_capture("traces/win8-samples-only.etl.zip", "Test.x64.exe");
    double compiled = 0;
    for (size_t i = 0; i < json_length(process, "functions"); i++) {
        json_object *function = json_object_array_get_idx(json_at(process, "functions"), i);
        compiled +=
            strstr(json_text(function, "name"), "!0x") ? 0 : json_number(function, "samples");
    }
    assert_near(compiled, 4456, 0);
    assert_near(json_number(json_find(process, "functions", "name",
                                      "mscorlib.dll!System.DateTime.GetDatePart"),
                            "samples"),
                1856, 0);
}

TEST(pdbs_in_the_archive_are_found)
{
    const char *folded = folded_of(shared_path("traces/win7-samples-and-pdbs.etl.zip"), "test.exe");
    assert_int_equal(count_in(folded, 1, "mscorlib.ni.dll!"), 31);
    assert_int_equal(count_in(folded, 1, "DomainNeutralILStubClass.IL_STUB_PInvoke(Int32, Int32)"),
                     26);
}

#define MIXED_STACKS                                    \
    "process name=app.exe\nthread run=9ms wait=1ms "    \
    "stacks=M!main>a.dll!0x10>a.dll!0x20>b.dll!0x10:2," \
    "M!main>M!run>a.dll!0x30>b.dll!0x20>a.dll!0x40"

static const char *names_in(json_object *view, const char *table)
{
    char *names = NULL;
    for (size_t i = 0; i < json_length(view, table); i++)
        text_append(&names, "%s ", json_text(json_item(view, table, i), "name"));
    return keep(names);
}

TEST(unnamed_frames_are_merged_for_people_and_all_by_module)
{
    const char *path = simulated("t", MIXED_STACKS);
    const char *text = output_of(run_etlcmp("stacks", path));
    assert_lacks(text, "a.dll!0x");
    assert_contains(text, "M!run\n");
    assert_lacks(output_of(run_etlcmp(path, "--format", "html")), "\"a.dll!0x10\"");
    assert_contains(output_of(run_etlcmp("stacks", path, "--by", "function")), "a.dll!0x10");
    assert_contains(names_in(etlcmp_json("stacks", path), "tree"), "M!main a.dll!0x10 a.dll!0x20 ");
    json_object *view = etlcmp_json("stacks", path, "--by", "module");
    assert_contains(names_in(view, "tree"), ") M a.dll b.dll a.dll ");
    assert_near(json_sum(view, "tree", "self_samples"), json_number(view, "stacks/count"), 0);
}

TEST(a_module_has_callers_and_callees)
{
    const char *path = simulated("t", MIXED_STACKS);
    json_object *view = etlcmp_json("stacks", path, "--function", "A");
    json_object *modules = process_named(etlcmp_json(path, "--by", "module"), "app.exe");
    json_object *module = json_find(modules, "modules", "name", "a.dll");
    assert_string_equal(names_in(view, "function"), "a.dll ");
    assert_near(json_number(view, "function/0/samples"), json_number(module, "inclusive_samples"),
                0);
    assert_near(json_number(view, "function/0/self_samples"), json_number(module, "samples"), 0);
    assert_string_equal(names_in(view, "callees"), "b.dll!0x10 b.dll!0x20 ");
    view = etlcmp_json("stacks", path, "--function", "a.dll", "--by", "module");
    assert_string_equal(names_in(view, "callers"), "M b.dll ");
    /* An address that is asked about is not merged into its module. */
    assert_contains(output_of(run_etlcmp("stacks", path, "--function", "a.dll!0x20")),
                    "  a.dll!0x20\n");
}

TEST(functions_and_stacks_have_the_same_percentages)
{
    static const char *const selections[][2] = {
        {"--process", "game"}, {"--thread", "5124"}, {"--from", "1s"}};
    for (size_t i = 0; i < COUNT_OF(selections); i++) {
        const char *const *words = selections[i];
        json_object *report = etlcmp_json(demo_trace(), "--by", "function", words[0], words[1]);
        json_object *row =
            json_find(process_named(report, "game.exe"), "functions", "name", "Game!Physics.Step");
        json_object *view =
            etlcmp_json("stacks", demo_trace(), "--function", "Physics.Step", words[0], words[1]);
        assert_near(json_number(row, "inclusive_percent"), json_number(view, "function/0/percent"),
                    1e-9);
        assert_contains(output_of(run_etlcmp(demo_trace(), "--by", "function", words[0], words[1])),
                        FORMAT(" %.2f ", json_number(view, "function/0/percent")));
    }
}

TEST(a_table_of_code_for_people_leaves_out_idle_as_stacks_does)
{
    const char *path =
        simulated("t", "sampler tickless=no\nprocess\nthread run=1ms wait=1ms stacks=M!f");
    const char *out = output_of(run_etlcmp(path, "--by", "function"));
    assert_lacks(out, "Idle (0)");
    assert_lacks(out, "without symbols");
    assert_contains(
        out, FORMAT("Of %.0f samples", json_number(etlcmp_json("stacks", path), "stacks/count")));
    assert_contains(output_of(run_etlcmp(path, "--by", "function", "--format", "csv")), ",Idle,");
}

RUN_CASES(CASE(every_form_of_stack_gives_the_same_frames),
          CASE(a_late_user_part_serves_every_kernel_part_before_it),
          CASE(a_user_module_named_like_the_kernel_keeps_its_own_stack),
          CASE(a_stack_in_a_kernel_module_gets_the_next_user_part), CASE(modules_have_lifetimes),
          CASE(recursion_counts_once_and_estimates_add_up), CASE(waits_are_not_cpu_time),
          CASE(real_stacks_add_up), CASE(pdbs_in_the_archive_are_found),
          CASE(unnamed_frames_are_merged_for_people_and_all_by_module),
          CASE(a_module_has_callers_and_callees),
          CASE(functions_and_stacks_have_the_same_percentages),
          CASE(a_table_of_code_for_people_leaves_out_idle_as_stacks_does))
