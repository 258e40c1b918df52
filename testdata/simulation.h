/* The state that the parts of a simulation share. */
#pragma once

#include "base/map.h"
#include "testdata/event.h"
#include "testdata/timer_queue.h"
#include "testdata/truth.h"

/* A thread's state in the scheduler. */
struct task {
    struct sim_thread *thread;
    const UT_array *stacks; /* NULL if it has none */
    const UT_array *wait_stacks;
    const UT_array *wake_stacks;
    const struct code_function *entry;
    uint64_t random;
    int64_t next_period;
    int64_t work_left;           /* the CPU time that it needs before it waits again */
    struct off_cpu_span off_cpu; /* the one in progress, while it is not running */
    const struct sim_step *step; /* the one that it is working on; NULL if it has no steps */
    bool is_blocked;             /* by its step: a lock, a queue, an I/O or a sleep */
    size_t io_cpu;               /* that completes its I/O */
};

struct processor {
    struct task *running; /* NULL for Idle */
    int64_t switched_at;
    bool was_logged;              /* whether the switch at `switched_at` is in the trace */
    int64_t dpc_isr_time;         /* since that switch */
    UT_array queue;               /* the ready queue: struct task *, in order of arrival */
    int64_t busy_until;           /* the end of the DPCs and ISRs in progress */
    int64_t dpc_until, isr_until; /* likewise, but of one kind, and not the sampler's own */
    int64_t timer_expired_at;
    const struct code_function *io_routine; /* of the latest I/O completion */
    int64_t stalled_until;                  /* no samples are logged before this */
    int64_t loses_switches_until;
    int64_t next_tick;
};

struct simulation {
    struct scenario *scenario;
    struct program program;
    const struct writer *writer;
    void *output;
    FILE *file;
    uint64_t events;
    bool is_past_limit; /* of the file's size, so nothing more is logged */
    struct truth_counter *truth;
    UT_array timers;
    int64_t now;
    int64_t interval;
    /* The sampler has its own random numbers, so that its settings do not change the schedule. */
    uint64_t sampler_random;
    struct task *tasks;
    struct processor *processors;
    struct map objects; /* the locks and queues, by name */
    const struct code_function *idle_loop;
    const struct code_function *sampling_routine;
};

/* Keeps a CPU in a DPC or an ISR for a while. */
static inline void processor_interrupt(const struct simulation *sim, struct processor *processor,
                                       int64_t length)
{
    int64_t end = sim->now + length;
    processor->dpc_isr_time += MAX(end - MAX(processor->busy_until, sim->now), 0);
    processor->busy_until = MAX(processor->busy_until, end);
}

/*
 * Timers and I/O completions come at least 2 us after other DPCs and timers, so that even a dump,
 * whose times are rounded, tells them apart.
 */
static inline int64_t processor_next_dpc_time(const struct processor *processor)
{
    return MAX(processor->dpc_until, processor->timer_expired_at) + 2;
}

/* simulator.c */
void log_event(struct simulation *sim, struct sim_event event);

/* scheduler.c */
void scheduler_start(struct simulation *sim, size_t index);
void scheduler_wake(struct simulation *sim, size_t index);
/* Ends a task's wait, by what `cpu` is doing now. */
void scheduler_wake_from(struct simulation *sim, struct task *task, size_t cpu,
                         enum sim_state_kind cause);
/* The next piece of a task's work, with its spread. */
int64_t scheduler_draw_work(struct task *task);
void scheduler_dispatch(struct simulation *sim, size_t cpu);

/* steps.c */
struct map steps_create_objects(void);
void steps_start(struct simulation *sim, struct task *task);
/* For the running task, once its work is done. Returns its further work, or 0 if it must wait. */
int64_t steps_act(struct simulation *sim, struct task *task, size_t cpu);
/* Moves on to the next step, or from the last to the first. */
void steps_advance(const struct simulation *sim, struct task *task);
void steps_fire_io_timer(struct simulation *sim, struct timer timer);
void steps_finish(struct simulation *sim);

/* rundown.c */
void log_thread(struct simulation *sim, size_t thread, enum sim_opcode opcode);
void log_process(struct simulation *sim, size_t process, enum sim_opcode opcode);
void log_rundown(struct simulation *sim, enum sim_opcode opcode);
