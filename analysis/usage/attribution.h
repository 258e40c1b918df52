/*
 * Lays each CPU's samples over its runs, and adds both to accounts. That gives Weight, CPU Usage
 * and the ledger of the gap between them. The steps for every sample are inline, for the first
 * pass.
 */
#pragma once

#include "analysis/model/replay.h"
#include "analysis/model/selection.h"
#include "analysis/usage/account.h"
#include "analysis/usage/long_interrupts.h"

/* Nearer to a switch than this, a sample may fairly name the thread on its other side. */
#define SWITCH_MARGIN (100 * MICROSECOND)

/*
 * The time since a CPU's last switch. Only the next switch shows whether it is a run or a break, so
 * what it holds is kept here until then.
 */
struct open_span {
    int64_t start;                /* NEVER before the CPU's first switch */
    const struct thread *running; /* NULL if unknown */
    int64_t sample_before;
    struct sampled_run part; /* in the range's present span */
    UT_array earlier_parts;  /* struct sampled_run */
    uint64_t own_samples;    /* those that name `running` */
    int64_t own_weight;
    uint64_t own_well_inside;
    struct map foreign; /* the samples that name other threads, by their account's index */
    int64_t dpc_isr;
    int64_t tracer;
    bool has_busy_edge; /* before the first switch, it has samples of a thread other than Idle */

    /* The latest sample waits, since a switch with the same time would put it in the next span. */
    struct held_sample {
        const struct thread *thread; /* NULL if there is none */
        int64_t time;
        int64_t weight;
        int64_t interval;
    } held;
    uint16_t cpu;
};

/* How well the samples agree with the switches. Only samples well inside a run are checked. */
struct agreement {
    uint64_t checked_samples;
    uint64_t contradicted_samples; /* those that name another thread */
};

struct attribution {
    const struct machine *machine;
    struct range range;
    struct span sampled; /* from the first sample to the latest that is known; the caller sets it */
    /*
     * If this is NULL, each thread has an account. Otherwise each CPU has one for the selection's
     * threads, and one more takes all the rest.
     */
    const struct selection *by_cpu;
    UT_array accounts;
    struct agreement agreement;
    /* The breaks, and the edges and runs where only the samples show some work. */
    struct span_set unswitched;
    struct span_set unsampled_breaks; /* the breaks that lack some samples too */
    struct map long_interrupts;       /* those that begin in the range */
    struct open_span *spans;          /* by CPU */
    uint32_t cpus;
};

/* Borrows the machine and the selection. */
void attribution_start(struct attribution *attribution, const struct machine *machine,
                       struct range range, const struct selection *by_cpu);
/* After the last event. Closes the accounts, which the caller may then take. */
void attribution_finish(struct attribution *attribution);
void attribution_free(struct attribution *attribution);

/* Moves on to the range's span that lasts until `time`. */
void attribution_advance_part(const struct attribution *attribution, struct open_span *open,
                              int64_t time);
void attribution_add_foreign(struct attribution *attribution, struct open_span *open,
                             bool is_well_inside);
/* For a sample that is flagged, or that does not follow the one before it steadily. */
void attribution_add_unusual(struct attribution *attribution, const struct sample *sample);

/* Puts the held sample in the open span, once it is clear whether a switch follows closely. */
ALWAYS_INLINE void attribution_place_held(struct attribution *attribution, struct open_span *open,
                                          bool is_near_end)
{
    const struct held_sample *held = &open->held;
    bool is_well_inside = !is_near_end && held->time - open->start > SWITCH_MARGIN;
    if (held->time >= open->part.span.end)
        attribution_advance_part(attribution, open, held->time + 1);
    run_cut(&open->part, held->time, attribution->sampled.start, held->interval);
    open->part.sample_weight += held->weight;
    if (held->thread == open->running) {
        open->own_samples++;
        open->own_weight += held->weight;
        open->own_well_inside += is_well_inside;
    } else {
        attribution_add_foreign(attribution, open, is_well_inside);
    }
}

/* In these two, `open` is that of the event's CPU. */
ALWAYS_INLINE void attribution_add_sample(struct attribution *attribution, struct open_span *open,
                                          const struct sample *sample)
{
    if (open->held.thread)
        attribution_place_held(attribution, open, false);
    open->held =
        (struct held_sample){sample->thread, sample->time, sample->weight, sample->interval};
}

static inline void attribution_add_interrupt(struct attribution *attribution,
                                             struct open_span *open,
                                             const struct interrupt *interrupt)
{
    if (__builtin_expect(interrupt->own_time >= LONG_INTERRUPT, 0) &&
        range_holds(&attribution->range, interrupt->span.start))
        long_interrupts_add(&attribution->long_interrupts, interrupt);
    open->dpc_isr += interrupt->since_switch;
    if (interrupt->encloses_sample)
        open->tracer += interrupt->since_switch;
}

/* For an attribution that a replay fills in, and `finish` closes. It is that function's context. */
struct consumer attribution_consumer(struct attribution *attribution, void (*finish)(void *));
/* These two are a consumer's functions too, so they take the attribution as `context`. */
void attribution_add_span(void *context, const struct cpu_span *span);
void attribution_add_interrupted_run(void *context, const struct run *part);
