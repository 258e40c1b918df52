/* A wait or a ready delay that overlaps a break, on any CPU, is left out of every view alike. */
#include "tests/support/traces.h"

#define THREE_PERIODIC_THREADS                                                              \
    "machine cpus=2 duration=100ms\nfile ready=yes\n"                                       \
    "process name=near.exe\nthread cpu=0 from=1ms period=10ms run=1ms wait_stack=M!sleep\n" \
    "process name=other.exe\nthread cpu=0 from=5ms period=10ms run=2ms\n"                   \
    "process name=far.exe\nthread cpu=1 from=3ms period=20ms run=1ms wait_stack=M!sleep\n"

/* CPU 0 logs that near.exe stops at 32 ms, and next that other.exe stops at 67 ms. */
#define BREAK_FROM_32_TO_67_MS "loss cpu=0 at=33ms length=33ms\n"

struct views {
    json_object *latency;
    json_object *waits;
};

static struct views views_of(const char *path, const char *process, const char *from)
{
    return (struct views){etlcmp_json("latency", path, "-p", process, "--from", from),
                          etlcmp_json("stacks", path, "--waits", "-p", process, "--from", from)};
}

static void assert_both_waited(struct views views, double ms)
{
    assert_near(json_number(views.waits, "tree/0/waited_ms"), ms, 0);
    assert_near(json_number(views.latency, "threads/0/waiting_ms"), ms, 0);
    assert_near(json_number(views.latency, "threads/0/off_cpu_ms"), ms, 0);
}

static void assert_both_left_out(struct views views, int count, double ms)
{
    json_object *both[] = {views.latency, views.waits};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        assert_near(json_number(both[i], "left_out/count"), count, 0);
        assert_near(json_number(both[i], "left_out/total_ms"), ms, 0);
        assert_int_equal(json_find(both[i], "warnings", "code", "waits_left_out") != NULL,
                         count > 0);
    }
}

TEST(without_breaks_nothing_is_left_out)
{
    struct views views = views_of(simulated("t", THREE_PERIODIC_THREADS), "near", "0s");
    assert_both_waited(views, 9 * 9);
    assert_false(json_has(views.latency, "left_out"));
    assert_false(json_has(views.waits, "left_out"));
    assert_null(json_find(views.latency, "warnings", "code", "waits_left_out"));
    assert_null(json_find(views.waits, "warnings", "code", "waits_left_out"));
}

/* It seems to wait from 32 to 71 ms, but ran three times. Five waits of 9 ms remain. */
TEST(a_wait_across_lost_runs_is_left_out)
{
    const char *path = simulated("t", THREE_PERIODIC_THREADS BREAK_FROM_32_TO_67_MS);
    struct views views = views_of(path, "near", "0s");
    assert_both_waited(views, 5 * 9);
    assert_both_left_out(views, 1, 71 - 32);
}

/* Of its four waits of 19 ms, only the one from 4 to 23 ms is clear of the break. */
TEST(waits_during_another_cpus_break_are_left_out)
{
    const char *path = simulated("t", THREE_PERIODIC_THREADS BREAK_FROM_32_TO_67_MS);
    struct views views = views_of(path, "far", "0s");
    assert_both_waited(views, 19);
    assert_both_left_out(views, 3, 3 * 19);
}

TEST(a_range_that_is_clear_of_the_break_gets_no_note)
{
    const char *path = simulated("t", THREE_PERIODIC_THREADS BREAK_FROM_32_TO_67_MS);
    struct views views = views_of(path, "near", "72ms");
    assert_both_waited(views, 2 * 9);
    assert_both_left_out(views, 0, 0);
}

TEST(what_is_left_out_is_clipped_to_the_range)
{
    const char *path = simulated("t", THREE_PERIODIC_THREADS BREAK_FROM_32_TO_67_MS);
    struct views views = views_of(path, "near", "50ms");
    assert_both_waited(views, 2 * 9);
    assert_both_left_out(views, 1, 71 - 50);
}

/* From 40 ms on, a trace that stops at 75 ms has only the wait that ends at 71 ms. */
TEST(a_sum_of_which_everything_is_left_out_is_unknown)
{
    const char *path =
        simulated("t", THREE_PERIODIC_THREADS BREAK_FROM_32_TO_67_MS "machine duration=75ms");
    struct views views = views_of(path, "near", "40ms");
    assert_both_left_out(views, 1, 71 - 40);
    assert_null(json_at(views.latency, "threads/0/waiting_ms"));
    assert_null(json_at(views.latency, "threads/0/off_cpu_ms"));
    /* Its wake-up came after the break, and it ran at once. */
    assert_near(json_number(views.latency, "threads/0/ready_ms"), 0, 0);
    assert_contains(
        output_of(run_etlcmp("stacks", path, "--waits", "-p", "near", "--from", "40ms")),
        "Where threads waited is unknown");
}

#define MIXER "mixer.exe (100), 104"
#define SWITCH_HEADER                                                                       \
    "CSwitch, TimeStamp, New Process Name ( PID), New TID, NPri, Old Process Name ( PID), " \
    "Old TID, OPri, OldState, Wait Reason, CPU\n"
#define IDLE "Idle (0), 0"
#define RUNS_AT(time) "CSwitch, " #time ", " MIXER ", 8, " IDLE ", 0, Running, Executive, 0\n"
#define PREEMPTED_AT(time) "CSwitch, " #time ", " IDLE ", 0, " MIXER ", 8, Ready, WrPreempted, 0\n"
#define WAITS_AT(time) "CSwitch, " #time ", " IDLE ", 0, " MIXER ", 8, Waiting, UserRequest, 0\n"
#define READIED_AT(time) "ReadyThread, " #time ", " IDLE ", " MIXER ", Unwait, 0, 0, \n"

/* mixer.exe stays on CPU 0. CPU 1 has a break from 15 to 120 ms, which only its end reveals. */
static const char *dump_with_a_long_break(void)
{
    static const char *const rows[] = {
        (SWITCH_HEADER),
        ("ReadyThread, TimeStamp, Process Name ( PID), ThreadID, Rdy Process Name ( PID), Rdy TID, "
         "AdjustReason, AdjustIncrement, CPU, InDPC\n"),
        RUNS_AT(10000),
        PREEMPTED_AT(12000),
        RUNS_AT(15000), /* a delay of 3 ms, which only touches the break */
        ("CSwitch, 15000, other.exe (200), 204, 8, " IDLE ", 0, Running, Executive, 1\n"),
        PREEMPTED_AT(20000),
        RUNS_AT(90000), /* a delay of 70 ms, inside the break */
        WAITS_AT(95000),
        ("CSwitch, 120000, " IDLE ", 0, other.exe (200), 208, 8, Waiting, UserRequest, 1\n"),
        READIED_AT(130000),
        RUNS_AT(134000), /* a wait that began in the break, then a delay of 4 ms that is clear */
        WAITS_AT(140000),
        READIED_AT(150000),
        RUNS_AT(151000), /* a wait of 10 ms, then a delay of 1 ms */
        "Stack, 151000, 104, mixer.exe!wait, mixer.exe!main\n",
        WAITS_AT(152000),
    };
    const char *text = "";
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        text = FORMAT("%s%s", text, rows[i]);
    return write_text("dump", text);
}

TEST(a_delay_inside_a_break_that_ends_later_is_left_out)
{
    struct views views = views_of(dump_with_a_long_break(), "mixer", "0s");
    json_object *thread = json_at(views.latency, "threads/0");
    assert_near(json_number(thread, "running_ms"), 2 + 5 + 5 + 6 + 1, 0);
    assert_near(json_number(thread, "waiting_ms"), 10, 0);
    assert_near(json_number(thread, "ready_ms"), 3 + 4 + 1, 0);
    assert_near(json_number(thread, "off_cpu_ms"), 3 + 10 + 1, 0);
    assert_near(json_number(thread, "ready_delay/count"), 3, 0);
    assert_near(json_number(thread, "ready_delay/worst_ms"), 4, 0);
    assert_near(json_number(views.latency, "worst_delays/0/delay_ms"), 4, 0);
    assert_near(json_number(views.waits, "tree/0/waited_ms"), 10 + 1, 0);
    assert_both_left_out(views, 2, (90 - 20) + (134 - 95));
}

TEST(missing_stacks_are_reported_even_if_every_wait_is_left_out)
{
    const char *path = write_text(
        "dump",
        SWITCH_HEADER RUNS_AT(10000)
            WAITS_AT(12000) "CSwitch, 13000, " IDLE
                            ", 0, other.exe (200), 204, 8, Waiting, UserRequest, 0\n" RUNS_AT(15000)
                                WAITS_AT(16000));
    struct outcome run = run_etlcmp("stacks", path, "--waits", "-p", "mixer");
    assert_status(run, EXITED_UNFIT);
    assert_contains(run.err, "the switches have no stacks");
    assert_contains(output_of(run_etlcmp("latency", path)),
                    "TIDs): unknown without the switches that are missing");
}

RUN_CASES(CASE(without_breaks_nothing_is_left_out), CASE(a_wait_across_lost_runs_is_left_out),
          CASE(waits_during_another_cpus_break_are_left_out),
          CASE(a_range_that_is_clear_of_the_break_gets_no_note),
          CASE(what_is_left_out_is_clipped_to_the_range),
          CASE(a_sum_of_which_everything_is_left_out_is_unknown),
          CASE(a_delay_inside_a_break_that_ends_later_is_left_out),
          CASE(missing_stacks_are_reported_even_if_every_wait_is_left_out))
