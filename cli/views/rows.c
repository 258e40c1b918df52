#include "cli/views/rows.h"

#include "cli/output/numbers.h"

#include <inttypes.h>
#include <strings.h>

struct row row_of_thread(const struct summary *summary, const struct thread *thread)
{
    return (struct row){ROW_THREAD,
                        thread->process,
                        thread,
                        thread_figures(summary->usage, thread),
                        thread_verdict(summary->usage, thread),
                        process_is_idle(thread->process)};
}

UT_array rows_of_processes(const struct summary *summary, bool with_inactive)
{
    UT_array rows = ARRAY_OF(struct row);
    EACH_PROCESS (process, summary->scope.machine) {
        const struct group_usage *usage = process_usage(summary, process);
        if (selection_has_process(summary->scope.selection, process) &&
            (with_inactive || process_is_active(summary, process)))
            *(struct row *)array_push(&rows) =
                (struct row){ROW_PROCESS,
                             process,
                             .figures = &usage->figures,
                             .verdict = &usage->verdict,
                             .holds_idle = process_is_idle(process),
                             .role = selection_role(summary->scope.selection, process)};
    }
    return rows;
}

UT_array rows_of_programs(const struct programs *programs)
{
    UT_array rows = ARRAY_OF(struct row);
    MAP_EACH (const struct program, program, &programs->by_name) {
        const struct process *most_sampled = program->first;
        ARRAY_EACH_POINTER (const struct process, process, &program->instances) {
            if (process_figures(programs->summary, process)->samples >
                process_figures(programs->summary, most_sampled)->samples)
                most_sampled = process;
        }
        *(struct row *)array_push(&rows) =
            (struct row){ROW_PROGRAM,
                         most_sampled,
                         .figures = &program->usage.figures,
                         .verdict = &program->usage.verdict,
                         .holds_idle = process_is_idle(program->first),
                         .program = program};
    }
    return rows;
}

void rows_add_threads(UT_array *rows, const struct summary *summary, const struct process *process)
{
    EACH_THREAD_OF (thread, process) {
        if (selection_has_thread(summary->scope.selection, thread) &&
            thread_is_active(summary, thread))
            *(struct row *)array_push(rows) = row_of_thread(summary, thread);
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    int order = a->sort_name ? strcasecmp(a->sort_name, b->sort_name) : COMPARE(b->rank, a->rank);
    if (order == 0 && a->sort_name && a->thread && b->thread)
        order = strcasecmp(a->thread->name ? a->thread->name : "",
                           b->thread->name ? b->thread->name : "");
    if (order == 0 && a->process)
        order = lifetime_compare(&a->process->life, &b->process->life);
    if (order == 0 && a->thread && b->thread)
        order = lifetime_compare(&a->thread->life, &b->thread->life);
    if (order == 0)
        order = a->kind != b->kind ? COMPARE(a->kind, b->kind) : COMPARE(a->number, b->number);
    return order;
}

void rows_sort_by_rank(UT_array *rows)
{
    array_sort(rows, compare_rows);
}

static int64_t rank_of(const struct row *row, const struct measures *has, enum sort_key key)
{
    const struct figures *figures = row->figures;
    switch (key) {
    case SORT_DEFAULT: /* CPUs read best in their own order. */
        return row->kind == ROW_CPU ? 0 : figures_time(figures, has);
    case SORT_CPU_USAGE:
        return figures_time(figures, has);
    case SORT_WEIGHT:
    case SORT_INCLUSIVE:
        return has->weight ? figures->weight : figures->cpu_usage;
    case SORT_COUNT:
        return (int64_t)figures->samples;
    case SORT_GAP:
        return llabs(figures_gap(figures));
    case SORT_DPC_ISR:
        return figures->dpc_isr;
    default: /* Ties are in order of PID. */
        return row->thread && key == SORT_TID ? -(int64_t)row->thread->life.id : 0;
    }
}

void rows_sort(UT_array *rows, const struct summary *summary, enum sort_key key)
{
    ARRAY_EACH (struct row, row, rows) {
        row->rank = rank_of(row, &summary->usage->has, key);
        row->sort_name = key == SORT_NAME && row->process ? row->process->name : NULL;
    }
    rows_sort_by_rank(rows);
}

char *process_label(const struct process *process)
{
    return process_label_as(process, process->role);
}

char *process_label_as(const struct process *process, const char *role)
{
    char *label = name_with_role(process->name, role);
    text_append(&label, " (%" PRId64 ")", id_number(process->life.id));
    return label;
}

char *program_label(const char *name, uint64_t instances)
{
    return instances <= 1 ? text_copy(name)
                          : text_format("%s x%s", name, show_count(instances).text);
}

/* `process_name`, unless NULL, is shown already, and so is not worth giving as the module. */
static char *thread_label_alone(const struct row *row, const char *process_name)
{
    const struct thread *thread = row->thread;
    int64_t tid = id_number(thread->life.id);
    if (thread->name)
        return text_format("%s (%" PRId64 ")", thread->name, tid);
    const char *start = row->start_function ? row->start_function : thread->start_function;
    if (!start && thread->start_module &&
        !(process_name && strcasecmp(thread->start_module, process_name) == 0))
        start = thread->start_module;
    if (row->omits_start)
        start = NULL;
    return text_format("%s%sthread %" PRId64, start ? start : "", start ? " " : "", tid);
}

char *thread_label(const struct row *row)
{
    const struct thread *thread = row->thread;
    char *label = thread_label_alone(row, NULL);
    if (thread->service && process_is_shared(thread->process))
        text_append(&label, " [%s]", thread->service);
    return label;
}

char *row_label(const struct row *row)
{
    if (row->kind == ROW_CPU)
        return text_format("CPU %" PRIu64, row->number);
    if (row->kind == ROW_SUM)
        return row->number ? text_format("%" PRIu64 " more", row->number) : text_copy("Total");
    if (row->kind == ROW_PROGRAM)
        return program_label(row->program->first->name, row->program->active_count);
    char *label =
        process_label_as(row->process, row->thread ? thread_role(row->thread) : row->role);
    if (row->thread) {
        char *thread = thread_label_alone(row, row->process->name);
        text_append(&label, " %s", thread);
        free(thread);
    }
    return label;
}
