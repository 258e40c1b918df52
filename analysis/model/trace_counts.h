/* Fills in a machine's trace counts, pauses and breaks during the first pass. */
#pragma once

#include "analysis/model/cpu.h"
#include "analysis/model/pauses.h"

enum {
    ROUTINE_SLOTS = 4096
};

static inline size_t routine_slot(uint64_t routine)
{
    return (uint64_t)map_hash_word(routine) * ROUTINE_SLOTS >> 32;
}

/* Starts zeroed but for its machine. */
struct counter {
    struct machine *machine;
    struct trace_counts counts;
    int64_t steady_since[TRACE_MAX_CPUS]; /* no sample is missing from this one to the last */
    struct cpu_edges edges[TRACE_MAX_CPUS];
    bool is_in_gap[TRACE_MAX_CPUS]; /* its latest event is an EVENT_GAP */
    struct pause_finder pause_finder;

    uint64_t enclosing_routine; /* of the ISRs around samples; 0 once two of them differ */
    /* Marks the routine_slot() of every other interrupt. A clash only makes a replay slower. */
    bool other_routines[ROUTINE_SLOTS];
};

/* For a CPU's first sample, or one that comes late. */
void counter_add_unsteady(struct counter *counter, const struct sample *sample);

/* Returns whether it follows the CPU's previous sample with none missing. */
static inline bool counter_add_sample(struct counter *counter, const struct sample *sample)
{
    struct trace_counts *counts = &counter->counts;
    counts->samples++;
    counts->idle_samples += sample->is_idle;
    if (sample->weight != sample->time - sample->previous) {
        counter_add_unsteady(counter, sample);
        return false;
    }
    counts->steady_samples++;
    counts->jitter_sum += MIN(llabs(sample->weight - sample->interval), sample->interval >> 2);
    return true;
}

static inline void counter_add_span(struct counter *counter, const struct cpu_span *span,
                                    const struct switch_event *record)
{
    counter->counts.switches++;
    if (span->kind == SPAN_BREAK) {
        counter->counts.breaks++;
        counter->counts.break_time += span_length(span->run.span);
        span_set_add(&counter->machine->breaks.all, span->run.span);
    } else if (span->kind == SPAN_EDGE) {
        counter->edges[span->run.cpu].first_tid = record->old_tid;
    }
}

static inline void counter_add_interrupt(struct counter *counter, const struct interrupt *interrupt)
{
    counter->counts.interrupts++;
    if (interrupt->encloses_sample) {
        counter->counts.enclosed_samples++;
        counter->counts.enclosing_time += MIN(span_length(interrupt->span), MAX_INTERVAL);
        if (counter->counts.enclosed_samples == 1)
            counter->enclosing_routine = interrupt->routine;
        else if (interrupt->routine != counter->enclosing_routine)
            counter->enclosing_routine = 0;
    } else {
        counter->other_routines[routine_slot(interrupt->routine)] = true;
    }
}

/*
 * For a CPU's next event after an EVENT_GAP. The time between the events on either side is a
 * break even before the CPU's first switch or after its last, since it can hide switches there too.
 */
void counter_end_gap(struct counter *counter, const struct cpu *cpu, int64_t time);
/* After the last event. */
void counter_finish(struct counter *counter, const struct cpu *cpus);
