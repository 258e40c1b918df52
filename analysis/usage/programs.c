#include "analysis/usage/programs.h"

struct programs *programs_create(const struct summary *summary)
{
    const struct scope *scope = &summary->scope;
    struct programs *programs =
        NEW(struct programs, summary, MAP_OF(struct program),
            memory_alloc(machine_process_count(scope->machine), sizeof(struct program *)));
    /* Folding each name's letter case would be slow where there are thousands of processes. */
    struct map by_spelling = MAP_OF(struct program *);
    EACH_PROCESS (process, scope->machine) {
        if (!selection_has_process(scope->selection, process) ||
            !(scope->selection->narrows || process_is_active(summary, process)))
            continue;
        struct program **known = map_get_text(&by_spelling, process->name);
        if (!*known)
            *known = map_get_name(&programs->by_name, process->name);
        struct program *program = *known;
        if (!program->first)
            program->instances = ARRAY_OF(const struct process *);
        if (!program->first || lifetime_compare(&process->life, &program->first->life) < 0)
            program->first = process;
        array_append(&program->instances, &process, 1);
        program->active_count += process_is_active(summary, process);
        figures_add(&program->usage.figures, process_figures(summary, process));
        programs->of_process[process->life.index] = program;
    }
    map_free(&by_spelling);
    return programs;
}

void programs_free(struct programs *programs)
{
    if (!programs)
        return;
    MAP_EACH (struct program, program, &programs->by_name)
        array_free(&program->instances);
    map_free(&programs->by_name);
    free(programs->of_process);
    free(programs);
}

void programs_judge(struct programs *programs)
{
    const struct summary *summary = programs->summary;
    MAP_EACH (struct program, program, &programs->by_name) {
        struct verdict_group group = {0};
        ARRAY_EACH_POINTER (const struct process, process, &program->instances) {
            EACH_THREAD_OF (thread, process) {
                if (selection_has_thread(summary->scope.selection, thread))
                    verdict_group_add(&group, &thread_figures(summary->usage, thread)->ledger,
                                      thread_verdict(summary->usage, thread));
            }
        }
        if (!process_is_idle(program->first))
            program->usage.verdict =
                usage_judge_group(summary->usage, &group, &program->usage.figures);
    }
}

static int64_t time_of(const struct programs *programs, const struct figures *figures)
{
    return figures_time(figures, &programs->summary->usage->has);
}

const struct program *programs_find_busiest(const struct programs *programs)
{
    const struct program *busiest = NULL;
    MAP_EACH (const struct program, program, &programs->by_name) {
        if (program->active_count == 0 ||
            selection_omits_idle(programs->summary->scope.selection, program->first))
            continue;
        int order = busiest ? COMPARE(time_of(programs, &program->usage.figures),
                                      time_of(programs, &busiest->usage.figures))
                            : 1;
        /* A trace and its summary list the processes in different orders, and must agree. */
        if (order > 0 || (order == 0 && strcmp(program->first->name, busiest->first->name) < 0))
            busiest = program;
    }
    return busiest;
}

const struct program *programs_find_hidden(const struct programs *programs)
{
    const struct program *busiest = programs_find_busiest(programs);
    int64_t most = 0;
    EACH_PROCESS (process, programs->summary->scope.machine) {
        const struct program *program = programs->of_process[process->life.index];
        if (program && (program == busiest || !process_is_idle(process)))
            most = MAX(most, time_of(programs, process_figures(programs->summary, process)));
    }
    return busiest && time_of(programs, &busiest->usage.figures) > most + most / 2 ? busiest : NULL;
}

bool merging_merges_any(const struct merging *merging)
{
    MAP_EACH (const struct program, program, &merging->programs->by_name) {
        if (merged_program(merging, program->first))
            return true;
    }
    return false;
}

struct hotspots hotspots_merge(const struct hotspots *hotspots, const struct merging *merging)
{
    struct hotspots merged = *hotspots;
    merged.lists = NO_HOTSPOTS.lists;
    merged.names = NO_HOTSPOTS.names;
    EACH_PROCESS (process, merging->programs->summary->scope.machine) {
        for (enum hotspot_kind kind = 0; kind < HOTSPOT_KINDS; kind++) {
            ARRAY_EACH (const struct hotspot, spot, hotspots_of(hotspots, process, kind))
                hotspots_add(&merged, merged_process(merging, process), kind, *spot);
        }
    }
    hotspots_sort(&merged, false);
    return merged;
}
