#include "analysis/model/cpu.h"

struct cpu *cpus_create(const struct machine *machine, struct range range)
{
    struct cpu *cpus = memory_alloc(machine->info.cpus, sizeof *cpus);
    for (uint16_t number = 0; number < machine->info.cpus; number++) {
        struct cpu *cpu = &cpus[number];
        cpu->intervals = &machine->intervals;
        cpu->range = range;
        cpu->rounding = machine_rounding(machine);
        cpu->number = number;
        cpu->last_sample = cpu->first_switch = cpu->last_switch = cpu->nesting.counted_to = NEVER;
    }
    return cpus;
}

struct covered_time cpu_cover_earlier(struct cpu *cpu, int64_t start,
                                      const struct cpu_handlers *handlers, void *context)
{
    struct covered_time covered = {0};
    for (struct uncovered taken; nesting_take_uncovered(&cpu->nesting, start, &taken);) {
        covered.all += span_length(taken.span);
        if (taken.span.start >= cpu->last_switch) {
            covered.since_switch += range_overlap(&cpu->range, taken.span);
            if (handlers->interrupted_span)
                handlers->interrupted_span(context, cpu->number, taken.span);
        } else if (taken.span.start >= cpu->unbroken_since) {
            handlers->interrupted_run(context,
                                      &(struct run){taken.span, taken.thread, cpu->number});
        }
    }
    return covered;
}
