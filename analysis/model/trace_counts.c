#include "analysis/model/trace_counts.h"

enum {
    PAUSE_INTERVALS = 100
};

void counter_end_gap(struct counter *counter, const struct cpu *cpu, int64_t time)
{
    counter->is_in_gap[cpu->number] = false;
    breaks_add(&counter->machine->breaks,
               (struct span){MAX(cpu->last_sample, cpu->last_switch), time});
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
        if (counter->is_in_gap[cpu->number])
            counter_end_gap(counter, cpu, ALL_TIME.end);
    }
    /* A driver's ISR is around a sample only as often as it is running. */
    counts->has_sampling_isr = counts->enclosed_samples > counts->samples - counts->samples / 10;
    machine->counts = *counts;
    breaks_finish(&machine->breaks);
    ARRAY_EACH (const struct interval_change, change, &machine->intervals.changes)
        machine->shortest_pause = MAX(machine->shortest_pause, PAUSE_INTERVALS * change->interval);
    pauses_list(&counter->pause_finder, machine->shortest_pause, &machine->pauses);
}
