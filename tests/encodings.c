/* Seeded properties: whatever the schedule and its encoding, the figures are the true ones. */
#include "base/platform.h"
#include "tests/support/traces.h"

enum {
    SEEDS = 12
};

static void check_against_truth(const struct opened_trace *opened, const struct scenario *truth,
                                int64_t error_per_run)
{
    ARRAY_EACH (const struct sim_thread, thread, &truth->threads) {
        const struct sim_process *process = array_at(&truth->processes, thread->process);
        const struct thread *found = thread_at(&opened->machine->table, (uint32_t)thread->tid,
                                               (process->from + 1) * MICROSECOND);
        const struct figures *figures = thread_figures(opened->usage, found);
        double tolerance = (double)error_per_run * (double)(figures->runs + figures->samples);
        assert_string_equal(found->process->name, process->name);
        assert_int_equal(figures->samples, thread->truth.samples);
        assert_near(figures->cpu_usage, thread->truth.cpu_usage * MICROSECOND, tolerance);
        assert_near(figures->dpc_isr, thread->truth.dpc_isr * MICROSECOND, 3 * tolerance);
        if (figures->has_ticks)
            assert_int_equal(figures->tick_time, thread->truth.ticks * 15625 * MICROSECOND);
    }
    assert_int_equal(opened->machine->counts.breaks, 0);
    assert_int_equal(opened->usage->agreement.contradicted_samples, 0);
    assert_false(diagnostics_have_fault(&opened->usage->diagnostics));
}

static void check_same_figures(const struct opened_trace *opened, const struct opened_trace *plain)
{
    EACH_THREAD (thread, plain->machine) {
        struct figures expected = figures_of_tid(plain, thread->life.id);
        struct figures actual = figures_of_tid(opened, thread->life.id);
        assert_int_equal(actual.weight, expected.weight);
        assert_int_equal(actual.cpu_usage, expected.cpu_usage);
        assert_int_equal(actual.tracer, expected.tracer);
        assert_memory_equal(actual.ledger.terms, expected.ledger.terms, sizeof actual.ledger.terms);
    }
}

static void check_encoding(const char *lines, int64_t error_per_run)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        struct scenario truth;
        const char *scenario = FORMAT("%s%s", random_scenario(seed), lines);
        struct opened_trace *plain = open_trace(simulated("plain", random_scenario(seed)));
        struct opened_trace *opened = open_trace(simulated_with_truth("other", scenario, &truth));
        check_against_truth(opened, &truth, error_per_run);
        if (error_per_run == 0)
            check_same_figures(opened, plain);
        close_trace(opened);
        close_trace(plain);
        scenario_free(&truth);
    }
}

TEST(every_record_header)
{
    check_encoding("file headers=system", 0);
    check_encoding("file headers=compact", 0);
    check_encoding("file headers=counters switches=v5", 0);
}

TEST(four_byte_pointers)
{
    check_encoding("file pointer=4", 0);
    check_encoding("file pointer=4 headers=compact\nmachine build=7601", 0);
}

TEST(every_clock)
{
    check_encoding("file clock=system", 0);
    check_encoding("file clock=cycles", 0);
    check_encoding("file frequency=2143632", 467);
}

TEST(every_codec)
{
    check_encoding("file codec=xpress", 0);
    check_encoding("file codec=lznt1 buffer_kb=16", 0);
    check_encoding("file codec=huffman buffer_kb=128", 0);
}

TEST(compact_switches)
{
    check_encoding("file switches=compact", 0);
    check_encoding("file switches=compact clock=cycles codec=xpress buffer_kb=64", 0);
}

TEST(any_buffer_size_and_stack_form)
{
    check_encoding("file buffer_kb=1024 stacks=keys", 0);
}

TEST(a_file_that_was_never_closed)
{
    check_encoding("file closed=no", 0);
    struct opened_trace *opened = open_trace(scratch_path("other"));
    assert_true(diagnostics_have(&opened->usage->diagnostics, DIAGNOSTIC_NOT_CLOSED));
    assert_near(opened->machine->info.duration, 400 * MILLISECOND, 20 * MILLISECOND);
    close_trace(opened);
}

TEST(names_from_the_end_rundown_alone)
{
    struct scenario truth;
    const char *text = "sampler interval=250\nfile rundown=end\nprocess\nthread run=1ms wait=1ms";
    struct opened_trace *opened = open_trace(simulated_with_truth("end", text, &truth));
    check_against_truth(opened, &truth, 0);
    assert_int_equal(opened->machine->info.interval, 250 * MICROSECOND);
    assert_int_equal(opened->usage->busy.weight,
                     (int64_t)opened->usage->busy.samples * 250 * MICROSECOND);
    assert_false(opened->usage->busy.has_ticks);
    close_trace(opened);
    scenario_free(&truth);
}

TEST(threads_that_no_record_names_are_kept)
{
    const char *path = simulated("bare", "file rundown=none\nprocess\nthread run=1ms period=10ms");
    json_object *unknown = process_named(etlcmp_json(path), "Unknown");
    assert_near(json_number(unknown, "pid"), -1, 0);
    assert_near(json_number(unknown, "cpu_usage_ms"), 100, 0);
}

TEST(a_circular_file_gives_its_last_part)
{
    const char *text =
        "machine duration=4s\nprocess\nthread tid=8 cpu=0 from=100 run=300 period=1ms\n"
        "thread tid=12 cpu=1 run=5ms wait=5ms\nfile buffer_kb=8 ring=17";
    struct opened_trace *opened = open_trace(simulated("ring", text));
    struct figures figures = figures_of_tid(opened, 8);
    assert_true(diagnostics_have(&opened->usage->diagnostics, DIAGNOSTIC_WRAPPED));
    assert_false(diagnostics_have_fault(&opened->usage->diagnostics));
    assert_in_range(figures.runs, 500, 1500);
    assert_int_equal(figures.cpu_usage, (int64_t)figures.runs * 300 * MICROSECOND);
    close_trace(opened);
}

static void check_sums(const struct opened_trace *opened)
{
    int64_t usage = 0;
    EACH_THREAD (thread, opened->machine) {
        const struct figures *figures = thread_figures(opened->usage, thread);
        int64_t sum = 0;
        for (int term = 0; term < TERMS; term++)
            sum += figures->ledger.terms[term];
        assert_int_equal(sum, figures_gap(figures));
        assert_true(figures->dpc_isr <= figures->cpu_usage);
        usage += figures->cpu_usage;
    }
    assert_true((double)usage <= opened->usage->capacity);
}

TEST(terms_add_up_and_ranges_split_the_whole)
{
    for (uint64_t seed = 1; seed <= 3 * SEEDS; seed++) {
        const char *faults = "loss at=50ms length=30ms\nsampler from=20ms to=370ms";
        struct bytes bytes =
            read_file(simulated("t", FORMAT("%s%s", random_scenario(seed), faults)));
        int64_t cut = (int64_t)seed * 10007 * MICROSECOND;
        struct opened_trace *parts[] = {open_bytes(bytes, WHOLE_TRACE),
                                        open_bytes(bytes, (struct range){{ALL_TIME.start, cut}}),
                                        open_bytes(bytes, (struct range){{cut, ALL_TIME.end}})};
        assert_int_equal(parts[0]->usage->busy.weight,
                         parts[1]->usage->busy.weight + parts[2]->usage->busy.weight);
        assert_int_equal(parts[0]->usage->busy.dpc_isr,
                         parts[1]->usage->busy.dpc_isr + parts[2]->usage->busy.dpc_isr);
        assert_int_equal(parts[0]->usage->busy.cpu_usage,
                         parts[1]->usage->busy.cpu_usage + parts[2]->usage->busy.cpu_usage);
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            check_sums(parts[i]);
            close_trace(parts[i]);
        }
    }
}

TEST(no_cpu_gives_more_time_than_the_range_has)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        json_object *report =
            etlcmp_json(simulated("t", random_scenario(seed)), "--by", "cpu", "-p", "*", "-p",
                        "Idle", "--from", "150ms", "--to", "250ms");
        assert_true(json_length(report, "cpus") > 0);
        for (size_t cpu = 0; cpu < json_length(report, "cpus"); cpu++)
            assert_near(json_number(report, FORMAT("cpus/%zu/cpu_usage_ms", cpu)), 99.5, 0.5);
    }
}

TEST(the_simulator_refuses_to_write_past_its_limit)
{
    static const char script[] = "$ETLCMP_EMULATOR \"$1\" \"$2\" \"$3\" \"$4\" \"$5\"";
    static const char *const files[] = {"file limit_mb=1", "file limit_mb=1 format=dump"};
    const char *simulator = build_path("testdata/etlsim");
    const char *scenario = source_path("testdata/scenarios/demo.txt");
    const char *path = scratch_path("limited");
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_status(
            run_shell(script, simulator, scenario, path, files[i], "machine duration=50ms"), 0);
        assert_ends(run_shell(script, simulator, scenario, path, files[i], "machine duration=100s"),
                    2, "past the limit of 1 MB");
        assert_false(platform_exists(path));
    }
}

RUN_CASES(CASE(the_simulator_refuses_to_write_past_its_limit), CASE(every_record_header),
          CASE(four_byte_pointers), CASE(every_clock), CASE(every_codec), CASE(compact_switches),
          CASE(any_buffer_size_and_stack_form), CASE(a_file_that_was_never_closed),
          CASE(names_from_the_end_rundown_alone), CASE(threads_that_no_record_names_are_kept),
          CASE(a_circular_file_gives_its_last_part), CASE(terms_add_up_and_ranges_split_the_whole),
          CASE(no_cpu_gives_more_time_than_the_range_has))
