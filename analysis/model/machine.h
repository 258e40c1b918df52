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
#define MACHINE_FACTS                                                                         \
    (PROCESS_FACTS | WANT_FACT(FACT_INTERVAL) | WANT_FACT(FACT_MARK) | WANT_FACT(FACT_HOST) | \
     WANT_FACT(FACT_CPU_MODEL) | WANT_FACT(FACT_SAMPLER_ON))

/*
 * The times from one of a CPU's samples to its next that are over 1.1 intervals. A skip is one of
 * 1.5 intervals or more, in which a whole sample is missing.
 */
struct sample_delays {
    uint64_t count; /* these three leave out the pauses */
    double sum;     /* in intervals */
    double squares;
    uint64_t skips;      /* pauses included */
    int64_t short_skips; /* the time that has no Weight: in skips of a few intervals, */
    int64_t long_skips;  /* in longer ones, */
    int64_t pauses;      /* and in those of PAUSE_INTERVALS or more */
};

/* How one CPU's events begin and end. A time is NEVER if there is no such event. */
struct cpu_edges {
    struct span sampled;
    struct span switched;
    uint32_t first_tid;               /* the thread that the first switch leaves */
    const struct thread *last_thread; /* the one that the last switch starts; may be NULL */
};

/* Of the whole trace, whatever the range. */
struct trace_counts {
    uint64_t samples;
    uint64_t idle_samples;
    uint64_t steady_samples; /* those that follow another with none missing */
    int64_t jitter_sum;      /* how far the time between those was from the interval, in all */
    struct span sampled;     /* from the first sample to the last */
    struct sample_delays delays;

    uint64_t switches;
    uint64_t breaks;
    int64_t break_time;
    struct span switched;     /* from the latest of the CPUs' first switches to the earliest last */
    struct span any_switched; /* from the first switch on any CPU to the last */

    uint64_t interrupts; /* DPCs and ISRs */
    uint64_t overlong_interrupts;
    uint64_t enclosed_samples; /* inside an ISR */
    int64_t enclosing_time;    /* of those ISRs */
    bool has_sampling_isr;     /* nearly every sample is enclosed, so those are the sampler's own */
    /* The routine of the sampler's ISRs, if they share one that no other interrupt has; or 0. */
    uint64_t sampling_routine;
};

struct machine {
    struct trace_info info; /* its `member` is the machine's own copy */
    char *host;             /* may be NULL */
    char *cpu_model;        /* likewise */
    /* From the start to when the recording was stopped, which can be before the trace's end. */
    struct span recorded;
    int64_t end_rundown; /* when it began; 0 if there is none */
    bool was_sampler_on;
    bool has_start_events; /* which can begin phases; false unless they were looked for */
    UT_array marks;        /* struct mark, in time order */
    uint64_t marks_left_out;
    struct intervals intervals;
    struct trace_counts counts;
    struct breaks breaks;
    UT_array pauses; /* struct span: no CPU was sampled for at least `shortest_pause` */
    int64_t shortest_pause;
    struct span_set cpu_pauses; /* likewise, but for any one CPU */
    UT_array cpu_edges;         /* struct cpu_edges, by CPU; empty if there are no events */
    UT_array record_counts;     /* struct record_count, if they were asked for */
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

/* Only merging an ETL file adds the records that identify its images' PDB files. */
static inline bool machine_is_unmerged(const struct machine *machine)
{
    const struct code_store *code = &machine->table.code;
    return !machine->info.is_text_export && code->keeps_history &&
           map_count(&code->spellings) > 0 && map_count(&code->pdbs) == 0;
}

/* By how much a DPC or an ISR can seem to start late: an export rounds its end and its length. */
static inline int64_t machine_rounding(const struct machine *machine)
{
    return machine->info.resolution >= MICROSECOND ? machine->info.resolution : 0;
}

/* From the first sample or switch to the last. */
static inline struct span machine_events(const struct machine *machine)
{
    const struct trace_counts *counts = &machine->counts;
    return (struct span){MIN(counts->sampled.start, counts->any_switched.start),
                         MAX(counts->sampled.end, counts->any_switched.end)};
}

/* When the sampler was running and every CPU's switches were being logged. May be empty. */
static inline struct span machine_fully_recorded(const struct machine *machine)
{
    return span_clip(machine->counts.sampled, machine->counts.switched);
}
