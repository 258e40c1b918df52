/* The state that the parts of a simulation share. */
#pragma once

#include "testdata/event.h"
#include "testdata/timer_queue.h"
#include "testdata/truth.h"

/* A thread's state in the scheduler. */
struct task {
    struct sim_thread *thread;
    const UT_array *stacks; /* NULL if it has none */
    const UT_array *wait_stacks;
    const struct code_function *entry;
    uint64_t random;
    int64_t next_period;
    int64_t work_left;           /* the CPU time that it needs before it waits again */
    struct off_cpu_span off_cpu; /* the one in progress, while it is not running */
};

struct processor {
    struct task *running; /* NULL for Idle */
    int64_t switched_at;
    bool was_logged;              /* whether the switch at `switched_at` is in the trace */
    int64_t dpc_isr_time;         /* since that switch */
    UT_array queue;               /* the ready queue: struct task *, in order of arrival */
    int64_t busy_until;           /* the end of the DPCs and ISRs in progress */
    int64_t dpc_until, isr_until; /* likewise, but of one kind, and not the sampler's own */
    int64_t stalled_until;        /* no samples are logged before this */
    int64_t loses_switches_until;
    int64_t next_tick;
};

struct simulation {
    struct scenario *scenario;
    struct program program;
    const struct writer *writer;
    void *output;
    struct truth_counter *truth;
    UT_array timers;
    int64_t now;
    int64_t interval;
    /* The sampler has its own random numbers, so that its settings do not change the schedule. */
    uint64_t sampler_random;
    struct task *tasks;
    struct processor *processors;
    const struct code_function *idle_loop;
    const struct code_function *sampling_routine;
};

static inline void log_event(const struct simulation *sim, struct sim_event event)
{
    const struct scenario *scenario = sim->scenario;
    if ((event.kind == SIM_EVENT_THREAD && scenario->lacks_threads) ||
        (event.kind == SIM_EVENT_INTERVAL && scenario->lacks_interval) ||
        ((event.kind == SIM_EVENT_DPC || event.kind == SIM_EVENT_ISR) &&
         scenario->lacks_interrupts))
        return;
    event.time = sim->now;
    sim->writer->write(sim->output, &event);
}

/* scheduler.c */
void scheduler_start(struct simulation *sim, size_t index);
void scheduler_wake(struct simulation *sim, size_t index);
void scheduler_dispatch(struct simulation *sim, size_t cpu);

/* rundown.c */
void log_thread(const struct simulation *sim, size_t thread, enum sim_opcode opcode);
void log_process(const struct simulation *sim, size_t process, enum sim_opcode opcode);
void log_rundown(const struct simulation *sim, enum sim_opcode opcode);
