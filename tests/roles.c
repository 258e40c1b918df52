/* Roles and services: how they are found, selected and compared. And what stays private. */
#include "analysis/model/roles.h"

#include "tests/support/runs.h"

static const char *role_of(const char *program, const char *line)
{
    char *role = role_from_command_line(program, text_as_raw(line));
    return role ? keep(role) : "none";
}

TEST(a_role_is_a_service_or_a_known_word)
{
    static const char *const cases[][3] = {
        {"svchost.exe", "svchost.exe -k netsvcs -p -s Winmgmt", "Winmgmt"},
        {"SVCHOST.EXE", "\"C:\\a b\\svchost.exe\" -K \"netsvcs\"", "netsvcs"},
        {"svchost.exe", "svchost.exe -s OneSyncSvc_ee015", "OneSyncSvc"},
        {"svchost.exe", "svchost.exe -s C:\\Users\\name", "none"},
        {"svchost.exe", "svchost.exe -s", "none"},
        {"svchost.exe", "svchost.exe -k a -s Dhcp, <none>", "Dhcp"},
        {"curl.exe", "curl -s secret", "none"},
        {"msedge.exe", "\"a b.exe\" --type=gpu-process --x", "gpu-process"},
        {"tool.exe", "tool --type=secret", "none"},
        {"tool.exe", "tool \"x --type=renderer\"", "none"},
        {"firefox.exe", "firefox -contentproc 12 tab", "tab"},
        {"dotnet.exe", "dotnet \"C:\\a b\\MSBuild.dll\" /m", "MSBuild.dll"},
        {"dotnet.exe", "dotnet Secret.dll", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(role_of(cases[i][0], cases[i][1]), cases[i][2]);
}

/* Winmgmt has its own process. Dhcp and EventLog share one, with a thread that has no tag. */
static const char *services_trace(const char *name, int winmgmt_us, int dhcp_us, int log_us,
                                  const char *further)
{
    return simulated(
        name,
        FORMAT(
            "machine cpus=4 duration=2s\n"
            "process name=svchost.exe pid=100 command='svchost.exe -k netsvcs -s Winmgmt secret'\n"
            "thread cpu=0 from=1ms period=10ms run=%d\n"
            "process name=svchost.exe pid=200 command='svchost.exe -k Local' "
            "services=Dhcp,EventLog\n"
            "thread tid=204 cpu=1 tag=1 from=1ms period=10ms run=%d\n"
            "thread tid=208 cpu=2 tag=2 from=1ms period=10ms run=%d\n"
            "thread tid=212 cpu=3 from=1ms period=10ms run=100\n%s",
            winmgmt_us, dhcp_us, log_us, further));
}

static double selected_time(const char *path, const char *option, const char *value)
{
    return json_sum(etlcmp_json(path, option, value), "processes", "cpu_usage_ms");
}

TEST(a_utf16_command_line_gives_a_role)
{
    const char *path =
        simulated("t", "process command='a x=1 --type=renderer'\nthread run=1ms wait=9ms");
    assert_string_equal(json_text(process_named(etlcmp_json(path), "app.exe"), "role"), "renderer");
}

TEST(a_role_selects_a_process_or_a_services_threads)
{
    const char *path = services_trace("t", 1000, 2000, 3000, "");
    assert_near(selected_time(path, "-p", "svchost:winmgmt"), 200, 0.01);
    assert_near(selected_time(path, "-p", "svchost.exe:Dhcp"), 400, 0.01);
    assert_near(selected_time(path, "-p", "*:Event*"), 600, 0.01);
    assert_near(selected_time(path, "-p", "svchost:Local"), 1020, 0.01);
    assert_near(selected_time(path, "-p", "svchost"), 1220, 0.01);
    assert_near(selected_time(path, "--command-line", "*-k netsvcs*"), 200, 0.01);
    assert_ends(run_etlcmp(path, "-p", "svchost:Dhcp"), EXITED_DONE, "another 20.00 ms");
    assert_ends(run_etlcmp(path, "-p", "svchost:Winmgnt"), EXITED_UNFIT, "svchost.exe:Winmgmt");
    json_object *host = json_find(etlcmp_json(path), "processes", "pid", "200");
    assert_string_equal(json_text(json_find(host, "threads", "tid", "208"), "service"), "EventLog");
    assert_null(json_at(json_find(host, "threads", "tid", "212"), "service"));
}

static const char *const views[] = {
    "report",
    "report --by thread",
    "report --by module",
    "report --format html",
    "report --format json",
    "report --format csv",
    "tree",
    "tree --format json",
    "stacks",
    "latency",
    "batch --format csv",
    "export --format perfetto",
    "export --format sqlite",
};

TEST(every_view_shows_roles_and_none_shows_command_lines)
{
    const char *path = services_trace("t", 4000, 1000, 1000, "");
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const char *out = output_of(run_shell("\"$0\" $2 \"$1\" | tr -d '\\0'", path, views[i]));
        if (!strstr(out, "Winmgmt") || strstr(out, "secret"))
            FAIL("%s gives:\n%.3000s", views[i], out);
    }
    assert_lacks(output_of(run_etlcmp("export", path, "--format", "xperf-csv")), "secret");
    assert_lacks(run_etlcmp(path, "--command-line", "none").err, "secret");
    assert_lacks(output_of(run_etlcmp(path, "--command-line", "*sec*", "--format", "json")),
                 "secret");
}

TEST(command_lines_are_shown_and_saved_if_asked_for)
{
    const char *path = services_trace("t", 1000, 1000, 1000, "");
    assert_contains(output_of(run_etlcmp(path, "--show-command-lines")), "secret");
    assert_contains(output_of(run_etlcmp("tree", path, "--show-command-lines")), "secret");
    assert_ends(run_etlcmp("batch", saved_summary(path, ""), "--command-line", "*secret"),
                EXITED_ERROR, "1 unreadable");
    json_object *batch = etlcmp_json("batch", saved_summary(path, "--show-command-lines"),
                                     "--command-line", "*secret");
    assert_near(json_number(batch, "results/0/cpu_usage_ms"), 200, 0.01);
}

#define GATE(base, later, pattern) \
    run_etlcmp("diff", base, later, "-p", pattern, "--fail-over", "5%")

TEST(gates_judge_a_role_by_itself)
{
    /* The total stays the same. */
    const char *base = services_trace("base", 1000, 2000, 3000, "");
    const char *moved = services_trace("moved", 1500, 2500, 2000, "");
    const char *pairs[][2] = {{base, moved}, {saved_summary(base, ""), saved_summary(moved, "")}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *const *runs = pairs[i];
        assert_status(GATE(runs[0], runs[1], "svchost"), EXITED_DONE);
        assert_status(GATE(runs[0], runs[1], "svchost:Winmgmt"), EXITED_GATE_FAILED);
        assert_status(GATE(runs[0], runs[1], "svchost:Dhcp"), EXITED_GATE_FAILED);
        assert_status(GATE(runs[0], runs[1], "svchost:EventLog"), EXITED_DONE);
        assert_status(GATE(runs[0], runs[1], "svchost:*"), EXITED_GATE_FAILED);
        assert_status(run_etlcmp("batch", runs[0], "--budget", "svchost:Dhcp=450ms"), EXITED_DONE);
        assert_status(run_etlcmp("batch", runs[1], "--budget", "svchost:Dhcp=450ms"),
                      EXITED_GATE_FAILED);
        assert_status(run_etlcmp("batch", runs[1], "--budget", "svchost:None=450ms"), EXITED_UNFIT);
    }
}

TEST(untagged_time_may_be_the_services)
{
    const char *base = services_trace("base", 1000, 2000, 3000, "");
    const char *hidden[] = {
        services_trace("thread", 1000, 2000, 3000, "thread cpu=3 from=2ms period=10ms run=5ms"),
        services_trace("host", 1000, 2000, 3000,
                       "process name=svchost.exe services=Dhcp,Other\nthread cpu=3 from=2ms "
                       "period=10ms run=5ms")};
    for (size_t i = 0; i < COUNT_OF(hidden); i++) {
        assert_ends(GATE(base, hidden[i], "svchost:Dhcp"), EXITED_UNFIT, "without a service's tag");
        assert_status(GATE(hidden[i], hidden[i], "svchost:Dhcp"), EXITED_DONE);
        assert_status(run_etlcmp("batch", hidden[i], "--budget", "svchost:Dhcp=450ms"),
                      EXITED_UNFIT);
    }
    const char *saved = saved_summary(hidden[0], "-p svchost:Dhcp");
    assert_status(GATE(base, saved, "svchost:Dhcp"), EXITED_UNFIT);
    assert_status(run_etlcmp("batch", saved, "-p", "svchost:Dhcp", "--budget", "450ms"),
                  EXITED_UNFIT);
}

TEST(the_rows_of_a_diff_add_up_when_a_role_is_selected)
{
    const char *path = services_trace("t", 1000, 2000, 3000, "");
    json_object *diff = etlcmp_json("diff", path, path, "-p", "svchost:Dhcp");
    assert_near(json_number(process_named(diff, "svchost.exe (the rest)"), "new_ms"), 820, 0.01);
    assert_near(json_sum(diff, "processes", "new_ms"), 1220, 0.01);
    assert_string_equal(json_text(etlcmp_json("batch", path, "-p", "svchost:Dhcp"),
                                  "results/0/busiest_process_role"),
                        "Dhcp");
}

TEST(a_summary_remembers_a_command_line_that_matched_nothing)
{
    const char *saved = saved_summary(services_trace("t", 1000, 2000, 3000, ""),
                                      "--command-line *secret --command-line *nothing");
    assert_status(run_etlcmp("diff", saved, saved, "--command-line", "*secret", "--command-line",
                             "*nothing", "--fail-over", "5%"),
                  EXITED_UNFIT);
}

TEST(a_summary_without_roles_compares_by_name)
{
    const char *old = source_path("tests/fixtures/summary-v1.json");
    const char *trace =
        simulated("t", "machine duration=1s\nprocess name=app.exe command='app --type=renderer'\n"
                       "thread from=1ms period=10ms run=4ms");
    assert_gate(old, trace, EXITED_DONE);
    struct outcome run = GATE(old, trace, "app:renderer");
    assert_ends(run, EXITED_UNFIT, "the file gives no roles");
    assert_status(GATE(old, trace, "app:"), EXITED_UNFIT);
    assert_status(run_etlcmp("batch", old, "--budget", "app:=9s"), EXITED_UNFIT);
}

TEST(a_role_stays_text)
{
    const char *path =
        simulated("t", "machine duration=1s\nprocess name=a.exe services='=<b>\x1B[2J' "
                       "command='<b>\x1B'\nthread period=10ms run=5ms");
    assert_lacks(output_of(run_etlcmp(path, "--show-command-lines")), "\x1B");
    assert_lacks(output_of(run_etlcmp(path, "--show-command-lines", "--format", "html")),
                 "<b>\x1B");
    assert_lacks(output_of(run_etlcmp(path, "--format", "html")), "=<b>");
    assert_contains(output_of(run_etlcmp(path, "--format", "csv")), ",'=<b>");
}

TEST(services_in_real_captures)
{
    const char *path = unzipped(shared_path("traces/win7-powerpoint.zip"), "*.etl");
    assert_near(selected_time(path, "-p", "632:SysMain"), 19.954, 0.0005);
    assert_near(selected_time(path, "-p", "svchost:ProfSvc"), 16.254, 0.0005);
    json_object *tree = etlcmp_json("tree", shared_path("traces/win11-no-cpu-events.7z"),
                                    "--command-line", "*svchost.exe* -s *");
    size_t named = 0;
    for (size_t i = 0; i < json_length(tree, "processes"); i++) {
        json_object *process = json_item(tree, "processes", i);
        named += strcmp(json_text(process, "name"), "svchost.exe") == 0 && json_at(process, "role");
    }
    assert_int_equal(named, 88);
}

RUN_CASES(CASE(a_role_is_a_service_or_a_known_word), CASE(a_utf16_command_line_gives_a_role),
          CASE(a_role_selects_a_process_or_a_services_threads),
          CASE(every_view_shows_roles_and_none_shows_command_lines),
          CASE(command_lines_are_shown_and_saved_if_asked_for), CASE(gates_judge_a_role_by_itself),
          CASE(untagged_time_may_be_the_services),
          CASE(the_rows_of_a_diff_add_up_when_a_role_is_selected),
          CASE(a_summary_remembers_a_command_line_that_matched_nothing),
          CASE(a_summary_without_roles_compares_by_name), CASE(a_role_stays_text),
          CASE(services_in_real_captures))
