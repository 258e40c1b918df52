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
            band_counter_add(&counter, thread_windows(usage, thread));
    }
    struct busy_windows full =
        band_counter_busy(&counter, FULL_MACHINE_SHARE * usage->machine->info.cpus);
    return full.length >= LEAST_BUSY_LENGTH ? full : (struct busy_windows){0};
}

static struct short_processes short_processes_of(const struct summary *summary,
                                                 const struct program *program)
{
    struct short_processes found = {program};
    ARRAY_EACH_POINTER (const struct process, process, &program->instances) {
        if (process->alive.start == ALL_TIME.start || process->alive.end == ALL_TIME.end ||
            !process_is_active(summary, process))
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

static struct slow_driver find_slow_driver(const struct usage *usage, struct site_table *sites)
{
    struct map drivers = MAP_OF(struct long_interrupts[2]); /* its DPCs, and its ISRs */
    MAP_EACH (const struct long_interrupts, routine, &usage->long_interrupts) {
        if (routine->enclose_samples && usage->machine->counts.has_sampling_isr)
            continue;
        const struct site *site =
            site_find(sites, NULL, routine->routine, NULL, routine->worst.end, NULL);
        struct long_interrupts *kinds = map_get(&drivers, &site->module, sizeof site->module);
        long_interrupts_join(&kinds[routine->are_isrs], routine);
    }
    struct slow_driver slowest = {0};
    MAP_EACH (const struct long_interrupts, kinds, &drivers) {
        for (size_t i = 0; i < 2; i++) {
            if (long_interrupts_are_worse(&kinds[i], &slowest.interrupts))
                slowest = (struct slow_driver){*(const char *const *)map_key(kinds), kinds[i],
                                               map_count(&drivers) - 1};
        }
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

void findings_free(struct findings *findings)
{
    if (!findings)
        return;
    busy_threads_free(findings->busy_threads);
    site_table_free(&findings->sites);
    free(findings);
}
