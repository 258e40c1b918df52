/* --sampled and --precise. */
#include "tests/support/traces.h"

#define PRECISE \
    "New Process,CPU Usage (in view) (ms)\nIdle (0),\"6,700.5\"\napp.exe (40),\"1,200.25\"\n"

static struct outcome run_on(const char *sampled)
{
    return run_etlcmp("--sampled", write_text("sampled", sampled), "--format", "json");
}

TEST(every_layout_gives_the_same_figures)
{
    static const char *const tables[] = {
        "Process,Count,Weight (in view) (ms)\napp.exe (40),\"1,235\",\"1,234.500000\"\n",
        "\xEF\xBB\xBFThe title\r\n\r\nWEIGHT (MS);PROCESS;Extra\r\n1.234,5;app.exe (40);x\r\n",
        "Process\tWeight (s)\napp.exe <Service> (40)\t1,2345\nTotal\t1,2345\n",
        "Process,Weight (\xC2\xB5s)\napp.exe (40),\"1\xC2\xA0"
        "234\xC2\xA0"
        "500,000\"\n",
        "Process;Weight (\xB5s)\napp.exe (40);1'234'500.0\n",
        "Line,Process,Weight,% Weight\n1,app.exe (40),\"1,234.500 000\",15.43\n",
        "Process,Thread ID,Weight (ms)\napp.exe (40),8.0,1.0005E+03\napp.exe (40),12.0,234\n",
        "Process,Thread ID,Weight (ms)\napp.exe (40),8,1000.5\napp.exe (40),,1234.5\napp.exe "
        "(40),12,234\n",
        "Line #, Process, Thread ID, Stack, Weight (ms)\n1, app.exe (40), , , 1,234.5\n2, , 8, , "
        "1,000.5\n"
        "3, , , [Root], 1,000.5\n4, , ,   |- a!f<int,char>, 900\n5, , 12, , 234\n",
        "Line #, Process, Stack, Weight (ms)\n1, app.exe (40), [Root], 1234.5\n2, ,   x!main, "
        "1234.5\n3, ,   |- x!f, 20.0\n",
        "Process,Stack,Weight (ms)\napp.exe (40),[Root],1234.5\napp.exe (40),[Root]/x!y,1234.5\n",
        "Process Name,Process,Weight (ms)\napp.exe,,1234.5\n,app.exe (40),1234.5\n",
        "Function,Process,Weight (ms)\nsum,app.exe (40),1000.5\nmain,app.exe "
        "(40),234.0\nTotal,,1234.5\n",
        "Process,Weight (ms),Weight (in view) (ms),Weight (in view) (ms)\napp.exe "
        "(40),9999.5,1.1,1234.5\n",
        "Process Name ( PID), Weight, Usage %, Module Name!Function Name\napp.exe (  40), 1234000, "
        "1.50, a!f<a, b>\n"
        "app.exe (  40), 500, 0.00, a!g\n\nTotal Weight: 1234500\n",
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        json_object *process = process_named(json_output(run_on(tables[i])), "app.exe");
        assert_near(json_number(process, "weight_ms"), 1234.5, 1e-6);
        assert_near(json_number(process, "pid"), 40, 0);
        assert_null(json_at(process, "cpu_usage_ms"));
    }
}

TEST(two_tables_are_joined)
{
    const char *sampled = write_text("s", "Process,Module,Weight,% Weight\napp.exe "
                                          "(40),a.dll,600.0,7.50\nlone.exe (44),a.dll,1.0,0.01\n");
    json_object *report =
        etlcmp_json("--sampled", sampled, "--precise", write_text("p", PRECISE), "--by", "module");
    json_object *process = process_named(report, "app.exe");
    assert_near(json_number(process, "gap/total_ms"), -600.25, 0);
    assert_near(json_number(process, "cpu_usage_percent"), 15.003125, 1e-6);
    assert_string_equal(json_text(process, "gap/verdict"), "unexplained");
    assert_contains(json_text(process, "gap/explanation"), "needs the events");
    assert_string_equal(json_text(process, "modules/0/name"), "a.dll");
    assert_null(json_at(process_named(report, "lone.exe"), "cpu_usage_ms"));
}

TEST(what_is_ambiguous_or_wrong_is_refused)
{
    const char *unclear = "Process;Weight (ms)\napp.exe (40);1,234\n";
    assert_ends(run_on(unclear), EXITED_ERROR, "line 2: \"1,234\" could have a decimal mark");
    assert_near(
        json_number(etlcmp_json("--sampled", write_text("s", unclear), "--decimal-mark", "comma"),
                    "processes/0/weight_ms"),
        1.234, 0);
    assert_ends(run_on("Process;Weight\na (4);1,5\nb (8);1.5\n"), EXITED_ERROR,
                "another decimal mark than line 2");
    assert_ends(run_on("Process,Weight\napp.exe (40),1234,5\n"), EXITED_ERROR,
                "line 2: the row has more cells");
    assert_ends(run_on("Module,Weight\na.dll,1.5\n"), EXITED_ERROR,
                "line 1: the table has no Process column");
    assert_ends(run_on("Process,Weight\na (4),1.5\nb (8),3.4E+08\n"), EXITED_DONE,
                "1 row could not be read, first line 3");
    assert_ends(run_on("Process,Weight\na (4),1.5\nGesamt,1.5\n"), EXITED_DONE,
                "\"Gesamt\" has no PID");
    assert_ends(run_on("Process,Weight\nGesamt,1.5\na (4),1.5\n"), EXITED_DONE,
                "\"Gesamt\" has no PID");
    assert_non_null(
        process_named(json_output(run_on("Process,Weight\nSetup (x86),1.5\n")), "Setup (x86)"));
    assert_ends(run_on("Process Name,Process,Weight\na,a (3),5.0\nsvchost,,50.0\n"), EXITED_ERROR,
                "line 3: the group \"svchost\" is collapsed");
    assert_ends(run_on(PRECISE), EXITED_ERROR, "swapped");
    assert_ends(run_etlcmp(write_text("p", PRECISE)), EXITED_ERROR,
                "--sampled FILE or --precise FILE");
    assert_ends(run_etlcmp("--precise", scratch_path("p"), "--sampled",
                           write_text("s", "Process,Weight\napp.exe (900),1.5\n")),
                EXITED_ERROR, "cannot be from one trace");
}

TEST(real_xperf_tables)
{
    json_object *system = process_named(
        etlcmp_json("--sampled", shared_path("exports/xperf_profile_detail.part.txt"), "--precise",
                    shared_path("exports/xperf_cswitch_process_thread.part.txt")),
        "System");
    assert_near(json_number(system, "weight_ms"), 3117.292, 0);
    assert_near(json_number(system, "cpu_usage_ms"), 3102.897, 0);
    assert_ends(run_etlcmp("--sampled", shared_path("exports/wpaexporter_disk_en.csv")),
                EXITED_ERROR, "no Weight column");
}

RUN_CASES(CASE(every_layout_gives_the_same_figures), CASE(two_tables_are_joined),
          CASE(what_is_ambiguous_or_wrong_is_refused), CASE(real_xperf_tables))
