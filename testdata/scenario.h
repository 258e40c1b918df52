/* What to simulate. testdata/README.md has the language. Times are whole microseconds. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>

#define FOREVER (INT64_MAX / 4)
#define ANY_CPU (-1)

/* Each of these enums is in the order of the words of its setting in scenario.c. */
enum sim_format {
    FORMAT_ETL,
    FORMAT_DUMP,
    FORMAT_XML
};
enum sim_clock {
    CLOCK_COUNTER,
    CLOCK_SYSTEM,
    CLOCK_CYCLES
};
enum sim_codec {
    CODEC_NONE,
    CODEC_XPRESS,
    CODEC_LZNT1,
    CODEC_HUFFMAN
};
enum sim_headers {
    HEADERS_USUAL,
    HEADERS_SYSTEM,
    HEADERS_COMPACT,
    HEADERS_COUNTERS
};
enum sim_switches {
    SWITCHES_V2,
    SWITCHES_V5,
    SWITCHES_COMPACT,
    SWITCHES_NONE
};
enum sim_stacks {
    STACKS_PLAIN,
    STACKS_KEYS,
    STACKS_NONE
};
enum sim_rundown {
    RUNDOWN_BOTH,
    RUNDOWN_END,
    RUNDOWN_NONE
};

enum sim_framework {
    FRAMEWORK_NONE,
    FRAMEWORK_UNNAMED, /* the framework runs the routine, and logs no record of its own */
    FRAMEWORK_POINTER,
    FRAMEWORK_TIMED,
};

/* What a thread does after some work. These too are in the order of their words. */
enum sim_action {
    ACTION_LOCK,
    ACTION_UNLOCK,
    ACTION_GET,
    ACTION_PUT,
    ACTION_IO,
    ACTION_SLEEP,
    ACTION_END, /* of its steps */
};

struct sim_step {
    int64_t work;
    enum sim_action action;
    const char *name; /* of a lock, a queue or a driver */
    int64_t length;   /* of an I/O or a sleep */
};

struct sim_process {
    const char *name;
    int64_t pid, parent, from, to, exit_code;
    int64_t copies, every, ids;
    int64_t is_unsampled;
    const char *command_line;
    const char *services; /* with commas between them; their tags count from 1 */
};

/* A thread's true figures, as far as the trace can show them. README.md has the rules. */
struct sim_truth {
    int64_t cpu_usage, dpc_isr, samples, ticks;
    int64_t run_time; /* all that it ran, logged or not */
    int64_t dpc_samples, isr_samples;
    int64_t ready, ready_delays, worst_ready; /* the sum, number and maximum of its ready delays */
    int64_t waiting;
    int64_t off_cpu;
    int64_t off_cpu_after_waits; /* the part of off_cpu where it was switched out to wait */
};

/* What became of the switches that were not logged. */
struct sim_loss_truth {
    int64_t breaks;
    int64_t lost_switches;       /* by a `loss` line */
    int64_t undetectable_losses; /* with any of these, no reader can match the threads' truth */
};

struct sim_thread {
    const char *name, *stacks, *wait_stack, *wake_stack;
    char *steps_text;
    size_t first_step; /* in the scenario's `steps`, if it has any */
    int64_t tid, cpu, priority, from, to, copies;
    int64_t run, spread, period, wait, has_timer;
    int64_t kept_percent, sampled_as, exits, service_tag, walk;
    size_t process;
    struct sim_truth truth;
};

enum sim_state_kind {
    STATE_UNKNOWN,
    STATE_RUNNING,
    STATE_READY,
    STATE_WAITS_FOR_THREAD,
    STATE_WAITS_FOR_TIMER,
    STATE_WAITS_FOR_DEVICE,
};

/* What a thread did for a while, where the trace can show that. */
struct sim_state {
    int64_t start, end;
    enum sim_state_kind kind;
    const struct sim_thread *thread;
    const struct sim_thread *waker; /* for STATE_WAITS_FOR_THREAD */
};

struct sim_module {
    const char *name, *pdb, *guid;
    int64_t age;
};

/* An injection is something that a scenario line makes happen at a set time, or periodically. */
enum sim_injection_kind {
    INJECT_DPC,
    INJECT_ISR,
    INJECT_STALL,
    INJECT_LOSS,
    INJECT_INTERVAL,
    INJECT_MARK,
    INJECT_EVENT,
};

/* How a trace describes a named event. */
enum sim_description {
    DESCRIBED_BY_ITSELF,
    DESCRIBED_BY_MANIFEST,
    DESCRIBED_BY_MERGE,
    DESCRIBED_BY_NOTHING,
};

struct sim_injection {
    enum sim_injection_kind kind;
    const char *text;
    int64_t cpu, at, length, period;
    int64_t framework, delays_work;
    /* For a named event. `text` and `number` are its two fields. */
    const char *provider, *name;
    int64_t description, opcode, pid, tid, activity, number;
};

struct scenario {
    const char *host;
    int64_t cpus, duration, seed, build, mhz;
    const char *model;
    int64_t interval, jitter, is_tickless, tracer_cost, samples_from, samples_to;
    int64_t slowness, is_counter_driven;
    int64_t switches_from, has_ready, lacks_threads, lacks_interval, lacks_interrupts;

    int64_t format, pointer_size, clock, frequency, codec, headers, switches, stacks, rundown;
    int64_t limit_mb, buffer_kb, ring, is_unclosed, events_lost;
    int64_t late_end, header_cpus, first_buffer, wait_reasons, has_wide_marks, cuts_names;

    UT_array processes, threads, modules, injections, steps;
    int64_t day; /* of the recording, from 17 January 2024 */
    int64_t keeps_history;
    UT_array history; /* struct sim_state, in no order */
    struct sim_loss_truth truth;
    char *text; /* what the strings point into */
};

/* Call scenario_free() whether this succeeds or not. */
bool scenario_parse(struct scenario *scenario, const char *text, struct error *error);
void scenario_free(struct scenario *scenario);
