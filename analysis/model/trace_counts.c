#include "analysis/model/trace_counts.h"

enum {
    LONGEST_SHORT_SKIP = 4 /* in intervals */
};

static void add_delay(struct counter *counter, const struct sample *sample)
{
    struct sample_delays *delays = &counter->counts.delays;
    int64_t delay = sample->time - sample->previous;
    int64_t missing = delay - sample->interval;
    delays->skips += is_skip(delay, sample->interval);
    if (delay >= PAUSE_INTERVALS * sample->interval) {
        delays->pauses += missing;
        span_set_add(&counter->machine->cpu_pauses, (struct span){sample->previous, sample->time});
        return;
    }
    double intervals = (double)delay / (double)sample->interval;
    delays->count++;
    delays->sum += intervals;
    delays->squares += intervals * intervals;
    if (missing >= LONGEST_SHORT_SKIP * sample->interval)
        delays->long_skips += missing;
    else if (is_skip(delay, sample->interval))
        delays->short_skips += missing;
}

void counter_add_unsteady(struct counter *counter, const struct sample *sample)
{
    int64_t *steady_since = &counter->steady_since[sample->cpu];
    if (sample->previous == NEVER) {
        counter->edges[sample->cpu].sampled.start = sample->time;
    } else {
        pauses_add_samples(&counter->pause_finder, *steady_since, sample->previous);
        add_delay(counter, sample);
    }
    *steady_since = sample->time;
}

void counter_end_gap(struct counter *counter, const struct cpu *cpu, int64_t time)
{
    struct span gap = {MAX(cpu->last_sample, cpu->last_switch), time};
    counter->is_in_gap[cpu->number] = false;
    span_set_add(&counter->machine->breaks.all, gap);
    span_set_add(&counter->machine->breaks.gaps, gap);
}

static void add_edges(struct counter *counter, const struct cpu *cpu)
{
    struct trace_counts *counts = &counter->counts;
    struct cpu_edges edges = counter->edges[cpu->number];
    edges.sampled.end = cpu->last_sample;
    if (cpu->last_sample == NEVER)
        edges.sampled.start = NEVER;
    edges.switched = (struct span){cpu->first_switch, cpu->last_switch};
    edges.last_thread = cpu->running;
    array_append(&counter->machine->cpu_edges, &edges, 1);
    if (cpu->first_switch == NEVER)
        return;
    counts->switched = span_clip(counts->switched, edges.switched);
    counts->any_switched.start = MIN(counts->any_switched.start, cpu->first_switch);
    counts->any_switched.end = MAX(counts->any_switched.end, cpu->last_switch);
}

void counter_finish(struct counter *counter, const struct cpu *cpus)
{
    struct machine *machine = counter->machine;
    struct trace_counts *counts = &counter->counts;
    counts->switched = ALL_TIME;
    counts->any_switched = NOT_SAMPLED;
    for (const struct cpu *cpu = cpus; cpu < cpus + machine->info.cpus; cpu++) {
        if (cpu->last_sample != NEVER)
            pauses_add_samples(&counter->pause_finder, counter->steady_since[cpu->number],
                               cpu->last_sample);
        add_edges(counter, cpu);
        counts->overlong_interrupts += cpu->nesting.overlong;
        if (counter->is_in_gap[cpu->number])
            counter_end_gap(counter, cpu, ALL_TIME.end);
    }
    /* A driver's ISR is around a sample only as often as it is running. */
    counts->has_sampling_isr = counts->enclosed_samples > counts->samples - counts->samples / 10;
    if (counts->has_sampling_isr &&
        !counter->other_routines[routine_slot(counter->enclosing_routine)])
        counts->sampling_routine = counter->enclosing_routine;
    machine->counts = *counts;
    breaks_finish(&machine->breaks);
    span_set_finish(&machine->cpu_pauses);
    ARRAY_EACH (const struct interval_change, change, &machine->intervals.changes)
        machine->shortest_pause = MAX(machine->shortest_pause, PAUSE_INTERVALS * change->interval);
    pauses_list(&counter->pause_finder, machine->shortest_pause, &machine->pauses);
}
