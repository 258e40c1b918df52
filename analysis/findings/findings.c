#include "analysis/findings/findings.h"

#include "analysis/model/recorders.h"

enum {
    MOST_BUSY_THREADS = 3,
    MANY_PROCESSES = 10,
    LEAST_PERCENT_OF_BUSY = 10,
};

#define LEAST_PROGRAM_TIME SECOND

static struct busy_windows find_full_machine(const struct usage *usage)
{
    struct band_counter counter = {usage->range};
    EACH_THREAD (thread, usage->machine) {
        if (!process_is_idle(thread->process))
            thread_add_windows(&counter, usage, thread);
    }
    struct busy_windows full =
        band_counter_busy(&counter, FULL_MACHINE_SHARE * usage->machine->info.cpus);
    return full.length >= LEAST_BUSY_LENGTH ? full : (struct busy_windows){0};
}

static struct short_processes short_processes_of(const struct summary *summary,
                                                 const struct program *program)
{
    struct short_processes found = {program};
    int64_t longest_life = MAX(summary->scope.machine->info.duration / 10, SECOND);
    ARRAY_EACH_POINTER (const struct process, process, &program->instances) {
        if (span_length(process->alive) > longest_life || !process_is_active(summary, process))
            continue;
        found.count++;
        found.time += figures_time(process_figures(summary, process), &summary->usage->has);
    }
    return found;
}

static struct short_processes find_short_processes(const struct programs *programs)
{
    const struct summary *summary = programs->summary;
    int64_t busy = figures_time(&summary->usage->busy, &summary->usage->has);
    int64_t least = MAX(busy / 100 * LEAST_PERCENT_OF_BUSY, LEAST_PROGRAM_TIME);
    struct short_processes most = {0};
    MAP_EACH (const struct program, program, &programs->by_name) {
        struct short_processes found = short_processes_of(summary, program);
        if (found.count >= MANY_PROCESSES && found.time >= least && found.time > most.time &&
            (summary->scope.selection->narrows || !process_is_recorder(program->first)))
            most = found;
    }
    return most;
}

struct driver_interrupts {
    const char *name;
    struct long_interrupts dpcs;
    struct long_interrupts isrs;
};

static bool is_slower(const struct long_interrupts *a, const struct long_interrupts *b)
{
    return a->time != b->time ? a->time > b->time : a->worst.start < b->worst.start;
}

static struct slow_driver find_slow_driver(const struct usage *usage, struct site_table *sites)
{
    struct map drivers = MAP_OF(struct driver_interrupts);
    MAP_EACH (const struct long_interrupts, routine, &usage->long_interrupts) {
        if (routine->enclose_samples && usage->machine->counts.has_sampling_isr)
            continue;
        const char *name =
            site_find(sites, NULL, routine->routine, NULL, routine->worst.end, NULL)->module;
        struct driver_interrupts *driver = map_get_text(&drivers, name);
        driver->name = name;
        long_interrupts_join(routine->are_isrs ? &driver->isrs : &driver->dpcs, routine);
    }
    struct slow_driver slowest = {0};
    MAP_EACH (const struct driver_interrupts, driver, &drivers) {
        const struct long_interrupts *worse =
            is_slower(&driver->isrs, &driver->dpcs) ? &driver->isrs : &driver->dpcs;
        if (is_slower(worse, &slowest.interrupts))
            slowest = (struct slow_driver){driver->name, *worse, map_count(&drivers) - 1};
    }
    map_free(&drivers);
    return slowest;
}

struct findings *findings_create(const struct programs *programs)
{
    const struct usage *usage = programs->summary->usage;
    struct findings *findings = NEW(struct findings, .full_machine = find_full_machine(usage),
                                    .short_processes = find_short_processes(programs),
                                    .sites = site_table_create(usage->machine));
    findings->slow_driver = find_slow_driver(usage, &findings->sites);
    int room = MOST_FINDINGS - (findings->full_machine.length > 0) -
               (findings->short_processes.program != NULL) - (findings->slow_driver.name != NULL);
    findings->busy_threads =
        busy_threads_create(programs->summary, (size_t)MIN(room, MOST_BUSY_THREADS));
    return findings;
}

const struct consumer *findings_consumer(const struct findings *findings)
{
    return findings->busy_threads->profile ? &findings->busy_threads->consumer : NULL;
}

void findings_finish(struct findings *findings)
{
    busy_threads_finish(findings->busy_threads);
}

void findings_free(struct findings *findings)
{
    if (!findings)
        return;
    busy_threads_free(findings->busy_threads);
    site_table_free(&findings->sites);
    free(findings);
}
