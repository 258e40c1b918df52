/* latency's worst periods, and who is blamed for them. */
#include "etl/text/state_names.h"
#include "testdata/random.h"
#include "tests/support/stores.h"

/* It wakes every 10 ms from 250 us on, and works for 4 ms. */
#define RENDER                                                           \
    "machine cpus=2 duration=2s\nfile ready=yes\nprocess name=daw.exe\n" \
    "thread tid=8 cpu=0 priority=15 from=250us period=10ms run=4ms timer=yes\n"
#define HOG(at, length)                                                              \
    "process name=hog.exe pid=40\nthread tid=44 name=Hog cpu=0 priority=26 from=" at \
    " period=10s run=" length "\n"

#define SWITCHES "CSwitch, TimeStamp, New TID, Old TID, OldState, Wait Reason, CPU\n"

static json_object *latency_of(const char *scenario)
{
    return etlcmp_json("latency", simulated("t", scenario), "-p", "daw");
}

TEST(a_dpc_inside_the_run_is_the_first_line)
{
    const char *trace = simulated("t", read_text(shared_path("cases/glitch.txt")));
    json_object *worst = json_at(etlcmp_json("latency", trace, "-p", "daw"), "worst_periods/0");
    assert_near(json_number(worst, "time_ms"), 7000.25, 0);
    assert_near(json_number(worst, "late_ms"), 5.7, 0);
    assert_near(json_number(worst, "dpc_isr_ms"), 5.7, 0);
    assert_string_equal(json_text(worst, "held_by/0/driver"), "nvlddmkm.sys");
}

TEST(one_line_has_every_part_of_a_glitch)
{
    const char *scenario = RENDER HOG(
        "1002ms", "1500") "thread tid=48 cpu=0 priority=20 from=999ms period=10s run=2ms\n"
                          "isr driver=usb.sys!0x40 at=1004ms length=900";
    json_object *latency = latency_of(scenario);
    json_object *worst = json_at(latency, "worst_periods/0");
    assert_int_equal(json_length(latency, "worst_periods"), 1);
    assert_near(json_number(worst, "took_ms"), 6.25, 0);
    assert_near(json_number(worst, "ready_ms"), 0.75, 0);
    assert_near(json_number(worst, "preempted_ms"), 1.5, 0);
    assert_near(json_number(worst, "dpc_isr_ms"), 0.9, 0);
    assert_near(json_number(worst, "work_ms"), 3.1, 0);
    assert_near(json_number(worst, "late_ms"), 3.15, 0);
    assert_near(json_number(worst, "held_by/0/pid"), 40, 0);
    assert_string_equal(json_text(worst, "explanation"),
                        "hog.exe Hog (44), priority 26; usb.sys!0x40; hog.exe (48), priority 20");
    const char *text = output_of(run_etlcmp("latency", simulated("t", scenario), "-p", "daw"));
    assert_contains(text, "hog.exe Hog (44), priority 26; usb.sys!0x40\n");
    assert_contains(text, " hog.exe (48), priority 20\n");
}

enum glitch {
    DPC_IN_RUN,
    ISR_IN_RUN,
    FRAMEWORK_DPC_IN_RUN,
    PREEMPTION,
    THREAD_AT_WAKE_UP,
    DPC_AT_WAKE_UP,
    GLITCHES
};

/* Takes CPU 0 for `length` from `at`. */
static const char *injection(enum glitch glitch, int at, int length)
{
    if (glitch == PREEMPTION || glitch == THREAD_AT_WAKE_UP)
        return FORMAT(HOG("%d", "%d"), at, length);
    return FORMAT("%s driver=bad.sys!0x40 at=%d length=%d delays=%s%s\n",
                  glitch == ISR_IN_RUN ? "isr" : "dpc", at, length, length % 2 ? "yes" : "no",
                  glitch == FRAMEWORK_DPC_IN_RUN ? " framework=pointer" : "");
}

/* In any period that follows a known wake-up, among noise from drivers and other threads. */
TEST(every_injected_glitch_is_the_first_line_with_its_cause)
{
    for (int seed = 0; seed < 72 * test_rounds(); seed++) {
        uint64_t random = (uint64_t)seed;
        enum glitch glitch = (enum glitch)(seed % GLITCHES);
        bool has_ready = seed / GLITCHES % 3 > 0;
        bool is_at_wake_up = glitch >= THREAD_AT_WAKE_UP;
        int period = 1000 * random_int(&random, 3, 16);
        int due = 250 + period * random_int(&random, has_ready ? 1 : 2, 90);
        int length =
            period *
            (seed / GLITCHES % 2 ? random_int(&random, 30, 90) : random_int(&random, 100, 600)) /
            100;
        const char *scenario =
            FORMAT("machine cpus=%d seed=%d duration=%d\nsampler cost=4\nfile ready=%s\n"
                   "isr driver=noise.sys at=77 period=1303 length=25\nprocess name=daw.exe\n"
                   "thread tid=8 cpu=0 priority=15 from=250 period=%d run=%d spread=10 timer=yes\n"
                   "process name=other.exe\nthread priority=16 wait=5ms run=60 spread=50\nthread "
                   "wait=1ms run=3ms\n%s",
                   random_int(&random, 1, 8), seed, 100 * period, has_ready ? "yes" : "no", period,
                   period * 2 / 5,
                   injection(glitch, is_at_wake_up ? due - 100 : due + period / 5, length));
        json_object *worst = json_at(latency_of(scenario), "worst_periods/0");
        bool is_thread = glitch == PREEMPTION || glitch == THREAD_AT_WAKE_UP;
        double began =
            json_number(worst, "time_ms") -
            (json_at(worst, "late_wake_up_ms") ? json_number(worst, "late_wake_up_ms") : 0);
        if (fabs(began * 1000 - due) > 300 ||
            fabs(json_number(worst, "late_ms") * 1000 - length) > 400 + period / 20.0 ||
            strcmp(json_text(worst, "cause"), is_thread ? "thread" : "driver") != 0 ||
            !strstr(json_text(worst, "explanation"),
                    is_thread ? "hog.exe Hog (44), priority 26" : "bad.sys!0x40"))
            FAIL("the first line is %s, in:\n%s", json_object_to_json_string(worst), scenario);
    }
}

TEST(its_own_work_is_a_cause_too)
{
    /* The simulator gives each period 2 to 6 ms of work. */
    json_object *worst =
        json_at(latency_of(replaced(RENDER, "run=4ms", "run=4ms spread=50")), "worst_periods/0");
    assert_string_equal(json_text(worst, "cause"), "own_work");
    assert_string_equal(json_text(worst, "explanation"), "its own work, or DPCs and ISRs");
    assert_near(json_number(worst, "work_ms"), 6, 0.05);
    assert_near(json_number(worst, "late_ms"), 2, 0.2);
}

TEST(one_glitch_does_not_make_the_next_wake_up_late)
{
    for (int length = 5; length < 20; length += 3)
        assert_int_equal(json_length(latency_of(FORMAT(RENDER "dpc at=1000ms length=%dms", length)),
                                     "worst_periods"),
                         1);
    assert_int_equal(json_length(latency_of(RENDER HOG("1002ms", "27ms")), "worst_periods"), 1);
    const char *sleeper = replaced(RENDER, "period=10ms run=4ms", "steps=4ms,sleep:6ms");
    assert_int_equal(
        json_length(latency_of(FORMAT("%s" HOG("1002ms", "3ms"), sleeper)), "worst_periods"), 1);
}

TEST(a_loss_that_every_period_has_is_no_glitch)
{
    json_object *latency =
        latency_of(RENDER "thread cpu=0 priority=26 from=200us period=10ms run=1ms");
    assert_near(json_number(latency, "periodic_threads/0/usual_loss_ms"), 0.95, 0);
    assert_near(json_number(latency, "periodic_threads/0/worst_late_ms"), 0, 0);
}

/* The thread works 1 ms in its first 300 periods, and 4 ms in the 400 after. */
TEST(a_glitch_outlasts_a_rise_in_load)
{
    char *dump =
        text_copy(SWITCHES "DPC, TimeStamp, ElapsedTime, CPU, ServiceAddr, Image!Function\n");
    for (int i = 0; i < 700; i++) {
        text_append(&dump, "CSwitch, %d, 8, 0, Running, Executive, 0\n", i * 10000);
        if (i == 200)
            text_append(&dump, "DPC, 2003000, 2500, 0, 0xfffff80000001000, bad.sys!Dpc\n");
        text_append(&dump, "CSwitch, %d, 0, 8, Waiting, UserRequest, 0\n",
                    i * 10000 + (i == 200  ? 3500
                                 : i < 300 ? 1000
                                           : 4000));
    }
    json_object *latency = etlcmp_json("latency", write_text("dump.txt", keep(dump)));
    assert_near(json_number(latency, "worst_periods/0/late_ms"), 2.5, 0);
    assert_string_equal(json_text(latency, "worst_periods/0/explanation"), "bad.sys!Dpc");
}

TEST(every_large_preemptor_is_named)
{
    json_object *latency = latency_of(RENDER HOG(
        "1002ms", "3ms") "thread tid=48 cpu=0 priority=25 from=1002100 period=10s run=2500");
    assert_string_equal(json_text(latency, "worst_periods/0/explanation"),
                        "hog.exe Hog (44), priority 26; hog.exe (48), priority 25");
}

TEST(a_lone_long_wait_is_late_and_names_its_waker)
{
    const char *scenario =
        FORMAT("%sthread tid=12 name=UI cpu=1 from=999ms period=10s steps=10,lock:m,60ms,unlock:m",
               replaced(RENDER, "run=4ms", "steps=100,lock:m,3900,unlock:m"));
    json_object *latency = latency_of(scenario);
    assert_near(json_number(latency, "worst_periods/0/late_ms"), 49, 1);
    assert_contains(json_text(latency, "worst_periods/0/explanation"), "late by UI (12)");
    assert_near(json_number(latency, "periodic_gaps/0/late_ms"), 49, 1);
    assert_contains(output_of(run_etlcmp("latency", simulated("t", scenario))),
                    "etlcmp critical-path");
}

TEST(a_period_that_never_ends_is_pointed_out)
{
    const char *trace = simulated("t", RENDER HOG("1502ms", "3s"));
    assert_contains(output_of(run_etlcmp("latency", trace, "-p", "daw")),
                    "had not finished its period from 1.500 s");
    json_object *path =
        etlcmp_json("critical-path", trace, "-p", "daw", "--from", "1.502s", "--to", "1.6s");
    assert_near(json_number(path, "threads/0/ready_ms"), 98, 0);
}

TEST(a_period_that_overlaps_a_break_is_left_out)
{
    json_object *latency = latency_of(RENDER HOG("1002ms", "5ms") "loss at=1001ms length=2ms");
    assert_near(json_number(latency, "worst_periods/0/late_ms"), 0, 0);
    assert_near(json_number(latency, "periodic_threads/0/periods"), 199, 0);
}

/* The Windows 7 capture logs Idle with priority 16. */
TEST(idle_holds_up_no_thread_whatever_its_priority)
{
    char *dump = text_copy("CSwitch, TimeStamp, New TID, NPri, Old TID, OldState, CPU\n");
    for (int i = 0; i < 200; i++) {
        int start = i * 10000 + (i < 100 ? 0 : 2000000);
        text_append(&dump, "CSwitch, %d, 8, 8, 0, Running, 0\nCSwitch, %d, 0, 16, 8, Waiting, 0\n",
                    start, start + 1000);
    }
    json_object *latency = etlcmp_json("latency", write_text("dump.txt", keep(dump)));
    assert_near(json_number(latency, "periodic_threads/0/worst_late_ms"), 0, 0);
    assert_near(json_number(latency, "periodic_threads/0/longest_pause_ms"), 2009, 0);
}

TEST(a_pause_between_bursts_is_not_lateness)
{
    json_object *latency = latency_of(
        "machine duration=5s\nfile ready=yes\nprocess name=daw.exe\nthread steps=1ms,get:q\n"
        "process\nthread from=10ms to=1s period=10ms steps=put:q\nthread from=4s period=10ms "
        "steps=put:q");
    assert_near(json_number(latency, "periodic_threads/0/longest_pause_ms"), 3000, 10);
    assert_near(json_number(latency, "periodic_threads/0/worst_late_ms"), 0, 0.01);
    assert_near(json_number(latency, "periodic_gaps/0/late_ms"), 0, 0.01);

    json_object *real =
        etlcmp_json("latency", shared_path("traces/win7-powerpoint.zip"), "--thread", "5388");
    assert_near(json_number(real, "periodic_threads/0/longest_pause_ms"), 3529.5, 0.1);
    assert_true(json_number(real, "worst_periods/0/late_ms") < 10);
    assert_true(json_number(real, "periodic_gaps/0/late_ms") < 10);
}

TEST(a_routine_has_its_symbol)
{
    const char *trace =
        simulated("t", FORMAT(RENDER "module name=image.sys pdb=image.pdb guid=%s\n"
                                     "dpc driver=image.sys!0x1004 at=1001ms length=5ms",
                              image_pdb().guid));
    assert_string_equal(json_text(etlcmp_json("latency", trace, "--symbols", scratch_path("")),
                                  "worst_periods/0/held_by/0/routine"),
                        "image.sys!shapes::Circle::area");
}

#define IN_FRAMEWORK                                                                             \
    RENDER "dpc driver=usb.sys at=1001ms length=5ms framework=%s\nisr driver=hid.sys at=1002ms " \
           "length=50 framework=%s\n"                                                            \
           "isr driver=plain.sys at=1003ms length=70\n"

TEST(the_frameworks_records_name_the_real_driver_in_every_view)
{
    static const char *const cases[][2] = {
        {"pointer", "8"}, {"timed", "8"}, {"pointer", "4"}, {"timed", "4"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *trace = simulated(
            "t", FORMAT(IN_FRAMEWORK "file pointer=%s", cases[i][0], cases[i][0], cases[i][1]));
        json_object *latency = etlcmp_json("latency", trace);
        assert_int_equal(json_length(latency, "drivers"), 3);
        assert_near(json_number(json_find(latency, "drivers", "name", "usb.sys"), "dpcs/total_ms"),
                    4.88, 0);
        assert_near(json_number(json_find(latency, "drivers", "name", "hid.sys"), "isrs/total_ms"),
                    0.05, 0);
        assert_near(json_number(json_find(latency, "drivers", "name", "plain.sys"), "isrs/count"),
                    1, 0);
        assert_int_equal(json_length(latency, "warnings"), 0);
        json_object *report = etlcmp_json(trace);
        assert_contains(json_text(report, "findings/0/message"), "usb.sys ran one DPC");
        assert_near(json_number(process_named(report, "daw.exe"), "dpc_isr_ms"), 5, 0);
    }
}

TEST(without_them_the_framework_is_said_to_stand_for_others)
{
    const char *trace = simulated("t", FORMAT(IN_FRAMEWORK, "unnamed", "unnamed"));
    struct outcome run = run_etlcmp("latency", trace);
    assert_contains(run.out, "Wdf01000.sys stands for other drivers");
    assert_contains(run.err, "add WDF_DPC+WDF_INTERRUPT");
    assert_contains(run.out, "A worst DPC or ISR can exceed its driver's total");
    assert_contains(output_of(run_etlcmp(trace)),
                    "Wdf01000.sys, the framework that stands for other drivers, ran");
    assert_lacks(output_of(run_etlcmp("latency", simulated("t", RENDER "dpc at=1ms length=5"))),
                 "can exceed");
}

/* Thread 8 takes CPU 0 from thread 4, which CPU 1 then picks up. */
TEST(a_preempted_thread_is_held_by_its_preemptor_and_never_by_idle)
{
    const char *dump = SWITCHES
        "CSwitch, 0, 4, 0, Running, Executive, 0\nCSwitch, 0, 0, 12, Waiting, Executive, 1\n"
        "CSwitch, 1000, 8, 4, Ready, WrPreempted, 0\nCSwitch, 1300, 4, 0, Running, Executive, 1\n";
    assert_near(json_number(etlcmp_json("latency", write_text("dump.txt", dump)),
                            "worst_delays/0/holder_tid"),
                8, 0);
    const char *moved = write_text("dump.txt", replaced(dump, "1000, 8,", "1000, 0,"));
    assert_contains(output_of(run_etlcmp("latency", moved)), "nobody (idle CPU)  (changed CPU)");
}

TEST(the_newest_states_and_wait_reasons_have_names)
{
    static const char *const reasons[] = {"WrIoRing", "WrMdlCache", "WrRcu"};
    for (size_t i = 0; i < COUNT_OF(reasons); i++) {
        const char *dump = write_text(
            "dump.txt", FORMAT(SWITCHES "CSwitch, 0, 0, 4, WaitingForProcessInSwap, %s, 0\n"
                                        "CSwitch, 10, 4, 0, Running, Executive, 0\n"
                                        "CSwitch, 20, 0, 4, Waiting, Executive, 0\n",
                               reasons[i]));
        assert_string_equal(json_text(etlcmp_json("latency", dump), "threads/0/main_wait_reason"),
                            reasons[i]);
        assert_contains(output_of(run_etlcmp("export", dump, "--format", "xperf-csv")),
                        "WaitingForProcessInSwap");
    }
    assert_string_equal(thread_state_name(9), "WaitingForProcessInSwap");
    assert_string_equal(wait_reason_name(42), "WrRcu");
}

TEST(the_heading_counts_the_rows_under_it)
{
    const char *text = output_of(run_etlcmp("latency", shared_path("traces/win7-powerpoint.zip")));
    const char *heading = strstr(text, "Periodic threads (the first 10 of 13;");
    assert_non_null(heading);
    assert_contains(FORMAT("%.100s", after_lines(heading, 11)), " thread ");
    assert_lacks(FORMAT("%.60s", after_lines(heading, 12)), " thread ");
}

RUN_CASES(CASE(a_dpc_inside_the_run_is_the_first_line), CASE(one_line_has_every_part_of_a_glitch),
          CASE(every_injected_glitch_is_the_first_line_with_its_cause),
          CASE(its_own_work_is_a_cause_too), CASE(a_loss_that_every_period_has_is_no_glitch),
          CASE(a_glitch_outlasts_a_rise_in_load), CASE(every_large_preemptor_is_named),
          CASE(a_lone_long_wait_is_late_and_names_its_waker),
          CASE(a_period_that_never_ends_is_pointed_out),
          CASE(one_glitch_does_not_make_the_next_wake_up_late),
          CASE(a_period_that_overlaps_a_break_is_left_out),
          CASE(idle_holds_up_no_thread_whatever_its_priority),
          CASE(a_pause_between_bursts_is_not_lateness), CASE(a_routine_has_its_symbol),
          CASE(the_frameworks_records_name_the_real_driver_in_every_view),
          CASE(without_them_the_framework_is_said_to_stand_for_others),
          CASE(a_preempted_thread_is_held_by_its_preemptor_and_never_by_idle),
          CASE(the_newest_states_and_wait_reasons_have_names),
          CASE(the_heading_counts_the_rows_under_it))
