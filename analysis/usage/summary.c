#include "analysis/usage/summary.h"

#include "base/pattern.h"

/* Unlike other figures, the bands of a group cannot be worked out from those of its members. */
static struct bands bands_of(const struct summary *summary, const UT_array *processes,
                             bool only_selected)
{
    struct band_counter counter = {summary->usage->range};
    ARRAY_EACH_POINTER (const struct process, process, processes) {
        EACH_THREAD_OF (thread, process) {
            if (!process_is_idle(process) &&
                (!only_selected || selection_has_thread(summary->scope.selection, thread)))
                band_counter_add(&counter, &thread_account(summary->usage, thread)->windows);
        }
    }
    return band_counter_result(&counter);
}

static void find_bands(struct summary *summary)
{
    const struct machine *machine = summary->scope.machine;
    struct map programs = MAP_OF(UT_array);
    EACH_PROCESS (process, machine) {
        char *name = pattern_fold(process->name);
        UT_array *instances = map_get_text(&programs, name);
        if (array_count(instances) == 0)
            *instances = ARRAY_OF(struct process *);
        array_append(instances, &process, 1);
        free(name);
    }
    MAP_EACH (UT_array, instances, &programs) {
        bool is_selected = false;
        ARRAY_EACH_POINTER (const struct process, process, instances)
            is_selected |= selection_has_process(summary->scope.selection, process);
        struct bands bands = bands_of(summary, instances, is_selected);
        ARRAY_EACH_POINTER (const struct process, process, instances) {
            if (!process_is_idle(process))
                summary->program_bands[process->life.index] = bands;
        }
        array_free(instances);
    }
    map_free(&programs);
    summary->busy_bands = bands_of(summary, &machine->table.processes, true);
}

static void take_stated_bands(struct summary *summary)
{
    const UT_array *stated = &summary->usage->stated_bands;
    for (size_t i = 0; i < array_count(stated); i++)
        summary->program_bands[i] = *(const struct bands *)array_at(stated, i);
    summary->busy_bands = summary->usage->stated_busy_bands;
}

static void find_percent_bases(struct summary *summary)
{
    const struct usage *usage = summary->usage;
    struct percent_base *bases = summary->percent_bases;
    struct figures selected = {0};
    double length = (double)range_length(&usage->range);
    EACH_PROCESS (process, usage->machine) {
        if (selection_has_process(summary->scope.selection, process))
            figures_add(&selected, process_figures(summary, process));
    }
    bases[PERCENT_OF_MACHINE] = (struct percent_base){usage->capacity, usage->capacity};
    bases[PERCENT_OF_CORE] = (struct percent_base){length, length};
    bases[PERCENT_OF_BUSY] =
        (struct percent_base){(double)usage->busy.weight, (double)usage->busy.cpu_usage};
    bases[PERCENT_OF_SELECTION] =
        (struct percent_base){(double)selected.weight, (double)selected.cpu_usage};
}

struct summary *summary_create(const struct usage *usage, const struct selection *selection)
{
    const struct machine *machine = usage->machine;
    size_t processes = machine_process_count(machine);
    struct summary *summary = NEW(struct summary, {machine, selection, usage->request.range}, usage,
                                  .program_bands = memory_alloc(processes, sizeof(struct bands)));
    if (selection->splits_processes) {
        summary->split_processes = memory_alloc(processes, sizeof(struct group_usage));
        EACH_PROCESS (process, machine)
            summary->split_processes[process->life.index] =
                usage_sum_threads(usage, process, selection);
    }
    if (usage->is_stated)
        take_stated_bands(summary);
    else if (usage->has.cpu_usage)
        find_bands(summary);
    find_percent_bases(summary);
    return summary;
}

void summary_free(struct summary *summary)
{
    if (!summary)
        return;
    free(summary->split_processes);
    free(summary->program_bands);
    free(summary);
}

int64_t process_unattributed_time(const struct summary *summary, const struct process *process)
{
    int64_t time = 0;
    EACH_THREAD_OF (thread, process) {
        const struct figures *figures = thread_figures(summary->usage, thread);
        if (selection_has_thread(summary->scope.selection, thread) && figures->samples == 0)
            time += figures->cpu_usage;
    }
    return time;
}
