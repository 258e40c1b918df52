/* The small inputs in ../shared/cases, which another simulator wrote, against their stated results.
 */
#include "tests/support/runs.h"

static const char *trace_of(const char *name)
{
    return shared_path(FORMAT("cases/%s.etl.gz", name));
}

static double figure_of(const char *name, const char *process, const char *key)
{
    return json_number(process_named(etlcmp_json(trace_of(name)), process), key);
}

TEST(gates)
{
    assert_near(figure_of("no-threads-base", "app.exe", "cpu_usage_ms"), 500, 5);
    assert_near(figure_of("no-threads-new", "app.exe", "cpu_usage_ms"), 1500, 5);
    assert_gate(trace_of("no-threads-base"), trace_of("no-threads-new"), EXITED_GATE_FAILED);
    assert_gate(trace_of("base-samples-only"), trace_of("vm-half-rate-samples-only"), EXITED_UNFIT);
    assert_gate(trace_of("vs-late-end"), trace_of("vs-late-end"), EXITED_DONE);
}

TEST(identities)
{
    assert_near(figure_of("tid-reuse-no-end-record", "shell.exe", "cpu_usage_ms"), 48, 0.005);
    assert_near(figure_of("tid-reuse-no-end-record", "editor.exe", "cpu_usage_ms"), 749.7, 0.005);
    assert_near(figure_of("header-fewer-cpus", "app.exe", "samples"), 1503, 0);
    assert_near(figure_of("header-fewer-cpus", "app.exe", "cpu_usage_ms"), 1499.4, 0.005);
    assert_true(figure_of("name-cut", "AVeryLongProgramName.exe", "samples") > 0);
    assert_string_equal(json_text(etlcmp_json("info", trace_of("utf16-mark")), "marks/0/text"),
                        "\xD0\x9F\xD1\x83\xD1\x81");
}

TEST(the_sampler)
{
    assert_near(figure_of("rate-10ms-unstated", "app.exe", "weight_ms"), 980, 5);
    assert_ends(run_etlcmp(trace_of("sampler-dead")), EXITED_DONE, "on, but never fired");
    assert_contains(run_etlcmp(trace_of("pmc-only")).err, "1999 samples are driven by a hardware");
    struct outcome quiet = run_etlcmp(trace_of("vs-one-quiet-process"));
    assert_ends(quiet, EXITED_DONE, "kept only that one's samples");
    assert_lacks(quiet.err, "paused");
}

TEST(compact_switches_with_40_wait_reasons)
{
    json_object *latency = etlcmp_json("latency", trace_of("compact-40-reasons"), "-p", "app");
    assert_near(json_sum(latency, "threads", "ready_ms"), 300, 0.005);
    assert_near(json_number(latency, "worst_delays/0/delay_ms"), 1, 0.0005);
}

RUN_CASES(CASE(gates), CASE(identities), CASE(the_sampler),
          CASE(compact_switches_with_40_wait_reasons))
