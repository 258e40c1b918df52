/*
 * What a trace says of the machine that it was recorded on: who existed, what code they had, how it
 * was sampled, and what was not seen. The first pass fills it in. After that it is frozen, and
 * analyses get only a const pointer to it.
 */
#pragma once

#include "analysis/model/breaks.h"
#include "analysis/model/intervals.h"
#include "analysis/model/marks.h"
#include "analysis/model/process_table.h"
#include "etl/trace.h"

/* The facts that machine_apply() needs. It also takes CODE_FACTS if the machine keeps code. */
#define MACHINE_FACTS \
    (PROCESS_FACTS | WANT_FACT(FACT_INTERVAL) | WANT_FACT(FACT_MARK) | WANT_FACT(FACT_HOST))

/* Of the whole trace, whatever the range. */
struct trace_counts {
    uint64_t samples;
    uint64_t steady_samples; /* those that follow another with none missing */
    int64_t jitter_sum;      /* how far the time between those was from the interval, in all */
    struct span sampled;     /* from the first sample to the last */

    uint64_t switches;
    uint64_t breaks;
    int64_t break_time;
    struct span switched; /* from the latest of the CPUs' first switches to the earliest last */

    uint64_t interrupts; /* DPCs and ISRs */
    uint64_t overlong_interrupts;
    uint64_t enclosed_samples; /* inside an ISR */
    int64_t enclosing_time;    /* of those ISRs */
    bool has_sampling_isr;     /* nearly every sample is enclosed, so those are the sampler's own */
};

struct machine {
    struct trace_info info; /* its `member` is the machine's own copy */
    char *host;             /* may be NULL */
    UT_array marks;         /* struct mark, in time order */
    uint64_t marks_left_out;
    struct intervals intervals;
    struct trace_counts counts;
    struct breaks breaks;
    UT_array pauses; /* struct span: no CPU was sampled for at least `shortest_pause` */
    int64_t shortest_pause;
    UT_array record_counts; /* struct record_count, if they were asked for */
    struct process_table table;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration. */
#define EACH_PROCESS(name, machine) \
    ARRAY_EACH_POINTER (const struct process, name, &(machine)->table.processes)
#define EACH_THREAD(name, machine) \
    ARRAY_EACH_POINTER (const struct thread, name, &(machine)->table.threads)
/* NOLINTEND(bugprone-macro-parentheses) */

/* It starts with no process but Idle. Without `keeps_code`, addresses cannot be named later. */
struct machine *machine_create(const struct trace_info *info, bool keeps_code);
void machine_free(struct machine *machine);

/* Facts must come in time order. */
void machine_apply(struct machine *machine, const struct fact *fact);
/* After the last fact. `info` is what is known of the trace by then. */
void machine_freeze(struct machine *machine, struct trace_info info);

static inline size_t machine_process_count(const struct machine *machine)
{
    return array_count(&machine->table.processes);
}

static inline size_t machine_thread_count(const struct machine *machine)
{
    return array_count(&machine->table.threads);
}

/* When the sampler was running and every CPU's switches were being logged. May be empty. */
static inline struct span machine_fully_recorded(const struct machine *machine)
{
    return span_clip(machine->counts.sampled, machine->counts.switched);
}
