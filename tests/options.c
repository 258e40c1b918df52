/* An option works in each command where it makes sense, and the others say what works. */
#include "tests/support/traces.h"

TEST(a_refused_option_names_the_commands_that_take_it)
{
    assert_ends(run_etlcmp("info", "a", "--explain"), EXITED_ERROR,
                "--explain does not apply to \"info\", but to report\n");
    assert_ends(run_etlcmp("a", "--allow-loss", "1%"), EXITED_ERROR,
                "but to diff, batch and trend\n");
    assert_ends(run_etlcmp("batch", "a", "--fail-over", "5%"), EXITED_ERROR,
                "but to diff and trend; its gate is --budget\n");
    assert_ends(run_etlcmp("diff", "a", "b", "--with", "c"), EXITED_ERROR, "in one zip\n");
}

TEST(a_refused_choice_names_the_commands_that_have_it)
{
    assert_ends(run_etlcmp("stacks", "a", "--format", "Folded"), EXITED_ERROR,
                "\"Folded\" is not one of text|json|csv|markdown; it is for export\n");
    assert_ends(run_etlcmp("batch", "a", "--by", "program"), EXITED_ERROR,
                "module|function; it is for report and stacks\n");
    assert_ends(run_etlcmp("a", "--format", "yaml"), EXITED_ERROR, "markdown|html\n");
    assert_ends(run_etlcmp("a", "--json"), EXITED_ERROR, "did you mean --format json?");
    assert_ends(run_etlcmp("export", "a", "--pprof"), EXITED_ERROR, "did you mean --format pprof?");
    assert_ends(run_etlcmp("export", "a", "--show-command-lines"), EXITED_ERROR,
                "goes with --format xperf-csv or sqlite");
}

TEST(wrong_operands_lead_to_the_right_command)
{
    assert_ends(run_etlcmp("stacks"), EXITED_ERROR, "see etlcmp stacks --help");
    assert_ends(run_etlcmp("a", "b"), EXITED_ERROR, "diff compares traces");
    assert_ends(run_etlcmp(scratch_path("")), EXITED_ERROR, "batch, diff and trend take folders");
}

TEST(a_file_name_that_suggests_another_format_gets_a_note)
{
    const char *trace = simulated("small.etl", "process\nthread run=2ms wait=2ms");
    assert_ends(run_etlcmp("export", trace, "-o", scratch_path("a.db")), EXITED_DONE,
                "will be folded; give --format sqlite ");
    assert_ends(run_etlcmp("export", trace, "-o", scratch_path("a.json")), EXITED_DONE,
                "will be folded; give --format perfetto ");
    assert_ends(run_etlcmp(trace, "-o", scratch_path("a.MD")), EXITED_DONE,
                "will be text; give --format markdown ");
    assert_ends(run_etlcmp("batch", trace, "-o", scratch_path("a.xml")), EXITED_DONE,
                "give --format junit ");
    assert_lacks(run_etlcmp(trace, "-o", scratch_path("a.xml")).err, "--format");
    assert_lacks(run_etlcmp(trace, "--format", "csv", "-o", scratch_path("a.md")).err, "--format");
}

/* One thread, which runs for this many ms of every 10. */
static const char *trace_at(const char *name, int work, const char *further)
{
    return simulated(name, FORMAT("%s\nprocess name=app.exe\nthread from=1ms period=10ms run=%dms",
                                  further, work));
}

static const char *files_in(json_object *batch)
{
    char *names = text_copy("");
    for (size_t i = 0; i < json_length(batch, "results"); i++)
        text_append(&names, "%s ", text_base_name(json_text(batch, FORMAT("results/%zu/file", i))));
    return keep(names);
}

TEST(a_batch_is_sorted_and_cut)
{
    const char *a = trace_at("r10", 2, "machine day=2 duration=2s");
    const char *b = trace_at("r9", 6, "machine day=3");
    const char *c = trace_at("r2", 8, "machine day=1 duration=1500ms\nfile switches=none");
    static const char *const orders[][2] = {{"input", "r10 r9 r2 "},  {"cpu-usage", "r9 r10 r2 "},
                                            {"weight", "r2 r9 r10 "}, {"length", "r10 r2 r9 "},
                                            {"start", "r2 r10 r9 "},  {"name", "r2 r9 r10 "}};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        assert_string_equal(files_in(etlcmp_json("batch", a, b, c, "--sort", orders[i][0])),
                            orders[i][1]);
    json_object *cut = etlcmp_json("batch", a, b, c, "--sort", "cpu-usage", "--top", "1");
    assert_string_equal(files_in(cut), "r9 ");
    assert_int_equal(json_number(cut, "results_left_out"), 2);
    assert_contains(output_of(run_etlcmp("batch", a, b, c, "--top", "1")), "Left out: 2 traces");
}

TEST(top_hides_nothing_from_a_batch_gate)
{
    const char *low = trace_at("low", 2, "");
    const char *other = trace_at("other", 3, "");
    const char *high = trace_at("high", 6, "");
    struct outcome run = run_etlcmp("batch", low, other, high, "--top", "1", "--budget", "500ms",
                                    "--format", "json");
    assert_ends(run, EXITED_GATE_FAILED, "3 traces: 2 passed, 1 over budget");
    assert_string_equal(files_in(json_parse(run.out)), "low high ");
    assert_contains(run_etlcmp("batch", low, other, high, "--top", "1", "--budget", "500ms",
                               "--format", "junit")
                        .out,
                    "tests=\"3\"");
}

TEST(latency_sorts_its_threads_by_each_figure)
{
    static const char *const keys[][2] = {
        {"worst", "ready_delay/worst_ms"}, {"median", "ready_delay/median_ms"},
        {"p99", "ready_delay/p99_ms"},     {"ready", "ready_ms"},
        {"waiting", "waiting_ms"},         {"running", "running_ms"}};
    const char *trace =
        simulated("crowded.etl", "machine cpus=1\nfile ready=yes\nprocess name=app.exe\n"
                                 "thread from=1ms period=10ms run=3ms priority=12\nthread from=2ms "
                                 "period=200ms run=1ms priority=10\n"
                                 "thread from=1ms period=7ms run=2ms priority=8\nthread from=5ms "
                                 "period=13ms run=1ms priority=6");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_object *latency = etlcmp_json("latency", trace, "--sort", keys[i][0]);
        assert_int_equal(json_length(latency, "threads"), 4);
        for (size_t row = 1; row < 4; row++)
            assert_true(json_number(json_item(latency, "threads", row - 1), keys[i][1]) >=
                        json_number(json_item(latency, "threads", row), keys[i][1]));
    }
    assert_contains(output_of(run_etlcmp("latency", trace, "--sort", "ready")),
                    "Threads, by their ready time");
    assert_ends(run_etlcmp("latency", trace_at("plain", 2, ""), "--sort", "ready"), EXITED_UNFIT,
                "add DISPATCHER");
}

TEST(command_lines_are_shown_with_threads_only_when_asked_for)
{
    static const char *const commands[] = {"latency", "critical-path"};
    const char *trace =
        simulated("lines.etl", "file ready=yes\nprocess name=cl.exe command='cl secret.c'\nthread "
                               "name=Main run=2ms wait=2ms\nthread run=1ms wait=2ms");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *text =
            output_of(run_etlcmp(commands[i], trace, "-p", "cl", "--show-command-lines"));
        assert_contains(text, "\n  cl secret.c\n");
        assert_lacks(strstr(text, "secret") + 1, "secret");
        assert_string_equal(
            json_text(etlcmp_json(commands[i], trace, "-p", "cl", "--show-command-lines"),
                      "threads/0/command_line"),
            "cl secret.c");
        assert_lacks(output_of(run_etlcmp(commands[i], trace, "--command-line", "cl *")), "secret");
        assert_lacks(
            output_of(run_etlcmp(commands[i], trace, "--command-line", "cl *", "--format", "json")),
            "secret");
    }
    assert_ends(
        run_etlcmp("critical-path", trace, "-p", "cl", "--show-command-lines", "--format", "csv"),
        EXITED_DONE, "CSV has no place for command lines");
}

TEST(each_command_says_that_dpc_and_isr_time_is_left_out)
{
    const char *trace = simulated("dpcs.etl", scenario_text("interrupts", ""));
    static const char *const commands[] = {"",         "--by function", "tree",  "stacks",
                                           "timeline", "diff \"$1\"",   "batch", "trend"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *line = FORMAT("\"$0\" %s \"$1\"", commands[i]);
        assert_lacks(output_of(run_shell(line, trace)), "leaves out DPC");
        assert_contains(output_of(run_shell(FORMAT("%s --exclude-dpc-isr", line), trace)),
                        "CPU Usage leaves out DPC and ISR time");
    }
}

TEST(timeline_gives_the_command_that_explains_its_largest_gap)
{
    const char *trace =
        simulated("locked.etl", "machine duration=3s\nprocess name=app.exe\n"
                                "thread cpu=0 from=200 to=400ms period=2ms run=500\nthread cpu=0 "
                                "from=2000200 period=2ms run=500");
    const char *text = output_of(run_etlcmp("timeline", trace, "-p", "app", "--bucket", "200ms"));
    assert_contains(text, "part by more than chance: 2\n");
    assert_contains(text, " --process app --from 2s --to 3s\n");
    char *rest = keep(text_copy(strstr(text, "    etlcmp ")));
    const char *line = replaced(text_cut(&rest, '\n'), "    etlcmp ", "\"$0\" ");
    assert_contains(output_of(run_shell(line, "")), "phase_lock");
}

TEST(top_reaches_the_functions_in_a_diff)
{
    const char *scenario = "process name=app.exe\nthread from=1ms period=10100 run=%dms "
                           "stacks=M!a:9,M!b:8,M!c:7,M!d:6,M!e:5,M!f:4,M!least:1";
    const char *base = simulated("base.etl", replaced(scenario, "%d", "2"));
    const char *new = simulated("new.etl", replaced(scenario, "%d", "8"));
    const char *usual = output_of(run_etlcmp("diff", base, new));
    assert_contains(usual, "How bursty the total is\n% of time");
    assert_lacks(usual, "M!least");
    assert_contains(usual, "2 smaller rows; --top 0 shows all");
    const char *all = output_of(run_etlcmp("diff", base, new, "--top", "0"));
    assert_contains(all, "M!least");
    assert_lacks(all, "Left out");
}

TEST(the_timing_commands_and_events_write_pages)
{
    static const char *const commands[] = {"latency", "critical-path -p '<b>'", "events"};
    const char *trace =
        simulated("marked.etl", "file ready=yes\nprocess name=<b>.exe\nthread run=2ms wait=2ms\n"
                                "event provider=<b> name=A\nevent provider=<b> name=B");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *page =
            output_of(run_shell(FORMAT("\"$0\" %s \"$1\" --format html", commands[i]), trace));
        assert_contains(page, ">&#60;b&#62;");
        assert_lacks(page, "<td><b>");
        assert_lacks(page, "<tr><td></td>");
    }
}

TEST(latency_and_the_exports_word_their_note_on_waits_alike)
{
    const char *trace = simulated("waits.etl", "process\nthread run=2ms wait=2ms");
    const char *note = json_text(
        json_find(etlcmp_json("latency", trace), "warnings", "code", "no_ready_thread"), "message");
    assert_ends(run_etlcmp("export", trace, "--format", "perfetto"), EXITED_DONE, note);
    assert_ends(run_etlcmp("export", trace, "--format", "sqlite"), EXITED_DONE, note);
}

TEST(a_page_keeps_the_causes_of_a_glitch_in_one_row)
{
    const char *trace = simulated(
        "glitch.etl",
        "machine cpus=1\nfile ready=yes\nprocess name=app.exe\nthread from=1ms period=10ms "
        "run=1ms\n"
        "process name=first.exe\nthread name=Scanner priority=20 from=500500 period=10s run=3ms\n"
        "process name=second.exe\nthread name=Indexer priority=15 from=500600 period=10s run=2ms");
    const char *both = "priority 20; second.exe Indexer";
    assert_lacks(output_of(run_etlcmp("latency", trace)), both);
    assert_contains(output_of(run_etlcmp("latency", trace, "--format", "html")), both);
}

static const char *names_in(json_object *tree)
{
    char *names = text_copy("");
    for (size_t i = 0; i < json_length(tree, "processes"); i++)
        text_append(&names, "%s ", json_text(json_item(tree, "processes", i), "name"));
    return keep(names);
}

/* The sampler misses c, and b is the parent of x and y. */
static const char *family_trace(const char *name, const char *further)
{
    return simulated(
        name,
        FORMAT("machine cpus=4\n%s\nprocess name=top pid=4000\n"
               "process name=c pid=200 parent=4000 from=30ms\nthread cpu=0 from=200 period=1ms "
               "run=700\n"
               "process name=b pid=100 parent=4000 from=20ms\n"
               "process name=y pid=600 parent=100 from=40ms\nthread cpu=1 period=10100 run=2ms\n"
               "process name=x pid=500 parent=100 from=50ms\nthread cpu=2 period=10100 run=1ms\n"
               "process name=a pid=300 parent=4000 from=25ms\nthread cpu=3 period=10100 run=5ms",
               further));
}

TEST(a_tree_sorts_the_children_of_each_process)
{
    static const char *const orders[][2] = {
        {"cpu-usage", "top c a b y x "}, {"weight", "top a b y x c "},
        {"processes", "top b x y c a "}, {"start", "top b y x a c "},
        {"name", "top a b x y c "},      {"pid", "top b x y c a "}};
    const char *trace = family_trace("family.etl", "");
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        assert_string_equal(
            names_in(etlcmp_json("tree", trace, "-p", "top", "--sort", orders[i][0])),
            orders[i][1]);
    assert_string_equal(names_in(etlcmp_json("tree", trace, "-p", "top")), orders[0][1]);
    json_object *report = etlcmp_json(trace);
    json_object *tree = etlcmp_json("tree", trace, "--sort", "weight");
    assert_near(json_number(json_find(tree, "processes", "name", "b"), "subtree_weight_ms"),
                json_number(process_named(report, "x"), "weight_ms") +
                    json_number(process_named(report, "y"), "weight_ms"),
                1e-5);
    assert_lacks(output_of(run_etlcmp("tree", trace, "--sort", "weight")), "CPU Usage");
    assert_ends(run_etlcmp("tree", family_trace("sampled.etl", "file switches=none"), "--sort",
                           "cpu-usage"),
                EXITED_UNFIT, "has no CPU Usage");
}

TEST(top_keeps_the_largest_subtrees_in_any_order)
{
    const char *trace = family_trace("family.etl", "");
    assert_string_equal(
        names_in(etlcmp_json("tree", trace, "-p", "top", "--sort", "start", "--top", "3")),
        "top a c ");
    assert_string_equal(
        names_in(etlcmp_json("tree", trace, "-p", "top", "--sort", "weight", "--top", "3")),
        "top a b ");
    const char *text =
        output_of(run_etlcmp("tree", trace, "-p", "top", "--sort", "start", "--top", "3"));
    assert_contains(strstr(text, "\n  c (200)"), "\n  3 more");
}

TEST(stacks_shows_command_lines_only_when_asked_for)
{
    const char *trace = simulated(
        "lines.etl", "process name=cl.exe command='cl secret.c'\nthread run=2ms wait=2ms\n"
                     "process name=cl.exe command='cl other.c'\nthread run=1ms wait=9ms");
    const char *merged =
        output_of(run_etlcmp("stacks", trace, "--by", "program", "--show-command-lines"));
    assert_contains(merged, "\n  cl secret.c\n");
    assert_contains(merged, "\n  cl other.c\n");
    assert_lacks(output_of(run_etlcmp("stacks", trace, "--top", "1", "--show-command-lines")),
                 "other.c");
    assert_string_equal(
        json_text(etlcmp_json("stacks", trace, "--show-command-lines"), "tree/0/command_line"),
        "cl secret.c");
    assert_contains(
        output_of(run_etlcmp("stacks", trace, "--show-command-lines", "--format", "csv")),
        ",cl secret.c");
    assert_lacks(output_of(run_etlcmp("stacks", trace, "--command-line", "cl *")), "secret");
    assert_lacks(
        output_of(run_etlcmp("stacks", trace, "--command-line", "cl *", "--format", "json")),
        "secret");
    assert_ends(run_etlcmp("stacks", trace, "--function", "f", "--show-command-lines"),
                EXITED_ERROR, "lists no processes");
}

TEST(a_missing_name_leads_to_the_report)
{
    const char *trace = trace_at("plain", 2, "");
    assert_ends(run_etlcmp("stacks", trace, "--function", "qqqq"), EXITED_UNFIT,
                "etlcmp TRACE --by function lists them");
    assert_ends(run_etlcmp("latency", trace, "--thread", "qqqq"), EXITED_UNFIT,
                "etlcmp TRACE --by thread lists them");
}

RUN_CASES(CASE(a_refused_option_names_the_commands_that_take_it),
          CASE(a_refused_choice_names_the_commands_that_have_it),
          CASE(wrong_operands_lead_to_the_right_command),
          CASE(a_file_name_that_suggests_another_format_gets_a_note),
          CASE(a_batch_is_sorted_and_cut), CASE(top_hides_nothing_from_a_batch_gate),
          CASE(latency_sorts_its_threads_by_each_figure),
          CASE(command_lines_are_shown_with_threads_only_when_asked_for),
          CASE(each_command_says_that_dpc_and_isr_time_is_left_out),
          CASE(timeline_gives_the_command_that_explains_its_largest_gap),
          CASE(top_reaches_the_functions_in_a_diff),
          CASE(the_timing_commands_and_events_write_pages),
          CASE(latency_and_the_exports_word_their_note_on_waits_alike),
          CASE(a_page_keeps_the_causes_of_a_glitch_in_one_row),
          CASE(a_tree_sorts_the_children_of_each_process),
          CASE(top_keeps_the_largest_subtrees_in_any_order),
          CASE(stacks_shows_command_lines_only_when_asked_for),
          CASE(a_missing_name_leads_to_the_report))
