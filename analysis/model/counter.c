#include "analysis/model/counter.h"

enum {
    PAUSE_INTERVALS = 100
};

/* Damage before a CPU's first switch or after its last can hide switches too. */
static void add_damaged_edges(struct breaks *breaks, const struct cpu *cpu)
{
    if (cpu->is_damaged)
        breaks_add(breaks, (struct span){cpu->last_switch, ALL_TIME.end});
    if (cpu->first_switch != NEVER && breaks_have_damage(breaks, cpu->number, NEVER))
        breaks_add(breaks, (struct span){NEVER, cpu->first_switch});
}

void counter_finish(struct counter *counter, const struct cpu *cpus)
{
    struct machine *machine = counter->machine;
    struct trace_counts *counts = &counter->counts;
    counts->switched = ALL_TIME;
    for (const struct cpu *cpu = cpus; cpu < cpus + machine->info.cpus; cpu++) {
        if (cpu->last_sample != NEVER)
            pauses_add_samples(&counter->pause_finder, counter->steady_since[cpu->number],
                               cpu->last_sample);
        if (cpu->first_switch != NEVER)
            counts->switched =
                span_clip(counts->switched, (struct span){cpu->first_switch, cpu->last_switch});
        counts->overlong_interrupts += cpu->nesting.overlong;
        if (counts->switches > 0)
            add_damaged_edges(&machine->breaks, cpu);
    }
    /* A driver's ISR is around a sample only as often as it is running. */
    counts->has_sampling_isr = counts->enclosed_samples > counts->samples - counts->samples / 10;
    machine->counts = *counts;
    breaks_finish(&machine->breaks);
    ARRAY_EACH (const struct interval_change, change, &machine->intervals.changes)
        machine->shortest_pause = MAX(machine->shortest_pause, PAUSE_INTERVALS * change->interval);
    pauses_list(&counter->pause_finder, machine->shortest_pause, &machine->pauses);
}
