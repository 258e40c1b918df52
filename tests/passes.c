/* The ways of sparing work in a pass must all give what the plain way gives. */
#include "analysis/timing/latency.h"
#include "analysis/timing/timeline.h"
#include "etl/binary/kernel.h"
#include "tests/support/traces.h"

#include <inttypes.h>

static void assert_same_for_any_jobs(const char *path, const char *const *lines, size_t count)
{
    const char *script = "\"$0\" $2 \"$1\" --jobs $3 -o \"$1.out\" && cksum < \"$1.out\"";
    for (size_t i = 0; i < count; i++) {
        const char *expected = output_of(run_shell(script, path, lines[i], "1"));
        for (int jobs = 2; jobs <= 32; jobs *= 4)
            assert_string_equal(run_shell(script, path, lines[i], FORMAT("%d", jobs)).out,
                                expected);
    }
}

TEST(any_number_of_jobs_gives_the_same_bytes)
{
    assert_same_for_any_jobs(
        simulated("t", scenario_text("demo", "file codec=xpress buffer_kb=4 stacks=keys")),
        LIST_OF(char *const, "--by function --format json", "export --format pprof",
                "export --format perfetto", "export --format sqlite", "info --format json",
                "latency --format json", "critical-path --thread Mixer --format json"));
}

/* The deep stacks fill the blocks that are read ahead long before their events do. */
TEST(reading_ahead_gives_the_same_bytes)
{
    assert_same_for_any_jobs(
        simulated("t", scenario_text("demo",
                                     "process\nthread run=2ms wait=5ms stacks=App!main walk=190")),
        LIST_OF(char *const, "latency --format json", "--format html", "export --format folded"));
}

TEST(any_number_of_jobs_gives_the_same_bytes_on_a_real_capture)
{
    assert_same_for_any_jobs(
        unzipped(shared_path("traces/win7-powerpoint.zip"), "*.etl"),
        LIST_OF(char *const, "info --format json", "latency --format json", "--format html"));
}

/* A first pass with every process selected. */
struct passes {
    struct trace *trace;
    struct recording *recording;
    struct selection selection;
    struct summary *summary;
};

static void open_passes(struct passes *passes, const char *path, unsigned logged)
{
    struct error error;
    struct trace_options options = {.jobs = 2};
    struct recording_request request = {{WHOLE_TRACE}, .keeps_code = true, .logged = logged};
    passes->trace = trace_open_in(trace_unpack(path, &options, &error), &options, &error);
    passes->recording = recording_open(passes->trace, &request, &error);
    assert_non_null(passes->recording);
    assert_true(selection_resolve(&passes->selection, recording_machine(passes->recording),
                                  &SELECT_ALL, &NO_DIAGNOSTICS, &error));
    passes->summary = summary_create(recording_usage(passes->recording), &passes->selection);
}

static bool replay(struct passes *passes, const struct consumer *consumer, struct error *error)
{
    struct diagnostics diagnostics = NO_DIAGNOSTICS;
    bool is_read = recording_replay(passes->recording, consumer, 1, &diagnostics, error);
    diagnostics_free(&diagnostics);
    return is_read;
}

static void close_passes(struct passes *passes)
{
    summary_free(passes->summary);
    selection_free(&passes->selection);
    recording_free(passes->recording);
    trace_close(passes->trace);
}

/* With a log, the file is emptied after the first pass, which shows that it is not read again. */
static const char *timeline_text(struct bytes trace, unsigned logged)
{
    struct passes passes;
    struct error error;
    char *text = NULL;
    open_passes(&passes, write_file("copy", trace.data, trace.size), logged);
    if (logged)
        write_text("copy", "");
    struct timeline *timeline = timeline_create(passes.summary, 7 * MILLISECOND);
    assert_true(replay(&passes, &timeline->consumer, &error));
    for (const struct bucket *at = timeline->buckets; at < timeline->buckets + timeline->count;
         at++)
        text_append(&text, "%" PRIu64 " %" PRId64 " %" PRId64 " %d\n", at->samples, at->weight,
                    at->cpu_usage, at->diverges);
    timeline_free(timeline);
    close_passes(&passes);
    return keep(text);
}

static void assert_log_serves(const char *path)
{
    struct bytes trace = read_file(path);
    assert_string_equal(timeline_text(trace, LOGS_SAMPLES | LOGS_RUNS), timeline_text(trace, 0));
}

/* It has too many samples and runs for memory, so the log goes on in its files. */
static const char *long_trace(void)
{
    return simulated("t", "machine cpus=16 duration=6s\nfile ready=yes\nprocess\n"
                          "thread copies=40 run=1ms wait=1ms spread=50");
}

TEST(the_log_of_the_first_pass_stands_in_for_the_trace)
{
    for (uint64_t seed = 1; seed <= 8; seed++)
        assert_log_serves(
            simulated("t", FORMAT("%sloss at=150ms length=30ms", random_scenario(seed))));
    assert_log_serves(long_trace());
}

TEST(the_log_stands_in_for_a_real_capture)
{
    assert_log_serves(unzipped(shared_path("traces/win7-powerpoint.zip"), "*.etl"));
}

TEST(without_a_temporary_folder_the_trace_is_read_again)
{
    if (is_under_wine())
        skip(); /* Wine itself needs the folder */
    const char *path = long_trace();
    const char *script = "TMPDIR=$3 \"$0\" $2 \"$1\" --format json";
    for (int i = 0; i < 2; i++) {
        const char *command = i ? "info" : "timeline";
        assert_string_equal(output_of(run_shell(script, path, command, scratch_path("absent"))),
                            output_of(run_shell(script, path, command, scratch_path(""))));
    }
}

static const char *latency_text(struct passes *passes, bool needs_time_order)
{
    struct error error;
    char *text = NULL;
    struct latency *latency =
        latency_create(&passes->summary->scope, (struct latency_limits){200, 5});
    latency->consumer.needs_time_order = needs_time_order;
    assert_true(replay(passes, &latency->consumer, &error));
    assert_true(array_count(&latency->worst_delays) > 0);
    ARRAY_EACH (const struct delay, delay, &latency->worst_delays)
        text_append(&text, "%" PRId64 " %" PRId64 " %" PRId64 "\n", delay->span.start,
                    delay->threads.time, delay->interrupts.time);
    ARRAY_EACH (const struct stretch, stretch, &latency->drivers.worst)
        text_append(&text, "%" PRId64 " %" PRId64 "\n", stretch->span.start, stretch->drivers.time);
    EACH_THREAD (thread, latency->scope.machine) {
        ARRAY_EACH (const struct period, period,
                    &latency->threads[thread->life.index].periods.worst)
            text_append(&text, "%" PRId64 " %" PRId64 "\n", period->late, period->wake_up.held);
    }
    latency_free(latency);
    return keep(text);
}

TEST(interrupts_that_come_late_change_no_latency)
{
    for (uint64_t seed = 0; seed <= 8; seed++) {
        struct passes passes;
        open_passes(&passes, seed ? simulated("t", random_scenario(seed)) : demo_trace(), 0);
        assert_string_equal(latency_text(&passes, false), latency_text(&passes, true));
        close_passes(&passes);
    }
}

/* 40 samples, each in an ISR of one routine or, for the last, of `last`; and then `more`. */
static double sampling_isrs_in(const char *last, const char *more)
{
    char *dump = text_copy("SampledProfile, TimeStamp, ThreadID, PrgrmCtr, CPU\n"
                           "Interrupt, TimeStamp, ElapsedTime, CPU, Vector, ServiceAddr\n");
    for (int i = 1; i <= 40; i++)
        text_append(&dump, "SampledProfile, %d, 0, 0x10, 0\nInterrupt, %d, 9, 0, 0xfd, %s\n",
                    i * 1000, i * 1000 + 4, i == 40 ? last : "0xa0");
    text_append(&dump, "%s", more);
    json_object *latency = etlcmp_json("latency", write_text("dump.txt", keep(dump)));
    assert_true(json_object_get_boolean(json_at(latency, "drivers/0/is_tracer")));
    return json_number(latency, "drivers/0/isrs/count");
}

/* Only in the first case is the routine enough to go by. */
TEST(the_sampling_isr_is_the_one_around_a_sample_whatever_its_routine)
{
    assert_near(sampling_isrs_in("0xa0", "Interrupt, 40500, 9, 0, 0x51, 0xb0\n"), 40, 0);
    assert_near(sampling_isrs_in("0xa0", "Interrupt, 40500, 9, 0, 0xfd, 0xa0\n"), 40, 0);
    assert_near(sampling_isrs_in("0xb0", ""), 40, 0);
}

struct tracer_time {
    const struct machine *machine;
    int64_t time;
};

static void add_tracer_time(void *context, const struct interrupt *interrupt)
{
    struct tracer_time *sum = context;
    if (interrupt_is_sampling_isr(interrupt, sum->machine))
        sum->time += span_length(interrupt->span);
}

static void assert_replay_finds_tracer(const char *path, bool has_jitter)
{
    struct passes passes;
    struct error error;
    open_passes(&passes, path, 0);
    struct tracer_time sum = {passes.summary->scope.machine};
    assert_true(sum.machine->counts.sampling_routine != 0);
    assert_int_equal(sum.machine->info.has_jitter, has_jitter);
    assert_true(replay(&passes, &(struct consumer){&sum, .interrupt = add_tracer_time}, &error));
    assert_int_equal(sum.time, sum.machine->counts.enclosing_time);
    close_passes(&passes);
}

/* Adds 30 us to each sample's time, which puts it after the end of its ISR. */
static const char *with_late_samples(const char *path)
{
    struct bytes trace = read_file(path);
    uint8_t *copy = keep(memcpy(memory_alloc(trace.size, 1), trace.data, trace.size));
    for (size_t at = 0; at + 16 <= trace.size; at += RECORD_ALIGNMENT) {
        struct cursor in = cursor_at(trace, at);
        struct record record;
        if (record_next_plain(&in, &record) && record.hook == HOOK_SAMPLE)
            memcpy(copy + at + 8, &(uint64_t){record.timestamp + 300}, sizeof(uint64_t));
    }
    return write_file("late", copy, trace.size);
}

TEST(a_replay_for_interrupts_agrees_with_the_first_pass)
{
    const char *path = simulated(
        "t", "sampler cost=25\nfile frequency=10000000\nprocess\nthread run=2ms wait=3ms");
    assert_replay_finds_tracer(path, false);
    assert_replay_finds_tracer(with_late_samples(path), true);
    assert_replay_finds_tracer(unzipped(shared_path("traces/win7-powerpoint.zip"), "*.etl"), false);
}

TEST(an_error_while_reading_ahead_reaches_the_caller)
{
    struct passes passes;
    struct error error;
    struct bytes bytes = read_file(demo_trace());
    open_passes(&passes, write_file("t", bytes.data, bytes.size), 0);
    write_file("t", bytes.data, bytes.size / 2);
    struct latency *latency = latency_create(&passes.summary->scope, (struct latency_limits){5, 5});
    assert_false(replay(&passes, &latency->consumer, &error));
    assert_contains(error.message, "shrank");
    latency_free(latency);
    close_passes(&passes);
}

static void ignore_interrupt(void *context, const struct interrupt *interrupt)
{
    (void)context;
    (void)interrupt;
}

/* The other thread is then still at work, or waiting for room. */
TEST(a_replay_can_end_early_while_it_reads_ahead)
{
    struct passes passes;
    struct error error;
    open_passes(&passes, long_trace(), 0);
    struct consumer brief = {
        .interrupt = ignore_interrupt, .needs_time_order = true, .samples_until = MILLISECOND};
    const char *expected = latency_text(&passes, false);
    assert_true(replay(&passes, &brief, &error));
    assert_string_equal(latency_text(&passes, false), expected);
    assert_true(replay(&passes, &brief, &error));
    close_passes(&passes);
}

RUN_CASES(CASE(any_number_of_jobs_gives_the_same_bytes), CASE(reading_ahead_gives_the_same_bytes),
          CASE(any_number_of_jobs_gives_the_same_bytes_on_a_real_capture),
          CASE(the_log_of_the_first_pass_stands_in_for_the_trace),
          CASE(the_log_stands_in_for_a_real_capture),
          CASE(without_a_temporary_folder_the_trace_is_read_again),
          CASE(interrupts_that_come_late_change_no_latency),
          CASE(the_sampling_isr_is_the_one_around_a_sample_whatever_its_routine),
          CASE(a_replay_for_interrupts_agrees_with_the_first_pass),
          CASE(an_error_while_reading_ahead_reaches_the_caller),
          CASE(a_replay_can_end_early_while_it_reads_ahead))
