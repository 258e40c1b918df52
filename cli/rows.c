#include "cli/rows.h"

#include <inttypes.h>
#include <strings.h>

struct row row_of_process(const struct process *process)
{
    return (struct row){ROW_PROCESS,       process,           NULL,
                        &process->figures, &process->verdict, process_is_idle(process)};
}

struct row row_of_thread(const struct thread *thread)
{
    return (struct row){ROW_THREAD,       thread->process,
                        thread,           &thread->account.figures,
                        &thread->verdict, process_is_idle(thread->process)};
}

void rows_add_processes(UT_array *rows, const struct summary *summary)
{
    ARRAY_EACH (struct process *, process, &summary->roster->processes) {
        if ((*process)->is_selected && figures_show_activity(&(*process)->figures))
            *(struct row *)array_push(rows) = row_of_process(*process);
    }
}

void rows_add_threads(UT_array *rows, const struct process *process)
{
    ARRAY_EACH (struct thread *, thread, &process->threads) {
        if ((*thread)->is_selected && figures_show_activity(&(*thread)->account.figures))
            *(struct row *)array_push(rows) = row_of_thread(*thread);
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

static int64_t rank_of(const struct row *row, const struct measures *has,
                       const struct arguments *arguments)
{
    const struct figures *figures = row->figures;
    if (option_is(arguments, OPTION_SORT, "cpu-usage") || option_is(arguments, OPTION_SORT, "cpu"))
        return has->cpu_usage ? figures->cpu_usage : figures->weight;
    if (option_is(arguments, OPTION_SORT, "weight") ||
        option_is(arguments, OPTION_SORT, "inclusive"))
        return has->weight ? figures->weight : figures->cpu_usage;
    if (option_is(arguments, OPTION_SORT, "count") || option_is(arguments, OPTION_SORT, "samples"))
        return (int64_t)figures->samples;
    if (option_is(arguments, OPTION_SORT, "gap"))
        return llabs(figures_gap(figures));
    if (option_is(arguments, OPTION_SORT, "dpc-isr"))
        return figures->dpc_isr;
    return row->thread && option_is(arguments, OPTION_SORT, "tid") ? -(int64_t)row->thread->life.id
                                                                   : 0;
}

void rows_sort(UT_array *rows, const struct summary *summary, const struct arguments *arguments)
{
    bool is_by_name = option_is(arguments, OPTION_SORT, "name");
    ARRAY_EACH (struct row, row, rows) {
        /* CPUs read best in their own order. */
        if (row->kind != ROW_CPU || option_is_set(arguments, OPTION_SORT))
            row->rank = rank_of(row, &summary->has, arguments);
        row->sort_name = is_by_name && row->process ? row->process->name : NULL;
    }
    rows_sort_by_rank(rows);
}

char *process_label(const struct process *process)
{
    return text_format("%s (%" PRId64 ")", process->name, lifetime_number(&process->life));
}

char *thread_label(const struct thread *thread)
{
    int64_t tid = lifetime_number(&thread->life);
    return thread->name ? text_format("%s (%" PRId64 ")", thread->name, tid)
                        : text_format("thread %" PRId64, tid);
}

char *row_label(const struct row *row)
{
    if (row->kind == ROW_CPU)
        return text_format("CPU %" PRIu64, row->number);
    if (row->kind == ROW_SUM)
        return row->number ? text_format("%" PRIu64 " more", row->number) : text_copy("Total");
    char *label = process_label(row->process);
    if (row->thread) {
        char *thread = thread_label(row->thread);
        text_append(&label, " %s", thread);
        free(thread);
    }
    return label;
}
