/* A gate passes only what would also pass with the time that was not recorded. */
#include "tests/support/runs.h"

/* `options` are split at spaces. */
static struct outcome run_gate(const char *base, const char *new, const char *options)
{
    return run_shell("\"$0\" diff \"$1\" \"$2\" -p app --fail-over 5% $3", base, new, options);
}

static const char *base_trace(const char *further)
{
    return app_trace("base", 5000, further);
}

/* App.exe works 24% longer than in the base: 1,240 ms for 1,000. */
static const char *slower_trace(const char *further)
{
    return app_trace("new", 6200, further);
}

static const char *exported(const char *trace, const char *options)
{
    const char *dump = FORMAT("%s.csv", trace);
    assert_status(
        run_shell("\"$0\" export \"$1\" --format xperf-csv -o \"$2\" $3", trace, dump, options),
        EXITED_DONE);
    return dump;
}

/* The options that an unfit run's last sentence gives. */
static const char *advised_options(struct outcome run)
{
    assert_ends(run, EXITED_UNFIT, " give --");
    const char *start = strstr(run.err, " give --") + strlen(" give ");
    size_t length = strcspn(start, ",;\n");
    return FORMAT("%.*s", (int)length - (start[length - 1] == '.'), start);
}

/* The gate is unfit, names the new run and its lack, and fails once its advice is taken. */
static void assert_advice_shows_regression(const char *base, const char *new, const char *options,
                                           const char *lack)
{
    struct outcome run = run_gate(base, new, options);
    assert_ends(run, EXITED_UNFIT, lack);
    assert_contains(run.err, new);
    assert_status(run_gate(base, new, FORMAT("%s %s", options, advised_options(run))),
                  EXITED_GATE_FAILED);
}

TEST(a_recording_that_begins_late_is_unfit_and_gives_a_range)
{
    static const char *const faults[] = {"file switches_from=390ms",
                                         "file switches_from=390ms\nsampler from=390ms"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *new = slower_trace(faults[i]);
        assert_advice_shows_regression(base_trace(""), new, "", "CPU Usage missed about 2");
        assert_gate(base_trace(""), saved_summary(new, ""), EXITED_UNFIT);
        assert_gate(base_trace(""), exported(new, ""), EXITED_UNFIT);
        assert_status(run_etlcmp("batch", new, "--budget", "app=1100ms"), EXITED_UNFIT);
    }
}

TEST(unseen_time_is_near_what_was_missed)
{
    static const char *const faults[] = {
        "file switches_from=400ms",
        "file switches_from=400ms\nsampler from=400ms",
        "file switches=none\nsampler to=1600ms",
        "loss cpu=0 at=503ms length=404ms",
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_near(
            json_number(process_named(etlcmp_json(base_trace(faults[i])), "App.exe"), "unseen_ms"),
            200, 10);
    assert_near(json_number(process_named(etlcmp_json(base_trace("")), "App.exe"), "unseen_ms"), 0,
                2);
}

TEST(a_process_has_no_unseen_time_outside_its_life)
{
    const char *path = base_trace("file switches_from=400ms\nsampler from=400ms\n"
                                  "process name=late.exe from=1s to=1500ms\n"
                                  "thread cpu=1 period=10ms run=5ms");
    assert_near(json_number(process_named(etlcmp_json(path), "late.exe"), "unseen_ms"), 0, 0);
}

TEST(an_equal_build_with_unseen_time_passes_but_is_no_improvement)
{
    json_object *diff = assert_gate(
        base_trace(""), app_trace("new", 5000, "file switches_from=300ms"), EXITED_DONE);
    assert_string_equal(json_text(diff, "verdict"), "no_change");
    assert_contains(json_text(diff, "processes/0/explanation"), "did not record, it is about");
}

TEST(a_regression_stays_one)
{
    assert_gate(base_trace(""), slower_trace("file switches_from=100ms"), EXITED_GATE_FAILED);
}

TEST(an_allowance_for_loss_never_excuses_the_rows_own)
{
    const char *base = base_trace("machine cpus=64");
    const char *new = slower_trace("machine cpus=64\nloss cpu=0 at=503ms length=455ms");
    struct outcome run = run_gate(base, new, "--allow-loss 0.5%");
    assert_lacks(run.out, "in the measuring");
    assert_advice_shows_regression(base, new, "--allow-loss 0.5%", "CPU Usage missed about ");
    assert_status(run_etlcmp("batch", new, "--allow-loss", "0.5%", "--budget", "app=1100ms"),
                  EXITED_UNFIT);
    assert_status(run_etlcmp("batch", new, "--allow-loss", "0.5%", "--budget", "app=1300ms"),
                  EXITED_DONE);
}

TEST(the_allowance_that_is_advised_is_enough)
{
    assert_advice_shows_regression(base_trace(""), slower_trace("file events_lost=3"), "",
                                   "lost 3 events");
}

TEST(a_shorter_recording_is_scaled_unless_totals_are_meant)
{
    const char *base = base_trace("");
    const char *new = app_trace("new", 9000, "machine duration=1s");
    assert_advice_shows_regression(base, new, "", "covers 1.000 s, against the base's 2.000 s");
    assert_status(run_gate(base, new, "--total"), EXITED_DONE);
    assert_status(run_gate(base, new, "--per-second"), EXITED_GATE_FAILED);
}

#define WHOLE_LIFE "process from=100ms to=900ms\nthread period=10ms run=5ms\n"

TEST(a_process_that_lives_inside_both_recordings_is_not_scaled)
{
    assert_gate(simulated("base", WHOLE_LIFE "machine duration=2s"),
                simulated("new", WHOLE_LIFE "machine duration=1s"), EXITED_DONE);
}

TEST(a_life_that_only_the_new_recording_cuts_off_is_unfit)
{
    assert_ends(run_gate(simulated("base", WHOLE_LIFE),
                         simulated("new", "process from=200ms\nthread period=10ms run=5ms"), ""),
                EXITED_UNFIT, "all of the life of app.exe");
}

TEST(a_header_that_ends_late_misses_nothing)
{
    static const char *const files[] = {"", "switches=none", "rundown=none"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *late = app_trace("new", 5000, FORMAT("file late_end=900ms %s", files[i]));
        const char *base = base_trace(FORMAT("file %s", files[i]));
        assert_status(run_etlcmp("diff", late, late, "--fail-over", "5%"), EXITED_DONE);
        assert_status(run_etlcmp("diff", late, base, "--fail-over", "5%", "--per-second"),
                      EXITED_DONE);
    }
}

/* App.exe has about 31% of the machine, and a longer duration would make that look like 3%. */
TEST(a_duration_that_is_too_long_passes_no_budget)
{
    static const char *const files[] = {"", "switches=none", "rundown=none", "format=dump",
                                        "format=dump switches=none"};
    const char *script = "\"$0\" batch \"$1\" --budget $2 --duration $3";
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *trace = slower_trace(FORMAT("file %s", files[i]));
        assert_status(run_shell(script, trace, "10%", "2010ms"), EXITED_GATE_FAILED);
        assert_status(run_shell(script, trace, "90%", "2010ms"), EXITED_DONE);
        assert_status(run_shell(script, trace, "10%", "20s"), EXITED_UNFIT);
        assert_status(run_shell(script, trace, "25%", "3s"), EXITED_UNFIT);
        assert_near(json_number(etlcmp_json(trace, "--duration", "3s"), "trace/stopped_ms"), 3000,
                    0);
    }
    struct outcome run = run_shell(script, slower_trace("file switches=none"), "10%", "20s");
    assert_contains(run.out, "2.000s; judged");
}

#define DPCS "dpc cpu=0 driver=ndis.sys at=300us period=1ms length=200us"

TEST(dpc_records_on_one_side_only_are_unfit_if_they_are_excluded)
{
    const char *base = base_trace("");
    const char *new = slower_trace(DPCS);
    assert_ends(run_gate(base, new, "--exclude-dpc-isr"), EXITED_UNFIT,
                "leave out --exclude-dpc-isr");
    assert_status(run_gate(base, new, ""), EXITED_GATE_FAILED);
    assert_status(run_gate(base, base, "--exclude-dpc-isr"), EXITED_DONE);
}

TEST(unlike_hardware_is_unfit_unless_any_host_will_do)
{
    static const char *const changes[] = {"cpus=4", "mhz=3500", "model=Other"};
    const char *base = base_trace("machine model=First");
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        const char *new = app_trace("new", 5000, FORMAT("machine model=First %s", changes[i]));
        assert_string_equal(advised_options(run_gate(base, new, "")), "--any-host");
        assert_ends(run_gate(base, saved_summary(new, ""), ""), EXITED_UNFIT, "no hardware in");
        assert_ends(run_gate(base, exported(new, ""), ""), EXITED_UNFIT, "no hardware in");
        assert_status(run_gate(base, new, "--any-host"), EXITED_DONE);
    }
}

TEST(another_host_name_or_a_slightly_other_speed_is_the_same_hardware)
{
    assert_ends(run_gate(base_trace(""), app_trace("new", 5000, "machine host=b mhz=2994"), ""),
                EXITED_DONE, "different hosts");
}

TEST(a_run_of_unknown_hardware_makes_no_others_alike)
{
    const char *unknown = app_trace("unknown", 5001, "");
    const char *base = base_trace("machine model=First");
    const char *new = app_trace("new", 5000, "machine model=Other");
    const char *orders[][2] = {{unknown, base}, {base, unknown}};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        assert_ends(run_etlcmp("diff", "--base", orders[i][0], orders[i][1], "--new", new, "-p",
                               "app", "--fail-over", "5%"),
                    EXITED_UNFIT, "no hardware in");
    assert_status(run_gate(unknown, new, ""), EXITED_DONE);
}

TEST(an_export_keeps_that_a_ring_wrapped)
{
    const char *dump = exported(slower_trace("file ring=45 buffer_kb=4"), "");
    assert_non_null(json_find(etlcmp_json(dump), "warnings", "code", "wrapped"));
    assert_advice_shows_regression(base_trace(""), dump, "", "the switches miss about");
}

TEST(an_export_keeps_its_range)
{
    const char *trace = base_trace("");
    json_object *of_trace = etlcmp_json(trace, "--from", "500ms", "--to", "1250ms");
    json_object *of_dump = etlcmp_json(exported(trace, "--from 500ms --to 1250ms"));
    assert_near(json_number(of_dump, "range/from_ms"), 500, 0);
    assert_near(json_number(of_dump, "range/to_ms"), 1250, 0);
    assert_near(json_number(process_named(of_dump, "App.exe"), "cpu_usage_percent"),
                json_number(process_named(of_trace, "App.exe"), "cpu_usage_percent"), 1e-6);
}

TEST(an_export_keeps_that_its_trace_was_cut)
{
    const char *whole = slower_trace("file buffer_kb=8");
    const char *cut = write_start_of("cut", whole, read_file(whole).size * 3 / 4);
    assert_ends(run_gate(base_trace(""), exported(cut, ""), ""), EXITED_UNFIT, "cut");
}

TEST(threads_without_an_owner_may_be_any_process)
{
    static const char lacks_owners[] = "file threads=no stacks=none";
    const char *base = base_trace(lacks_owners);
    const char *new = slower_trace(lacks_owners);
    assert_ends(run_gate(base, new, ""), EXITED_UNFIT, "no known process");
    assert_status(run_etlcmp("batch", new, "--budget", "app=1s"), EXITED_UNFIT);
    assert_status(run_etlcmp("diff", base, new, "--fail-over", "5%"), EXITED_GATE_FAILED);
}

/* As the first release saved it. */
static const char *without_estimates(const char *trace)
{
    const char *summary = read_text(saved_summary(trace, ""));
    summary = replaced(replaced(summary, "seen_", "other_"), "\"stopped_ms", "\"other");
    return write_text("old.json", summary);
}

TEST(a_summary_without_the_estimates_is_judged_by_what_it_has)
{
    static const char *const faults[] = {"file switches_from=390ms",
                                         "file switches_from=390ms\nsampler from=390ms",
                                         "machine duration=1600ms"};
    const char *base = base_trace("");
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_gate(base, without_estimates(slower_trace(faults[i])), EXITED_UNFIT);
    assert_gate(base, without_estimates(base), EXITED_DONE);
}

TEST(a_shorter_recording_scales_the_threads_without_an_owner_too)
{
    assert_gate(base_trace(""), slower_trace("file threads=no stacks=none\nmachine duration=1s"),
                EXITED_UNFIT);
}

TEST(a_range_without_an_end_does_not_say_that_totals_are_meant)
{
    assert_ends(
        run_gate(base_trace(""), app_trace("new", 9000, "machine duration=1s"), "--from 100ms"),
        EXITED_UNFIT, "cut its work short");
}

#define EARLY_THREAD(run)                                                                        \
    "machine duration=2s\nprocess name=app.exe\nthread from=1ms to=900ms exits=yes period=10ms " \
    "run=" run "\n"

TEST(a_thread_that_ends_early_has_the_rate_of_its_own_life)
{
    const char *new =
        simulated("new", EARLY_THREAD("6200") "file switches_from=450ms\nsampler from=450ms");
    assert_near(json_number(process_named(etlcmp_json(new), "app.exe"), "unseen_ms"), 279, 10);
    assert_advice_shows_regression(simulated("base", EARLY_THREAD("5ms")), new, "", "missed about");
}

#define BUSY_OTHER "process name=other.exe\nthread period=10ms run=1ms\n"

TEST(no_range_is_advised_that_lacks_the_rows_work)
{
    assert_ends(run_gate(simulated("base", EARLY_THREAD("5ms") BUSY_OTHER),
                         simulated("new", EARLY_THREAD("6200") BUSY_OTHER "file switches_from=1s"),
                         ""),
                EXITED_UNFIT, "No option makes up for that; record it again");
}

#define REPEATED(run) \
    "process name=app.exe from=10ms to=90ms copies=20 every=100ms\nthread period=10ms run=" run "\n"

TEST(a_program_that_keeps_starting_is_scaled_though_no_instance_is_cut_off)
{
    const char *base = simulated("base", REPEATED("5ms") "machine duration=2s");
    assert_advice_shows_regression(base,
                                   simulated("new", REPEATED("6200") "machine duration=1600ms"), "",
                                   "cut its work short");
    assert_gate(base, simulated("new", REPEATED("5ms") "machine duration=1985ms"), EXITED_DONE);
}

TEST(a_life_that_ends_at_a_ragged_edge_is_not_taken_for_whole)
{
    assert_gate(simulated("base", "process from=100ms to=990ms\nthread period=10ms run=5ms"),
                simulated("new", "process from=100ms\nthread period=10ms run=5ms"), EXITED_DONE);
}

TEST(noise_is_not_blamed_on_a_little_unseen_time)
{
    const char *late = "file switches_from=10ms";
    assert_ends(run_etlcmp("diff", "--base", app_trace("a", 3000, ""), app_trace("b", 5000, ""),
                           "--new", app_trace("c", 3500, late), app_trace("d", 6000, late), "-p",
                           "app", "--fail-over", "5%"),
                EXITED_UNFIT, "too noisy");
}

static void assert_unfit_budget(struct outcome run, const char *reason)
{
    assert_status(run, EXITED_UNFIT);
    assert_contains(run.out, reason);
}

TEST(a_range_for_a_budget_comes_with_its_share_of_the_budget)
{
    const char *new = slower_trace("file switches_from=500ms");
    assert_unfit_budget(run_etlcmp("batch", new, "--format", "csv", "--budget", "app=1100ms"),
                        "share of the budget, 82");
}

TEST(a_budget_allows_for_the_part_of_its_range_that_was_not_recorded)
{
    const char *new = app_trace("new", 9000, "machine duration=1s");
    assert_unfit_budget(
        run_etlcmp("batch", new, "--format", "csv", "--to", "2s", "--budget", "app=1100ms"),
        "covers 1.000 s of a range of 2.000 s");
    assert_status(run_etlcmp("batch", new, "--to", "2s", "--budget", "app=1900ms"), EXITED_DONE);
    assert_status(run_etlcmp("batch", new, "--budget", "app=1100ms"), EXITED_DONE);
}

TEST(an_older_summary_is_not_blamed_for_a_late_header_that_the_base_has_too)
{
    const char *base = base_trace("file late_end=500ms");
    const char *old = without_estimates(base);
    assert_gate(old, old, EXITED_DONE);
    assert_gate(base, old, EXITED_DONE);
    assert_gate(old, base, EXITED_DONE);
}

TEST(an_older_summary_does_not_hide_that_a_trace_was_stopped_early)
{
    assert_gate(without_estimates(base_trace("")),
                app_trace("new", 9000, "machine duration=1s\nfile late_end=1s"), EXITED_UNFIT);
}

TEST(an_older_summary_that_began_late_passes_no_rate_and_no_budget)
{
    const char *old =
        without_estimates(slower_trace("file switches_from=390ms\nsampler from=390ms"));
    assert_status(run_gate(base_trace(""), old, "--per-second"), EXITED_UNFIT);
    assert_unfit_budget(run_etlcmp("batch", old, "--format", "csv", "--budget", "app=1100ms"),
                        "give its trace");
}

TEST(switches_that_begin_late_are_noticed_though_the_samples_do_too)
{
    const char *late = base_trace("file switches_from=600ms\nsampler from=600ms");
    assert_non_null(json_find(etlcmp_json(late), "warnings", "code", "partial_switches"));
}

TEST(no_range_is_advised_that_cuts_the_two_lives_unevenly)
{
    assert_ends(
        run_gate(
            simulated("base", "process from=600ms to=1200ms\nthread period=10ms run=5ms\nmachine "
                              "duration=2s\n" BUSY_OTHER),
            simulated("new", "process from=300ms to=900ms\nthread period=10ms run=7ms\nmachine "
                             "duration=2s\nfile switches_from=500ms\n" BUSY_OTHER),
            ""),
        EXITED_UNFIT, "No option");
}

TEST(a_budget_scales_a_late_process_by_its_own_life)
{
    const char *late =
        simulated("t", "machine duration=2s\nprocess from=1600ms\nthread period=10ms run=8ms");
    assert_unfit_budget(
        run_etlcmp("batch", late, "--format", "csv", "--to", "3s", "--budget", "app=700ms"),
        "leave out --to");
}

#define INSTANCES(process, run) \
    "machine duration=2s\nprocess name=app.exe " process "\nthread period=10ms run=" run "\n"

TEST(an_instance_that_is_unrecorded_or_cut_off_is_no_saving)
{
    assert_gate(simulated("base", INSTANCES("from=200ms to=700ms copies=2 every=1s", "5ms")),
                simulated("new", INSTANCES("from=200ms to=700ms", "8ms") "machine duration=1100ms"),
                EXITED_UNFIT);
    assert_gate(simulated("base", INSTANCES("from=200ms to=600ms copies=3 every=600ms", "9ms")),
                simulated("new", INSTANCES("from=750ms to=1230ms copies=3 every=550ms", "9ms")),
                EXITED_UNFIT);
}

TEST(a_late_header_does_not_change_a_share_of_the_busy_time)
{
    assert_status(run_etlcmp("batch", without_estimates(base_trace("file late_end=500ms")),
                             "--budget", "app=110%", "--percent-of", "busy"),
                  EXITED_DONE);
}

RUN_CASES(CASE(a_recording_that_begins_late_is_unfit_and_gives_a_range),
          CASE(unseen_time_is_near_what_was_missed),
          CASE(a_process_has_no_unseen_time_outside_its_life),
          CASE(an_equal_build_with_unseen_time_passes_but_is_no_improvement),
          CASE(a_regression_stays_one), CASE(an_allowance_for_loss_never_excuses_the_rows_own),
          CASE(the_allowance_that_is_advised_is_enough),
          CASE(a_shorter_recording_is_scaled_unless_totals_are_meant),
          CASE(a_process_that_lives_inside_both_recordings_is_not_scaled),
          CASE(a_life_that_only_the_new_recording_cuts_off_is_unfit),
          CASE(a_header_that_ends_late_misses_nothing),
          CASE(a_duration_that_is_too_long_passes_no_budget),
          CASE(dpc_records_on_one_side_only_are_unfit_if_they_are_excluded),
          CASE(unlike_hardware_is_unfit_unless_any_host_will_do),
          CASE(another_host_name_or_a_slightly_other_speed_is_the_same_hardware),
          CASE(a_run_of_unknown_hardware_makes_no_others_alike),
          CASE(an_export_keeps_that_a_ring_wrapped), CASE(an_export_keeps_its_range),
          CASE(an_export_keeps_that_its_trace_was_cut),
          CASE(threads_without_an_owner_may_be_any_process),
          CASE(a_summary_without_the_estimates_is_judged_by_what_it_has),
          CASE(a_shorter_recording_scales_the_threads_without_an_owner_too),
          CASE(a_range_without_an_end_does_not_say_that_totals_are_meant),
          CASE(a_thread_that_ends_early_has_the_rate_of_its_own_life),
          CASE(no_range_is_advised_that_lacks_the_rows_work),
          CASE(a_program_that_keeps_starting_is_scaled_though_no_instance_is_cut_off),
          CASE(a_life_that_ends_at_a_ragged_edge_is_not_taken_for_whole),
          CASE(noise_is_not_blamed_on_a_little_unseen_time),
          CASE(a_range_for_a_budget_comes_with_its_share_of_the_budget),
          CASE(a_budget_allows_for_the_part_of_its_range_that_was_not_recorded),
          CASE(an_older_summary_is_not_blamed_for_a_late_header_that_the_base_has_too),
          CASE(an_older_summary_does_not_hide_that_a_trace_was_stopped_early),
          CASE(an_older_summary_that_began_late_passes_no_rate_and_no_budget),
          CASE(switches_that_begin_late_are_noticed_though_the_samples_do_too),
          CASE(no_range_is_advised_that_cuts_the_two_lives_unevenly),
          CASE(a_budget_scales_a_late_process_by_its_own_life),
          CASE(an_instance_that_is_unrecorded_or_cut_off_is_no_saving),
          CASE(a_late_header_does_not_change_a_share_of_the_busy_time))
