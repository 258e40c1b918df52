#include "cli/report/report.h"

#include "cli/delivery.h"

static bool add_cpu_rows(struct report *report, UT_array *rows, struct error *error)
{
    const struct subject *subject = report->subject;
    if (!subject->trace)
        return error_set(error, ERROR_USAGE, "--by cpu needs the trace's events");
    report->cpus = summary_by_cpu(subject->summary, subject->trace,
                                  selection_narrows(&subject->selection), error);
    for (uint32_t cpu = 0; report->cpus && cpu < report->summary->trace.cpus; cpu++)
        array_append(rows, &(struct row){ROW_CPU, .figures = &report->cpus[cpu], .number = cpu}, 1);
    return report->cpus != NULL;
}

/* Whatever is cut still counts in a row for the rest, and in the total. */
static void keep_top(struct report *report, UT_array *rows, size_t limit, struct row *rest,
                     struct row *total)
{
    *rest = (struct row){ROW_SUM, .figures = &report->rest};
    *total = (struct row){ROW_SUM, .figures = &report->total};
    for (size_t i = 0; i < array_count(rows); i++) {
        const struct row *row = array_at(rows, i);
        figures_add(&report->total, row->figures);
        total->holds_idle |= row->holds_idle;
        if (i >= limit) {
            figures_add(&report->rest, row->figures);
            rest->holds_idle |= row->holds_idle;
            rest->number++;
        }
    }
    report->is_cut = array_count(rows) > limit;
    array_truncate(rows, MIN(array_count(rows), limit));
}

static void keep_processes_of(struct report *report, const UT_array *threads)
{
    const struct roster *roster = report->summary->roster;
    bool *is_kept = memory_alloc(array_count(&roster->processes), sizeof *is_kept);
    report->is_thread_kept = memory_alloc(array_count(&roster->threads), sizeof(bool));
    ARRAY_EACH (const struct row, row, threads)
        is_kept[row->process->life.index] = report->is_thread_kept[row->thread->life.index] = true;
    struct row *processes = array_first(&report->processes);
    size_t count = 0;
    ARRAY_EACH (const struct row, row, &report->processes) {
        if (is_kept[row->process->life.index])
            processes[count++] = *row;
    }
    array_truncate(&report->processes, count);
    free(is_kept);
}

static void lay_out_nested(struct report *report, size_t limit)
{
    UT_array threads = ARRAY_OF(struct row);
    ARRAY_EACH (const struct row, process, &report->processes) {
        array_truncate(&threads, 0);
        rows_add_threads(&threads, process->process);
        rows_sort(&threads, report->summary, report->arguments);
        size_t count = MIN(array_count(&threads), limit);
        report->threads_left_out += array_count(&threads) - count;
        array_append(&report->rows, process, 1);
        array_append(&report->rows, array_first(&threads), count);
        array_append(&report->data_rows, array_first(&threads), count);
    }
    array_free(&threads);
    if (report->threads_left_out > 0) {
        report->is_cut = true;
        keep_processes_of(report, &report->data_rows);
    }
}

static void list_processes(struct report *report)
{
    rows_add_processes(&report->processes, report->summary);
    /* A process that was asked for and never ran is an answer too. */
    ARRAY_EACH (struct process *, process, &report->summary->roster->processes) {
        if (selection_narrows(&report->subject->selection) && (*process)->is_selected &&
            !figures_show_activity(&(*process)->figures))
            *(struct row *)array_push(&report->processes) = row_of_process(*process);
    }
    rows_sort(&report->processes, report->summary, report->arguments);
}

bool report_prepare(struct report *report, const struct subject *subject,
                    const struct arguments *arguments, size_t limit, struct error *error)
{
    *report = (struct report){
        .subject = subject,
        .summary = subject->summary,
        .arguments = arguments,
        .scale = scale_from(subject->summary, arguments),
        .kind = option_is(arguments, OPTION_BY, "thread") ? ROW_THREAD
                : option_is(arguments, OPTION_BY, "cpu")  ? ROW_CPU
                                                          : ROW_PROCESS,
        .is_nested = selection_narrows(&subject->selection) &&
                     !option_is_set(arguments, OPTION_BY) && !subject->summary->lacks_threads &&
                     !is_for_page(arguments),
        .rows = ARRAY_OF(struct row),
        .data_rows = ARRAY_OF(struct row),
        .processes = ARRAY_OF(struct row),
    };
    list_processes(report);
    UT_array *ranked = report->kind == ROW_PROCESS ? &report->processes : &report->data_rows;
    if (report->kind == ROW_CPU && !add_cpu_rows(report, ranked, error))
        return false;
    if (report->kind == ROW_THREAD && report->summary->lacks_threads)
        return error_set(error, ERROR_UNFIT, "the tables have no threads, only processes");
    for (size_t i = 0; report->kind == ROW_THREAD && i < array_count(&report->processes); i++)
        rows_add_threads(ranked, ((struct row *)array_at(&report->processes, i))->process);
    rows_sort(ranked, report->summary, arguments);

    struct row rest;
    struct row total;
    keep_top(report, ranked, limit, &rest, &total);
    if (report->kind == ROW_THREAD && report->is_cut)
        keep_processes_of(report, ranked);
    if (report->is_nested)
        lay_out_nested(report, limit);
    else
        array_append(&report->rows, array_first(ranked), array_count(ranked));
    if (!report->is_nested && report->kind == ROW_PROCESS)
        array_append(&report->data_rows, array_first(ranked), array_count(ranked));
    if (rest.number > 0)
        array_append(&report->rows, &rest, 1);
    if (array_count(ranked) + rest.number > 1)
        array_append(&report->rows, &total, 1);
    return true;
}

void report_free(struct report *report)
{
    array_free(&report->rows);
    array_free(&report->data_rows);
    array_free(&report->processes);
    free(report->is_thread_kept);
    free(report->cpus);
    timeline_free(&report->timeline);
}

char *report_row_label(const struct report *report, const struct row *row)
{
    if (!report->is_nested || !row->thread)
        return row_label(row);
    char *label = thread_label(row->thread);
    char *indented = text_format("  %s", label);
    free(label);
    return indented;
}

const char *report_row_heading(const struct report *report)
{
    if (report->is_nested)
        return "Process / Thread";
    return report->kind == ROW_PROCESS ? "Process" : report->kind == ROW_THREAD ? "Thread" : "CPU";
}
