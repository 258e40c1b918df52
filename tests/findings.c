/* The first screen: the findings, and which gaps are explained. */
#include "tests/support/traces.h"

#define BUSY_APP                                                  \
    "machine cpus=4 duration=10s\nprocess name=app.exe pid=100\n" \
    "thread tid=104 cpu=1 from=3s to=7s period=10ms run=9500us stacks=a.dll:3,b.dll:1\n"

static const char *finding(json_object *report, const char *code)
{
    json_object *found = json_find(report, "findings", "code", code);
    return found ? json_text(found, "message") : "";
}

static const char *line_after(const char *text, const char *start)
{
    const char *at = strstr(text, start);
    assert_non_null(at);
    at += strlen(start);
    return FORMAT("%.*s", (int)strcspn(at, "\n"), at);
}

TEST(a_quiet_trace_has_none)
{
    const char *path = simulated("t", "machine duration=10s\nprocess\nthread period=10ms run=7ms\n"
                                      "dpc cpu=0 driver=net.sys at=1s length=900us");
    assert_int_equal(json_length(etlcmp_json(path), "findings"), 0);
    assert_lacks(output_of(run_etlcmp(path)), "Finding");
}

TEST(a_busy_thread_has_the_modules_that_the_table_gives)
{
    static const char *const forms[] = {"",
                                        "file switches=none",
                                        "file format=dump",
                                        "file rundown=end",
                                        "file switches_from=8500ms",
                                        "file switches_from=5s"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *path = simulated("t", FORMAT(BUSY_APP "%s", forms[i]));
        json_object *table =
            etlcmp_json(path, "--thread", "104", "--from", "3s", "--to", "7s", "--by", "module");
        assert_string_equal(
            finding(etlcmp_json(path), "busy_thread"),
            FORMAT("In app.exe (100), thread 104 used at least 80%% of a core for about "
                   "4 s, from 3.000 s to 7.000 s, "
                   "where %.0f%% of its Weight is in a.dll and %.0f%% in b.dll. "
                   "Next: etlcmp stacks TRACE "
                   "--thread 104 --from 3s --to 7s",
                   json_number(table, "processes/0/modules/0/percent"),
                   json_number(table, "processes/0/modules/1/percent")));
    }
}

TEST(findings_follow_the_selection_and_the_range)
{
    const char *path =
        simulated("t", BUSY_APP "process name=other.exe\nthread cpu=2 period=10ms run=1ms");
    assert_int_equal(json_length(etlcmp_json(path, "-p", "other"), "findings"), 0);
    assert_int_equal(json_length(etlcmp_json(path, "--to", "4s"), "findings"), 0);
    assert_contains(finding(etlcmp_json(path, "--from", "4.25s"), "busy_thread"),
                    "--from 4.25s --to 6.25s");
    assert_string_equal(finding(etlcmp_json(path, "--by", "function"), "busy_thread"),
                        finding(etlcmp_json(path), "busy_thread"));
}

TEST(a_process_that_has_ended_still_has_its_modules)
{
    const char *path = simulated(
        "t",
        "machine duration=6s\nprocess from=1s to=3s\nthread period=10ms run=9500us stacks=a.dll");
    assert_contains(finding(etlcmp_json(path), "busy_thread"), "100% of its Weight is in a.dll.");
}

TEST(there_are_at_most_five_and_the_rest_are_counted)
{
    const char *path = simulated(
        "t",
        "machine cpus=8 duration=5s\nprocess name=p.exe copies=3 every=1us\nthread copies=2 "
        "period=1s run=990ms\n"
        "process name=q.exe\nthread period=1s run=990ms\n"
        "process name=cc.exe from=1ms to=101ms copies=45 every=100ms\nthread period=1s run=99ms\n"
        "dpc cpu=0 driver=net.sys at=1s length=2ms");
    json_object *report = etlcmp_json(path);
    assert_int_equal(json_length(report, "findings"), 5);
    assert_contains(json_text(report, "findings/0/message"), "The process has 1 more such thread.");
    assert_contains(json_text(report, "findings/1/message"),
                    "Other processes have 3 more such threads.");
    assert_contains(finding(report, "no_idle_cpu"), "at least 95% of the machine for ");
    assert_contains(finding(report, "short_processes"), "cc.exe started and soon ended 45 times");
    assert_contains(finding(report, "long_interrupts"),
                    "net.sys ran one DPC for 2.00 ms at 1.000 s");
}

TEST(short_processes_have_their_programs_time)
{
    const char *path = simulated("t", scenario_text("build", ""));
    json_object *program =
        json_find(etlcmp_json(path, "--by", "program"), "programs", "name", "cl.exe");
    assert_contains(finding(etlcmp_json(path), "short_processes"),
                    FORMAT("cl.exe started and soon ended 200 times, and those processes have "
                           "3,%06.2f ms of CPU Usage",
                           json_number(program, "cpu_usage_ms") - 3000));
    assert_lacks(output_of(run_etlcmp(path)), "The busiest program");
}

TEST(the_slowest_driver_is_named_with_its_count)
{
    const char *path =
        simulated("t", "machine cpus=2 duration=3s\nprocess\nthread period=10ms run=1ms\n"
                       "dpc cpu=0 driver=net.sys at=100ms period=1s length=2ms\n"
                       "dpc cpu=0 driver=net.sys at=1500ms length=5ms\n"
                       "isr cpu=1 driver=gpu.sys at=2s length=6ms");
    assert_string_equal(
        finding(etlcmp_json(path), "long_interrupts"),
        "net.sys spent 11.00 ms in 4 DPCs of 1 ms or more, and ran the longest for 5.00 ms at "
        "1.500 s, where Microsoft advises "
        "at most 0.1 ms. 1 other driver had long ones too. Next: etlcmp latency TRACE");
    assert_contains(
        finding(etlcmp_json(path, "--from", "1.9s", "--to", "2.05s"), "long_interrupts"),
        "gpu.sys ran one ISR for 6.00 ms at 2.000 s");
}

TEST(the_next_command_runs_as_it_is_printed)
{
    need_posix();
    const char *path = simulated("slow (1).etl", BUSY_APP);
    const char *words = line_after(output_of(run_etlcmp(path, "--cpus", "4")), "    etlcmp ");
    assert_contains(words, " --cpus 4 ");
    assert_contains(output_of(run_shell(FORMAT("\"$0\" %s", words), "")), "a.dll");
    assert_contains(output_of(run_etlcmp(simulated("$(id).etl", BUSY_APP))),
                    "etlcmp stacks TRACE --thread");
}

TEST(idle_and_the_recorder_are_explained_only_when_asked_for)
{
    const char *path = simulated(
        "t",
        "machine duration=5s\nsampler tickless=yes\nprocess name=app.exe\nthread wait=9ms run=1ms\n"
        "process name=xperf.exe\nthread cpu=1 period=10ms run=9ms keep=50");
    const char *out = output_of(run_etlcmp(path));
    assert_contains(line_after(out, "\n\napp.exe ("), "CPU Usage");
    assert_lacks(out, "\n\nxperf.exe");
    assert_lacks(out, "\n\nIdle (0)");
    assert_lacks(out, "Finding");
    assert_contains(out, "--process Idle explains its gap");
    assert_contains(output_of(run_etlcmp(path, "--explain")), "\n\nxperf.exe");
    assert_contains(output_of(run_etlcmp(path, "-p", "idle")), "\n\nIdle (0)");
}

TEST(the_slow_powerpoint_is_explained_at_once)
{
    const char *path = shared_path("traces/win7-powerpoint.zip");
    const char *out = output_of(run_etlcmp(path));
    assert_contains(
        out, "In POWERPNT.EXE (5100), thread 3308 used at least 80% of a core for about 6 s");
    assert_contains(out, "in WindowsCodecs.dll");
    assert_contains(out, "no room for Gap %");
    assert_lacks(out, "\n\nSystem");
    assert_contains(output_of(run_etlcmp(path, "-p", "powerpnt")), "  MSO.DLL thread 3308 ");
    out = output_of(run_etlcmp("stacks", path, "-p", "powerpnt"));
    assert_contains(
        out,
        "2,887.70      GdiPlus.dll\n 60.41  5,286.83  72.71  3,788.89      WindowsCodecs.dll\n");
    size_t lines = 0;
    for (const char *at = out; (at = strchr(at, '\n')); at++)
        lines++;
    assert_in_range(lines, 10, 50);
}

static const char *busy_finding(const char *scenario)
{
    return finding(etlcmp_json(simulated("t", scenario)), "busy_thread");
}

TEST(samples_stand_in_for_missing_switches)
{
    assert_contains(
        busy_finding(
            "machine duration=10s\nprocess\nthread from=1ms period=100s run=50s stacks=a.dll"),
        "for about 10 s");
    assert_contains(busy_finding(BUSY_APP "loss cpu=1 at=3500ms length=3009ms"), "for about 4 s");
}

TEST(few_samples_prove_nothing)
{
    const char *message = busy_finding(
        "machine duration=10s\nprocess\nthread period=10ms run=9500us keep=2 stacks=a.dll");
    assert_lacks(message, "a.dll");
    assert_contains(message, "Next: etlcmp timeline TRACE --thread");
    assert_string_equal(
        busy_finding("machine duration=10s\nsampler interval=1s\nfile switches=none\n"
                     "process\nthread period=10ms run=9900us"),
        "");
}

TEST(windows_are_not_passed_off_as_exact_times)
{
    assert_contains(
        busy_finding(
            "machine duration=6s\nprocess\nthread from=1250ms to=3750ms period=10ms run=9900us"),
        "for about 1 s, from 2.000 s to 3.000 s");
    assert_contains(busy_finding("machine duration=600s\nsampler tickless=yes\nprocess\nthread "
                                 "from=101s to=115s period=100ms run=99ms"),
                    "from 104.000 s to 112.000 s (in steps of 4 s)");
}

TEST(long_lived_processes_are_not_short)
{
    const char *path = simulated("t", "machine cpus=4 duration=12s\nprocess from=100ms to=11s "
                                      "copies=10 every=1ms\nthread period=50ms run=5ms");
    assert_string_equal(finding(etlcmp_json(path), "short_processes"), "");
}

TEST(the_next_command_keeps_what_shapes_its_figures)
{
    const char *path =
        simulated("t", BUSY_APP "event provider=P name=Work pid=100 tid=104 at=2s length=6s");
    json_object *found = json_at(etlcmp_json(path, "--during", "Work", "--inlines", "--symbols",
                                             scratch_path(""), "-p", "app"),
                                 "findings/0");
    assert_string_equal(json_text(found, "command"),
                        "etlcmp stacks TRACE --during Work --symbols PATH --inlines --thread 104 "
                        "--from 3s --to 7s");
    assert_near(json_number(found, "tid"), 104, 0);
    assert_near(json_number(found, "to_ms"), 7000, 0);
    assert_lacks(output_of(run_etlcmp(path, "--format", "html")), path);
    path = simulated("t", scenario_text("build", ""));
    assert_contains(finding(etlcmp_json(path, "-p", "cl", "--exclude-dpc-isr", "--from", "1s"),
                            "short_processes"),
                    "etlcmp TRACE --process cl --from 1s --exclude-dpc-isr --by program");
    assert_contains(finding(etlcmp_json(path, "--by", "program"), "short_processes"),
                    "etlcmp tree TRACE");
    path = simulated("t",
                     "machine duration=8s\nprocess name=a.exe pid=100 from=1ms to=4s\nthread "
                     "tid=104 period=10ms run=9500us\n"
                     "process name=b.exe pid=200 from=4100ms\nthread tid=104 period=10ms run=1ms");
    assert_contains(finding(etlcmp_json(path), "busy_thread"), "--process 100 --thread 104");
}

RUN_CASES(CASE(a_quiet_trace_has_none), CASE(a_busy_thread_has_the_modules_that_the_table_gives),
          CASE(findings_follow_the_selection_and_the_range),
          CASE(a_process_that_has_ended_still_has_its_modules),
          CASE(there_are_at_most_five_and_the_rest_are_counted),
          CASE(short_processes_have_their_programs_time),
          CASE(the_slowest_driver_is_named_with_its_count),
          CASE(the_next_command_runs_as_it_is_printed),
          CASE(idle_and_the_recorder_are_explained_only_when_asked_for),
          CASE(the_slow_powerpoint_is_explained_at_once),
          CASE(samples_stand_in_for_missing_switches), CASE(few_samples_prove_nothing),
          CASE(windows_are_not_passed_off_as_exact_times), CASE(long_lived_processes_are_not_short),
          CASE(the_next_command_keeps_what_shapes_its_figures))
