/*
 * A pass over a trace after the first. It turns the events into runs, waits, samples and interrupts
 * once, for any number of consumers, so that they all see the same schedule.
 */
#pragma once

#include "analysis/model/waits.h"

#include <stdio.h>

/* A switch as it was logged, for a consumer that lists the switches themselves. */
struct logged_switch {
    int64_t time;
    uint16_t cpu;
    const struct thread *old_thread; /* either is NULL if the machine does not have it */
    const struct thread *new_thread;
    int8_t new_priority;     /* may be PRIORITY_UNKNOWN */
    bool is_preemption;      /* the old thread could have gone on */
    int64_t previous_switch; /* on this CPU, or NEVER */
    int64_t new_left_at;     /* when the new thread was last switched out, or NEVER */
    const struct switch_event *record;
};

/* Some samples of one thread. */
struct sample_sum {
    const struct thread *thread;
    int64_t time; /* of one of them */
    uint64_t samples;
    int64_t weight;
};

/*
 * An analysis, as the replay sees it. It sets only the functions that it needs, and only the
 * records behind those are read. What a function gets is valid during the call, and threads for as
 * long as the machine. A run, a wait or an interrupt comes when it ends, whatever the range and
 * selection.
 */
struct consumer {
    void *context;
    void (*sample)(void *context, const struct sample *sample); /* only those in the range */
    /*
     * With these two, Idle's samples, which are most samples, come as sums in place of `sample`.
     * The first gives the span around a sample whose samples may be in the same sum.
     */
    struct span (*span_to_sum)(void *context, int64_t time);
    void (*idle_sum)(void *context, const struct sample_sum *sum);
    void (*run)(void *context, const struct run *run);
    void (*span)(void *context, const struct cpu_span *span); /* runs, breaks and edges alike */
    void (*interrupt)(void *context, const struct interrupt *interrupt);
    void (*interrupted_run)(void *context, const struct run *part); /* see struct cpu_handlers */
    void (*interrupted_span)(void *context, uint16_t cpu, struct span piece);

    /*
     * Each CPU's events always come in order. With this, all events and facts do. Without it, a
     * function for waits, wakes, switches or stacks brings ORDER_THREADS (etl/trace.h).
     */
    bool needs_time_order;
    void (*wait)(void *context, const struct wait *wait);
    void (*unfinished_wait)(void *context, const struct wait *wait); /* just before `finish` */
    void (*wake)(void *context, const struct wake *wake);
    void (*logged_switch)(void *context, const struct logged_switch *logged);
    /* `thread` is NULL if the machine does not have it, and `cpu` may be CPU_UNKNOWN. */
    void (*stack)(void *context, const struct thread *thread, uint16_t cpu,
                  const struct stack_event *stack);
    void (*stack_key)(void *context, const struct stack_event *definition);
    void (*gap)(void *context, const struct event *gap); /* an EVENT_GAP */
    void (*fact)(void *context, const struct fact *fact);
    uint32_t facts; /* the kinds that `fact` needs, as WANT_FACT() */

    bool ignores_idle; /* so thread 0's samples, stacks and runs may be left out */
    /* Unless it is 0, only the samples before it are needed. If all consumers set it, the replay
     * ends there. */
    int64_t samples_until;
    FILE *output; /* if this is set, an error in writing to it ends the replay early */
    void (*finish)(void *context); /* if the replay reaches the end */
};

bool consumer_takes_only_samples_and_runs(const struct consumer *consumer);

/* Takes up to 32 consumers. Returns TRACE_END, TRACE_FAILED with the error, or TRACE_BATCH if it
 * has ended early. */
enum trace_step replay_trace(struct trace *trace, const struct machine *machine, struct range range,
                             const struct consumer *consumers, size_t count, struct error *error);
