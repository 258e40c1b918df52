#include "analysis/timing/recent_runs.h"

enum {
    REMEMBERED = 128
};

struct switch_in {
    int64_t time;
    const struct thread *thread; /* may be NULL */
    int8_t priority;
};

struct switch_ring {
    size_t count; /* of all so far */
    struct switch_in ring[REMEMBERED];
};

struct recent_runs recent_runs_create(const struct machine *machine)
{
    return (struct recent_runs){memory_alloc(machine->info.cpus, sizeof(struct switch_ring)),
                                memory_alloc(machine_thread_count(machine), sizeof(int64_t))};
}

void recent_runs_free(struct recent_runs *runs)
{
    free(runs->cpus);
    free(runs->sums);
}

void recent_runs_add(struct recent_runs *runs, const struct logged_switch *logged)
{
    struct switch_ring *cpu = &runs->cpus[logged->cpu];
    cpu->ring[cpu->count++ % REMEMBERED] =
        (struct switch_in){logged->time, logged->new_thread, logged->new_priority};
}

/* 0 is the latest. */
static const struct switch_in *switch_before(const struct switch_ring *cpu, size_t age)
{
    return &cpu->ring[(cpu->count - 1 - age) % REMEMBERED];
}

struct holders recent_runs_holders(const struct recent_runs *runs, uint16_t cpu, struct span span)
{
    const struct switch_ring *own = &runs->cpus[cpu];
    size_t count = 0;
    for (int64_t end = span.end; count < MIN(own->count, REMEMBERED) && end > span.start; count++) {
        const struct switch_in *run = switch_before(own, count);
        if (run->thread)
            runs->sums[run->thread->life.index] +=
                span_length(span_clip((struct span){run->time, end}, span));
        end = run->time;
    }
    struct holders holders = {0};
    for (size_t age = 0; age < count; age++) {
        const struct switch_in *run = switch_before(own, age);
        int64_t *sum = run->thread ? &runs->sums[run->thread->life.index] : NULL;
        if (sum && *sum > 0) {
            holders_add(&holders, &(struct holder){run->thread, .priority = run->priority}, *sum);
            *sum = 0;
        }
    }
    return holders;
}

/* Idle yields to every thread, though Windows can log it with a priority of 16. */
static bool outranks(const struct switch_in *run, int8_t priority)
{
    return run->priority > priority && !(run->thread && process_is_idle(run->thread->process));
}

int64_t recent_runs_outranked_since(const struct recent_runs *runs, uint16_t cpu)
{
    const struct switch_ring *own = &runs->cpus[cpu];
    int8_t priority = switch_before(own, 0)->priority;
    size_t age = 0;
    while (priority != PRIORITY_UNKNOWN && age + 1 < MIN(own->count, REMEMBERED) &&
           outranks(switch_before(own, age + 1), priority))
        age++;
    return switch_before(own, age)->time;
}
