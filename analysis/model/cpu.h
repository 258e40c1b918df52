/*
 * One CPU's events, turned into weighted samples, runs, breaks and interrupts. This is the only
 * place that has those rules: the first pass and the replay both go through cpu_step().
 */
#pragma once

#include "analysis/model/framework.h"
#include "analysis/model/machine.h"
#include "analysis/model/nesting.h"

/* The events that cpu_step() takes. */
#define CPU_EVENTS \
    (WANT_EVENT(EVENT_SAMPLE) | WANT_EVENT(EVENT_SWITCH) | WANT_EVENT(EVENT_INTERRUPT))

struct sample {
    int64_t time;
    int64_t weight;
    int64_t interval;
    int64_t previous; /* the time of its CPU's previous sample, or NEVER */
    uint64_t address;
    const struct thread *thread; /* NULL outside the range */
    uint16_t cpu;
    uint8_t flags; /* enum sample_flag */
    bool is_idle;  /* known outside the range too */
};

/* A thread's time on a CPU, from one switch to the next. It is not clipped to the range. */
struct run {
    struct span span;
    const struct thread *thread;
    uint16_t cpu;
    bool ends_in_wait;
};

enum span_kind {
    SPAN_EDGE,  /* before the CPU's first switch */
    SPAN_BREAK, /* switches are missing in it, so it belongs to nobody */
    SPAN_RUN,
};

/* The time up to a switch, since the one before it on that CPU. */
struct cpu_span {
    enum span_kind kind;
    struct run run;            /* its thread counts only for SPAN_RUN */
    const struct thread *next; /* the thread that is switched in; NULL if unknown */
    int64_t last_sample;       /* on that CPU so far; NEVER if none has been read */
};

/* A DPC or an ISR. */
struct interrupt {
    struct span span;
    int64_t own_time;     /* without that of others inside it */
    int64_t since_switch; /* the part of `own_time` in the range and after the latest switch */
    uint64_t routine;     /* the real driver's, where the driver framework names that */
    const struct thread *interrupted; /* NULL if unknown */
    uint16_t cpu;
    uint8_t kind; /* enum interrupt_kind */
    uint8_t vector;
    bool encloses_sample; /* it is the innermost ISR around a sample; only if samples are read */
};

/* Whether it is the sampler's own ISR. That is known only after the first pass. */
static inline bool interrupt_is_sampling_isr(const struct interrupt *interrupt,
                                             const struct machine *machine)
{
    const struct trace_counts *counts = &machine->counts;
    return counts->sampling_routine ? interrupt->routine == counts->sampling_routine
                                    : interrupt->encloses_sample && counts->has_sampling_isr;
}

/* What a pass does with each result. */
struct cpu_handlers {
    const struct thread *(*thread_at)(void *context, uint32_t tid, int64_t time);
    void (*sample)(void *context, const struct sample *sample);
    void (*span)(void *context, const struct cpu_span *span, const struct switch_event *record);
    void (*interrupt)(void *context, const struct interrupt *interrupt);
    /* A threaded DPC can begin before a switch. This gets what it took of each earlier run. */
    void (*interrupted_run)(void *context, const struct run *part);
    /* Gets each piece of what a DPC or an ISR took since the latest switch. May be NULL. */
    void (*interrupted_span)(void *context, uint16_t cpu, struct span piece);
};

struct cpu {
    const struct intervals *intervals;
    struct range range;
    int64_t rounding; /* by which an ISR can seem to start after a sample that is inside it */
    uint16_t number;

    int64_t last_sample;
    bool awaits_sampling_isr;

    int64_t first_switch; /* these two are NEVER until there is one */
    int64_t last_switch;
    int64_t unbroken_since; /* there are only runs from here to the last switch */
    uint32_t tid;           /* switched in by the last switch */
    const struct thread *running;
    bool is_damaged; /* set this if switches may be missing since the last */

    struct framework_calls framework;
    struct nesting nesting;
};

/* One for each of the machine's CPUs. Release the array with free(). */
struct cpu *cpus_create(const struct machine *machine, struct range range);

/* In place of cpu_take_sample(), for a sample that nobody needs. Later events depend on its time.
 */
ALWAYS_INLINE void cpu_skip_sample(struct cpu *cpu, int64_t time)
{
    cpu->last_sample = time;
    cpu->awaits_sampling_isr = true;
}

ALWAYS_INLINE void cpu_take_sample(struct cpu *cpu, const struct event *event,
                                   const struct cpu_handlers *handlers, void *context)
{
    int64_t time = event->time;
    int64_t interval = interval_at(cpu->intervals, time);
    struct sample sample = {
        .time = time,
        .weight = sample_weight(cpu->last_sample, time, interval),
        .interval = interval,
        .previous = cpu->last_sample,
        .address = event->sample.address,
        .cpu = cpu->number,
        .flags = event->sample.flags,
        .is_idle = event->sample.tid == 0,
    };
    if (range_holds(&cpu->range, time))
        sample.thread =
            event->sample.tid == cpu->tid && cpu->running && time < cpu->running->life.span.end
                ? cpu->running
                : handlers->thread_at(context, event->sample.tid, time);
    cpu_skip_sample(cpu, time);
    handlers->sample(context, &sample);
}

ALWAYS_INLINE void cpu_take_switch(struct cpu *cpu, const struct event *event,
                                   const struct cpu_handlers *handlers, void *context)
{
    const struct switch_event *record = &event->context_switch;
    int64_t time = event->time;
    bool is_run = cpu->running && cpu->tid == record->old_tid && !cpu->is_damaged;
    struct cpu_span span = {
        .kind = is_run                      ? SPAN_RUN
                : cpu->last_switch == NEVER ? SPAN_EDGE
                                            : SPAN_BREAK,
        .run = {{cpu->last_switch, time},
                cpu->running,
                cpu->number,
                record->old_state == THREAD_WAITING},
        .last_sample = cpu->last_sample,
    };
    if (record->new_tid != ID_UNKNOWN)
        span.next = handlers->thread_at(context, record->new_tid, time);
    nesting_leave_uncovered(&cpu->nesting, time, cpu->running);
    if (span.kind == SPAN_EDGE)
        cpu->first_switch = time;
    if (!is_run)
        cpu->unbroken_since = time;
    cpu->last_switch = cpu->nesting.counted_to = time;
    cpu->tid = record->new_tid;
    cpu->running = span.next;
    cpu->is_damaged = false;
    handlers->span(context, &span, record);
}

struct covered_time {
    int64_t all;
    int64_t since_switch;
};

/* For a DPC or an ISR that began before `counted_to`: takes what is uncovered since `start`. */
struct covered_time cpu_cover_earlier(struct cpu *cpu, int64_t start,
                                      const struct cpu_handlers *handlers, void *context);

ALWAYS_INLINE void cpu_take_interrupt(struct cpu *cpu, const struct event *event,
                                      const struct cpu_handlers *handlers, void *context)
{
    if (event_is_framework_call(event)) {
        framework_add_call(&cpu->framework, event);
        return;
    }
    struct span span = {event->interrupt.start, event->time};
    struct span latest_part = span;
    struct covered_time earlier = {0};
    if (span.start < cpu->nesting.counted_to) {
        earlier = cpu_cover_earlier(cpu, span.start, handlers, context);
        latest_part.start = cpu->nesting.counted_to;
    } else {
        nesting_leave_uncovered(&cpu->nesting, span.start, cpu->running);
    }
    cpu->nesting.counted_to = span.end;
    if (handlers->interrupted_span)
        handlers->interrupted_span(context, cpu->number, latest_part);
    struct interrupt interrupt = {
        .span = span,
        .own_time = earlier.all + span_length(latest_part),
        .since_switch = earlier.since_switch + range_overlap(&cpu->range, latest_part),
        .routine = cpu->framework.count > 0 ? framework_take_routine(&cpu->framework, event)
                                            : event->interrupt.routine,
        .interrupted = cpu->running,
        .cpu = cpu->number,
        .kind = event->interrupt_kind,
        .vector = event->vector,
    };
    /* Of the ISRs around a sample, the innermost is the first to end. */
    if (cpu->awaits_sampling_isr && interrupt.kind == INTERRUPT_ISR &&
        span.start <= cpu->last_sample + cpu->rounding) {
        interrupt.encloses_sample = true;
        cpu->awaits_sampling_isr = false;
    }
    handlers->interrupt(context, &interrupt);
}

/*
 * Takes the CPU's next event, and returns false if it is of another kind than these three. With
 * constant `handlers`, the compiler fuses them into the caller's loop.
 */
ALWAYS_INLINE bool cpu_step(struct cpu *cpu, const struct event *event,
                            const struct cpu_handlers *handlers, void *context)
{
    if (event->kind == EVENT_SAMPLE)
        cpu_take_sample(cpu, event, handlers, context);
    else if (event->kind == EVENT_INTERRUPT)
        cpu_take_interrupt(cpu, event, handlers, context);
    else if (event->kind == EVENT_SWITCH)
        cpu_take_switch(cpu, event, handlers, context);
    else
        return false;
    return true;
}

/* A cheap guess at the thread that an event switches in, for prefetching. May be NULL or wrong. */
static inline const struct thread *likely_next_thread(const struct machine *machine,
                                                      const struct event *event)
{
    return event->kind == EVENT_SWITCH
               ? machine->table.recent[recent_slot(event->context_switch.new_tid)]
               : NULL;
}
