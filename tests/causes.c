/* Each cause of a gap, from its scenario: the term that it is booked to, and what is said of it. */
#include "tests/support/traces.h"

static const char *trace_of(const char *name, const char *further)
{
    return simulated(name, scenario_text(name, further));
}

static json_object *gap_of(const char *path, const char *process)
{
    return json_at(process_named(etlcmp_json(path), process), "gap");
}

static void assert_says(json_object *gap, const char *verdict, const char *words)
{
    const char *text = json_text(gap, "explanation");
    size_t sentences = 1;
    for (const char *at = text; (at = strstr(at, ". ")); at++)
        sentences++;
    assert_in_range(sentences, 2, 4);
    assert_contains(text, words);
    assert_contains(text, "Trust ");
    if (verdict)
        assert_string_equal(json_text(gap, "verdict"), verdict);
}

TEST(chance)
{
    json_object *report = etlcmp_json(trace_of("chance", ""), "-p", "app", "--sort", "count");
    assert_says(json_at(report, "processes/0/gap"), "chance", "5 threads ran and ");
    assert_says(json_at(report, "processes/0/threads/4/gap"), "chance", "never sampled, the odds");
}

TEST(phase_lock_and_the_interval_that_breaks_it)
{
    const char *path = trace_of("phase-lock", "");
    json_object *missed = gap_of(path, "missed.exe");
    assert_says(missed, "phase_lock",
                "period of 10.00 ms and begins 100% of its runs at one phase, 0.25 to 0.31 ms");
    assert_says(gap_of(path, "caught.exe"), "phase_lock", "keeps catching");
    long advised = strtol(strstr(json_text(missed, "explanation"), "-SetProfInt") + 11, NULL, 10);
    path = trace_of("phase-lock", FORMAT("sampler interval=%ld", advised / 10));
    assert_says(gap_of(path, "missed.exe"), "chance", "within chance");
    assert_says(gap_of(path, "caught.exe"), "chance", "within chance");
}

TEST(a_lock_for_part_of_the_trace)
{
    const char *path = simulated("part", "machine duration=12s\nsampler interval=937\n"
                                         "interval at=8s length=1ms\n"
                                         "process\nthread cpu=0 from=500 period=10ms run=300");
    assert_says(gap_of(path, "app.exe"), "phase_lock", "phase lock: from ");
}

TEST(sleep_and_stall)
{
    json_object *idle = gap_of(trace_of("sleep", ""), "Idle");
    assert_says(idle, NULL, "low-power sleep logs no samples, so Idle has 95% of the time but 0%");
    assert_null(json_at(idle, "verdict"));
    json_object *stalled = gap_of(trace_of("stall", ""), "app.exe");
    assert_near(json_number(stalled, "terms_ms/silent"), -300, 1);
    assert_says(stalled, "chance", "stalled");
}

TEST(drivers_are_kept_apart_from_the_tracer)
{
    const char *path = trace_of("interrupts", "");
    json_object *process = process_named(etlcmp_json(path), "app.exe");
    json_object *excluded = process_named(etlcmp_json(path, "--exclude-dpc-isr"), "app.exe");
    double dpc_isr = json_number(process, "dpc_isr_ms");
    assert_near(json_number(process, "tracer_ms"), json_number(process, "samples") * 0.015, 0.5);
    assert_says(json_at(process, "gap"), "chance", "for the tracer's own sampling interrupt and");
    assert_near(json_number(excluded, "gap/terms_ms/dpc_isr"), dpc_isr, 0);
    assert_near(json_number(excluded, "cpu_usage_ms"),
                json_number(process, "cpu_usage_ms") - dpc_isr, 1e-6);
}

TEST(lost_switches_and_edges)
{
    assert_says(gap_of(trace_of("lost", ""), "app.exe"), "chance", "Trust Weight");
    assert_ends(run_etlcmp(trace_of("lost", ""), "--strict"), EXITED_UNFIT, "lost 120 events");
    assert_says(gap_of(trace_of("edges", ""), "app.exe"), "chance", "--from 1.0");
    assert_ends(run_etlcmp(trace_of("edges", ""), "--strict"), EXITED_DONE, "both cover --from");
}

TEST(a_changed_interval)
{
    const char *path = trace_of("interval", "");
    assert_says(gap_of(path, "app.exe"), "chance", "Count mixes sampling intervals");
    assert_ends(run_etlcmp(path), EXITED_DONE, "from 1 ms to 0.125 ms at 1.000 s");
}

TEST(samples_of_one_process_only)
{
    const char *path = trace_of("filtered", "");
    assert_says(gap_of(path, "other.exe"), NULL, "keep only other processes' samples");
    assert_ends(run_etlcmp(path), EXITED_DONE, "samples of only 1 process");
}

TEST(contradiction)
{
    assert_ends(run_etlcmp(trace_of("contradiction", ""), "--strict"), EXITED_UNFIT, "CONTRADICT");
    assert_ends(run_etlcmp(trace_of("contradiction", "file switches=compact")), EXITED_DONE,
                "compact switches may have been misread");
    assert_says(
        json_at(etlcmp_json(trace_of("contradiction", ""), "--thread", "100"), "processes/0/gap"),
        NULL, "Trust neither");
}

TEST(unexplained)
{
    assert_says(gap_of(trace_of("unexplained", ""), "app.exe"), "unexplained", "shows no cause");
}

TEST(a_pause_of_the_sampler)
{
    const char *pause = "stall cpu=0 at=2s length=1s\nstall cpu=1 at=2s length=1s";
    assert_ends(run_etlcmp(trace_of("phase-lock", pause)), EXITED_DONE,
                "no CPU was sampled from 1.999 s to 3.000 s");
}

TEST(the_main_cause_and_the_measure_to_trust_are_fields)
{
    static const char *const rows[][4] = {
        {"chance", "app.exe", "chance", "cpu_usage"},
        {"phase-lock", "missed.exe", "phase_lock", "cpu_usage"},
        {"stall", "app.exe", "silent", "cpu_usage"},
        {"lost", "app.exe", "lost", "weight"},
        {"edges", "app.exe", "edges", "weight"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *path = trace_of(rows[i][0], "");
        json_object *gap = gap_of(path, rows[i][1]);
        assert_string_equal(json_text(gap, "cause"), rows[i][2]);
        assert_string_equal(json_text(gap, "trust"), rows[i][3]);
        assert_contains(run_etlcmp(path).out, FORMAT("%%  %s\n", rows[i][2]));
    }
}

TEST(a_period_is_not_measured_across_a_break)
{
    const char *path = simulated("t", "machine cpus=1 duration=2s\nloss at=500ms length=300ms\n"
                                      "process\nthread run=15300us period=20ms");
    assert_contains(json_text(gap_of(path, "app.exe"), "explanation"), "period of 20.00 ms");
}

TEST(neither_measure_is_trusted_if_each_misses_much)
{
    json_object *gap = gap_of(trace_of("stall", "thread cpu=1 from=1750ms run=1s"), "app.exe");
    assert_string_equal(json_text(gap, "cause"), "silent");
    assert_says(gap, NULL, "Trust neither");
}

RUN_CASES(CASE(chance), CASE(phase_lock_and_the_interval_that_breaks_it),
          CASE(a_lock_for_part_of_the_trace), CASE(sleep_and_stall),
          CASE(drivers_are_kept_apart_from_the_tracer), CASE(lost_switches_and_edges),
          CASE(a_changed_interval), CASE(samples_of_one_process_only), CASE(contradiction),
          CASE(unexplained), CASE(a_pause_of_the_sampler),
          CASE(the_main_cause_and_the_measure_to_trust_are_fields),
          CASE(a_period_is_not_measured_across_a_break),
          CASE(neither_measure_is_trusted_if_each_misses_much))
