/* Which rows the report has, and in what order. */
#include "cli/page/links.h"
#include "cli/report/report.h"

/* Adds up the rows from `first` on in `figures`, and returns a row that shows those. */
static struct row sum_of(const UT_array *rows, size_t first, struct figures *figures)
{
    struct row sum = {ROW_SUM, .figures = figures};
    for (size_t i = first; i < array_count(rows); i++) {
        const struct row *row = array_at(rows, i);
        figures_add(figures, row->figures);
        sum.holds_idle |= row->holds_idle;
        sum.number += first > 0; /* the N of "N more"; 0 makes it "Total" */
    }
    return sum;
}

static void keep_processes_of(struct report *report, const UT_array *threads)
{
    const struct machine *machine = report->summary->scope.machine;
    bool *is_kept = memory_alloc(machine_process_count(machine), sizeof *is_kept);
    report->is_thread_kept = memory_alloc(machine_thread_count(machine), sizeof(bool));
    ARRAY_EACH (const struct row, row, threads)
        is_kept[row->process->life.index] = report->is_thread_kept[row->thread->life.index] = true;
    ARRAY_KEEP_IF(struct row, row, &report->processes, is_kept[row->process->life.index]);
    free(is_kept);
}

static void lay_out_nested(struct report *report, size_t limit)
{
    UT_array threads = ARRAY_OF(struct row);
    ARRAY_EACH (const struct row, process, &report->processes) {
        array_truncate(&threads, 0);
        rows_add_threads(&threads, report->summary, process->process);
        rows_sort(&threads, report->summary, report->options.sort);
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

static void list_threads_or_cpus(const struct report *report, UT_array *rows)
{
    if (report->options.kind == ROW_THREAD) {
        ARRAY_EACH (const struct row, process, &report->processes)
            rows_add_threads(rows, report->summary, process->process);
    } else {
        for (uint32_t cpu = 0; cpu < report->summary->scope.machine->info.cpus; cpu++)
            *(struct row *)array_push(rows) = (struct row){
                ROW_CPU, .figures = per_cpu_figures(report->per_cpu, cpu), .number = cpu};
    }
    rows_sort(rows, report->summary, report->options.sort);
}

void report_lay_out_rows(struct report *report)
{
    /* In a table of modules or functions, the limit is on those. */
    size_t limit = report->options.hotspot_kind == HOTSPOT_KINDS ? report->options.limit : SIZE_MAX;
    UT_array *ranked = report->options.kind == ROW_PROCESS   ? &report->processes
                       : report->options.kind == ROW_PROGRAM ? &report->program_rows
                                                             : &report->data_rows;
    if (ranked == &report->data_rows)
        list_threads_or_cpus(report, ranked);

    /* Whatever is cut still counts in a row for the rest, and in the total. */
    struct row rest = sum_of(ranked, limit, &report->rest);
    struct row total = sum_of(ranked, 0, &report->total);
    report->is_cut = rest.number > 0;
    array_truncate(ranked, limit);
    if (report->options.kind == ROW_THREAD && report->is_cut)
        keep_processes_of(report, ranked);
    if (report->options.is_nested)
        lay_out_nested(report, limit);
    else
        array_append(&report->rows, array_first(ranked), array_count(ranked));
    if (!report->options.is_nested && report->options.kind == ROW_PROCESS)
        array_append(&report->data_rows, array_first(ranked), array_count(ranked));
    if (rest.number > 0)
        array_append(&report->rows, &rest, 1);
    if (array_count(ranked) + rest.number > 1)
        array_append(&report->rows, &total, 1);
}

static struct row with_start_function(const struct report *report, struct row row)
{
    if (row.thread)
        row.start_function = thread_start_function(report->profile, row.thread);
    return row;
}

char *report_row_label_in_full(const struct report *report, const struct row *row)
{
    struct row named = with_start_function(report, *row);
    return row_label(&named);
}

char *report_thread_label(const struct report *report, const struct row *row)
{
    struct row named = with_start_function(report, *row);
    return thread_label(&named);
}

char *report_row_label(const struct report *report, const struct row *row)
{
    if (!report->options.is_nested || !row->thread)
        return report_row_label_in_full(report, row);
    char *label = report_thread_label(report, row);
    char *indented = text_format("  %s", label);
    free(label);
    return indented;
}

char *report_row_link(const struct row *row)
{
    if (row->kind == ROW_PROGRAM)
        return link_to_program(row->program->first->name);
    return row->thread    ? link_to(row->thread, NO_SPAN)
           : row->process ? link_to_process(row->process)
                          : NULL;
}

const char *report_row_heading(const struct report *report)
{
    static const char *const headings[] = {[ROW_PROCESS] = "Process",
                                           [ROW_THREAD] = "Thread",
                                           [ROW_PROGRAM] = "Program",
                                           [ROW_CPU] = "CPU"};
    return report->options.is_nested ? "Process / Thread" : headings[report->options.kind];
}
