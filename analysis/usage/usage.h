/*
 * Weight beside CPU Usage for every thread and process of a machine, over one range. It does not
 * depend on a selection, and does not change once it is made.
 */
#pragma once

#include "analysis/usage/attribution.h"
#include "analysis/usage/hotspots.h"
#include "analysis/usage/verdict.h"

struct usage_request {
    struct range range;
    bool excludes_dpc_isr;
};

/* A process's figures, or those of some of its threads. */
struct group_usage {
    struct figures figures;
    struct verdict verdict;
    int64_t untagged; /* if services share the process, the time of the threads that name none */
};

/* What it means that a CPU has no samples for a while. */
enum sampling {
    SAMPLING_ALWAYS,   /* idle CPUs are sampled too, so those samples are missing */
    SAMPLING_AWAKE,    /* idle CPUs sleep, so it was probably idle */
    SAMPLING_FILTERED, /* only some processes' samples were kept, so it means nothing */
};

struct usage {
    const struct machine *machine;
    struct usage_request request;
    struct range range; /* the request's, within the trace: what percentages are of */
    double capacity;    /* the range times the CPUs; 0 if that is unknown */
    struct sampler sampler;
    struct measures has;

    UT_array accounts;   /* struct account, by thread index */
    UT_array verdicts;   /* struct verdict, likewise */
    UT_array processes;  /* struct group_usage, by process index */
    struct figures busy; /* of every process but Idle */

    struct map long_interrupts; /* struct long_interrupts */
    struct agreement agreement;
    enum sampling sampling;
    double steady_share; /* of the samples, those one interval after another; NAN if unknown */
    /* The parts of the range in which each measure may lack some CPU's work. */
    struct span_set missed[MEASURES];
    struct span complete[MEASURES]; /* the longest span without any; empty if unknown */
    int64_t seen_length; /* how much of the range the recording went on for; 0 if that is unknown */
    /* What was asked for after the stop or, in an older summary, the part without events. */
    int64_t unrecorded_length;
    int64_t unowned; /* the CPU time of the threads that have no process */
    bool is_contradicted;
    double loss; /* the share of the trace that its faults affect: 0 without any, 1 if unknown */
    struct diagnostics diagnostics;

    /* Tables and saved summaries have no events, so they state what is otherwise worked out. */
    bool is_stated;
    bool lacks_threads;
    struct hotspots stated_hotspots;
    struct span_set stated_spans; /* those of `range`, if it has several */

    UT_array stated_bands; /* struct bands, by process index; it may be too short */
    struct bands stated_busy_bands;
};

/* With no figures yet. Borrows the machine. */
struct usage *usage_create(const struct machine *machine);
void usage_free(struct usage *usage);

/*
 * Takes the accounts of a finished first pass, once the machine is frozen. `from_reader` is what
 * the trace's reader had to say. Where events are missing, it reads the trace again, and returns
 * NULL if that fails.
 */
struct usage *usage_of_accounts(struct attribution *attribution, struct trace *trace,
                                bool excludes_dpc_isr, const struct diagnostics *from_reader,
                                struct error *error);
/* Applies what is known only after the pass: the request, and whether there is a sampling ISR. */
void usage_adjust(const struct usage *usage, struct figures *figures);

/* For filling in figures that come without events. A call can move what an earlier one returned. */
struct figures *usage_edit_thread(struct usage *usage, const struct thread *thread);
struct verdict *usage_edit_verdict(struct usage *usage, const struct thread *thread);
struct group_usage *usage_edit_process(struct usage *usage, const struct process *process);
/* After the last of those, once the machine is frozen. */
void usage_finish_stated(struct usage *usage);

static inline const struct account *thread_account(const struct usage *usage,
                                                   const struct thread *thread)
{
    return array_at(&usage->accounts, thread->life.index);
}

static inline const struct figures *thread_figures(const struct usage *usage,
                                                   const struct thread *thread)
{
    return &thread_account(usage, thread)->figures;
}

/* Its runs and, where switches are missing, its samples. */
static inline void thread_add_windows(struct band_counter *counter, const struct usage *usage,
                                      const struct thread *thread)
{
    band_counter_add(counter, &thread_account(usage, thread)->windows);
    band_counter_add(counter, &thread_account(usage, thread)->unswitched_windows);
}

static inline const struct verdict *thread_verdict(const struct usage *usage,
                                                   const struct thread *thread)
{
    return array_at(&usage->verdicts, thread->life.index);
}

/* Of all its threads, whatever is selected. */
static inline const struct figures *whole_process_figures(const struct usage *usage,
                                                          const struct process *process)
{
    return &((const struct group_usage *)array_at(&usage->processes, process->life.index))->figures;
}

static inline int64_t process_untagged_time(const struct usage *usage,
                                            const struct process *process)
{
    return ((const struct group_usage *)array_at(&usage->processes, process->life.index))->untagged;
}

static inline const struct figures *usage_idle(const struct usage *usage)
{
    return whole_process_figures(usage, usage->machine->table.idle);
}

/* False if the measure found nothing in the span, and missed all of it on some CPU. */
bool usage_knows(const struct usage *usage, enum measure measure, struct span span, int64_t found);

/* The part of the range that lies before the recording was stopped. */
static inline struct range usage_recorded(const struct usage *usage)
{
    struct range recorded = usage->range;
    recorded.bounds = span_clip(recorded.bounds, usage->machine->recorded);
    return recorded;
}

/* Whether the range goes on to where the recording was stopped. */
static inline bool usage_ends_with_recording(const struct usage *usage)
{
    return usage->range.bounds.end >= usage->machine->recorded.end;
}

/* The sum of a process's selected threads, or of all of them if `selection` is NULL. */
struct group_usage usage_sum_threads(const struct usage *usage, const struct process *process,
                                     const struct selection *selection);
/* The verdict on the threads in `group`, whose figures add up to `sum`. */
struct verdict usage_judge_group(const struct usage *usage, const struct verdict_group *group,
                                 const struct figures *sum);
/* The CPU Usage that some of a thread's samples stand for. */
double usage_estimate(const struct usage *usage, const struct thread *thread, uint64_t samples);
