/* The output answers the question that its own figures raise, or says where the answer is. */
#include "tests/support/traces.h"

static const char *trace_of(const char *scenario)
{
    return simulated(FORMAT("%s.etl", scenario), scenario_text(scenario, ""));
}

TEST(a_diagnostic_ends_with_its_code)
{
    assert_ends(run_etlcmp(trace_of("lost")), EXITED_DONE, " [lost_events]\n");
    assert_ends(run_etlcmp("latency", trace_of("chance")), EXITED_DONE, " [no_ready_thread]\n");
}

TEST(a_critical_path_leads_to_whoever_held_the_cpu)
{
    const char *trace = trace_of("hang");
    const char *text = output_of(run_etlcmp("critical-path", trace, "-p", "editor"));
    assert_contains(text, " --thread 4204 --from 1.4s --to 1.441s\n");
    const char *line = replaced(strstr(text, "    etlcmp "), "    etlcmp ", "\"$0\" ");
    assert_contains(output_of(run_shell(line, "")), "Worker (4204)  scanner.exe Scan (4304)");
    assert_string_equal(
        json_text(etlcmp_json("latency", trace, "--thread", "4204"), "worst_delays/0/held_by"),
        "Scan (4304)");
    assert_lacks(output_of(run_etlcmp("critical-path", trace, "-p", "editor", "--from", "1.45s",
                                      "--to", "1.582s")),
                 "etlcmp latency");
}

TEST(a_batch_says_what_it_reused)
{
    const char *first = trace_of("chance");
    const char *second = trace_of("stall");
    const char *folder = scratch_path("saved");
    assert_lacks(run_etlcmp("batch", first, "--out-dir", folder).err, "reused");
    assert_ends(run_etlcmp("batch", first, second, "--out-dir", folder), EXITED_DONE,
                FORMAT("reused the saved summary of 1 trace, and read 1: %s\n", second));
    assert_ends(run_etlcmp("batch", first, second, "--out-dir", folder), EXITED_DONE,
                "reused the saved summaries of 2 traces, and read none\n");
    assert_lacks(run_etlcmp("batch", folder).err, "reused");
}

TEST(a_batch_has_the_same_words_in_its_table_as_in_its_counts)
{
    const char *trace = trace_of("stall");
    const char *text = run_etlcmp("batch", trace, "absent.etl", "--budget", "1ms").out;
    assert_contains(text, "1 over budget, 0 unfit, 1 unreadable");
    assert_contains(strstr(text, "Result"), " over budget ");
    assert_contains(text, "absent.etl: unreadable");
    assert_lacks(text, " ok ");
    assert_lacks(text, " error");
    json_object *batch = json_parse(
        run_etlcmp("batch", trace, "absent.etl", "--budget", "1ms", "--format", "json").out);
    assert_string_equal(json_text(batch, "results/0/status"), "ok");
    assert_string_equal(json_text(batch, "results/0/gate"), "exceeded");
    assert_string_equal(json_text(batch, "results/1/status"), "error");
}

TEST(a_gate_says_which_measure_its_range_is_complete_for)
{
    const char *before =
        simulated("before.etl", scenario_text("chance", "thread period=10ms run=5ms"));
    const char *after =
        simulated("after.etl",
                  scenario_text("chance", "thread period=10ms run=6ms\nfile switches_from=350ms"));
    assert_ends(run_etlcmp("diff", before, after, "-p", "app", "--fail-over", "5%"), EXITED_UNFIT,
                "the part in which CPU Usage is complete, give --from");
}

TEST(a_trend_says_that_its_functions_are_in_another_measure)
{
    for (int day = 1; day <= 12; day++)
        simulated(FORMAT("night%02d.etl", day),
                  FORMAT("machine day=%d seed=%d\nprocess name=app.exe\nthread period=10100 "
                         "run=%dms spread=10 stacks=App!Work",
                         day, day, day > 6 ? 6 : 3));
    assert_contains(output_of(run_etlcmp("trend", scratch_path("night*.etl"))),
                    "need not add up to the change in CPU Usage");
    assert_lacks(output_of(run_etlcmp("trend", scratch_path("night1?.etl"))), "need not add up");
}

TEST(the_advice_to_merge_is_a_sentence_of_its_own)
{
    assert_contains(output_of(run_etlcmp("stacks", trace_of("build"))),
                    ". Run \"xperf -merge TRACE MERGED.etl\" on the machine that recorded it.");
}

TEST(a_contradiction_accounts_for_its_samples_and_its_advice)
{
    json_object *process = process_named(etlcmp_json(trace_of("contradiction")), "app.exe");
    const char *text = json_text(process, "gap/explanation");
    int samples = (int)json_number(process, "samples");
    assert_contains(
        text, FORMAT("never show running have %d,%03d samples", samples / 1000, samples % 1000));
    assert_contains(text, "Trust neither figure, since the samples and the switches contradict");
}

TEST(chance_is_not_mentioned_where_it_has_no_room)
{
    assert_lacks(output_of(run_etlcmp(trace_of("stall"))), "within chance");
    assert_contains(output_of(run_etlcmp(trace_of("chance"))), "within chance");
}

TEST(the_rows_of_cpus_say_why_they_have_no_cause)
{
    assert_contains(output_of(run_etlcmp(trace_of("phase-lock"), "--by", "cpu")),
                    "--by thread judges that");
}

RUN_CASES(CASE(a_diagnostic_ends_with_its_code),
          CASE(a_critical_path_leads_to_whoever_held_the_cpu), CASE(a_batch_says_what_it_reused),
          CASE(a_batch_has_the_same_words_in_its_table_as_in_its_counts),
          CASE(a_gate_says_which_measure_its_range_is_complete_for),
          CASE(a_trend_says_that_its_functions_are_in_another_measure),
          CASE(the_advice_to_merge_is_a_sentence_of_its_own),
          CASE(a_contradiction_accounts_for_its_samples_and_its_advice),
          CASE(chance_is_not_mentioned_where_it_has_no_room),
          CASE(the_rows_of_cpus_say_why_they_have_no_cause))
