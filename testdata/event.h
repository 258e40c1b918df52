/* The events that a simulation logs, in time order, and the writers that put them in a file. */
#pragma once

#include "testdata/program.h"

#include <stdio.h>

#define SIM_START_FILETIME(scenario) \
    (INT64_C(133500000000000000) + (scenario)->day * INT64_C(864000000000))
#define SIM_TICK 15625 /* microseconds between clock ticks */

enum sim_event_kind {
    SIM_EVENT_SAMPLE,
    SIM_EVENT_SWITCH,
    SIM_EVENT_READY,
    SIM_EVENT_DPC,
    SIM_EVENT_ISR,
    SIM_EVENT_FRAMEWORK_CALL, /* ETL only */
    SIM_EVENT_INTERVAL,
    SIM_EVENT_MARK,
    SIM_EVENT_PROCESS,
    SIM_EVENT_THREAD,
    SIM_EVENT_IMAGE,
    SIM_EVENT_METHOD,
    SIM_EVENT_HOST,
    SIM_EVENT_PROCESSOR,
    SIM_EVENT_SERVICE,
    SIM_EVENT_NAMED,
};

/* Which record of a process, thread or image an event is. The values are the kernel's. */
enum sim_opcode {
    SIM_START = 1,
    SIM_END,
    SIM_START_RUNDOWN,
    SIM_END_RUNDOWN,
};

/* Each kind uses only some of the fields. A NULL thread or process stands for Idle. */
struct sim_event {
    enum sim_event_kind kind;
    int64_t time;
    int64_t cpu;
    const struct sim_thread *thread; /* sampled, switched in, readied, started or ended */
    const struct sim_thread *old;    /* switched out, or the one that readied `thread` */
    const struct code_stack *stack;  /* of a sample, a switch or a wake-up; may be NULL */
    const struct code_function *function;
    enum sim_opcode opcode;
    const struct sim_process *process;
    const struct code_module *module;
    const char *text;
    const struct sim_injection *named; /* the line of a named event or a framework call */
    int64_t service_tag;
    int64_t length; /* of a DPC, an ISR or the new interval */
    int64_t old_interval;
    bool is_in_dpc, is_in_isr; /* of a sample; the first of a wake-up too */
    bool old_waits;            /* `old` was switched out to wait; if false, it was preempted */
};

/* There is one writer for each file format. finish() frees the state that start() returned. */
struct writer {
    void *(*start)(const struct scenario *scenario, FILE *file);
    void (*write)(void *state, const struct sim_event *event);
    void (*finish)(void *state);
};

extern const struct writer etl_writer;
extern const struct writer dump_writer;
extern const struct writer xml_writer;

static inline uint32_t sim_tid(const struct sim_thread *thread)
{
    return thread ? (uint32_t)thread->tid : 0;
}

/* The stack of a wake-up is the waker's. */
static inline const struct sim_thread *sim_stack_owner(const struct sim_event *event)
{
    return event->kind == SIM_EVENT_READY ? event->old : event->thread;
}

static inline const struct sim_process *sim_process_of(const struct scenario *scenario,
                                                       const struct sim_thread *thread)
{
    return thread ? array_at(&scenario->processes, thread->process) : NULL;
}

static inline uint32_t sim_pid(const struct sim_process *process)
{
    return process ? (uint32_t)process->pid : 0;
}
