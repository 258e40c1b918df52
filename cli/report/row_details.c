/* What a row of the page shows when it is opened. */
#include "cli/output/numbers.h"
#include "cli/page/links.h"
#include "cli/report/report.h"
#include "cli/views/explanation.h"

enum {
    MOST_THREAD_ROWS = 3000, /* under all the rows together */
    FEWEST_THREAD_ROWS = 12,
    EXPLAINED_THREADS = 5,
    HOTSPOT_ROWS = 15,
};

static size_t count_thread_rows(const struct report *report, size_t limit)
{
    size_t count = 0;
    ARRAY_EACH (const struct row, row, &report->rows) {
        if (row->kind == ROW_PROCESS)
            count += MIN(array_count(&row->process->threads), limit);
    }
    return count;
}

size_t report_threads_in_details(const struct report *report)
{
    size_t limit = MOST_THREAD_ROWS;
    while (limit > FEWEST_THREAD_ROWS && count_thread_rows(report, limit) > MOST_THREAD_ROWS)
        limit /= 2;
    return limit;
}

static void add_threads(const struct report *report, const struct process *process,
                        struct table *parent)
{
    UT_array threads = ARRAY_OF(struct row);
    struct figures rest = {0};
    size_t explained = 0;
    rows_add_threads(&threads, report->summary, process);
    rows_sort(&threads, report->summary, report->options.sort);
    struct table *table = table_add_detail(parent, table_create(NULL));
    TABLE_COLUMNS(table, {"Thread", NULL, COLUMN_TEXT});
    columns_add_figures(table);
    TABLE_COLUMNS(table, {.attribute = LINK_ATTRIBUTE});
    for (size_t i = 0; i < array_count(&threads); i++) {
        const struct row *row = array_at(&threads, i);
        if (row->verdict->kind > VERDICT_CHANCE &&
            process_usage(report->summary, process)->verdict.kind <= VERDICT_CHANCE &&
            explained++ < EXPLAINED_THREADS) {
            char *text = report_thread_label(report, row);
            char *explanation = explain_gap(report->summary, row);
            text_append(&text, ": %s", explanation);
            table_add_note(parent, text);
            free(explanation);
        }
        if (i >= report->threads_in_details) {
            figures_add(&rest, row->figures);
            continue;
        }
        TABLE_CELLS(table, cell_taking(report_thread_label(report, row)));
        cells_add_figures(table, &report->scale, row, false);
        TABLE_CELLS(table, cell_taking(report_row_link(row)));
    }
    if (array_count(&threads) > report->threads_in_details) {
        table->rows_left_out = array_count(&threads) - report->threads_in_details;
        TABLE_CELLS(table, cell_format("%s more", show_count(table->rows_left_out).text));
        cells_add_figures(table, &report->scale, &(struct row){ROW_SUM, .figures = &rest}, false);
        TABLE_CELLS(table, BLANK);
        table->footer_rows = 1;
    }
    array_free(&threads);
}

void report_add_row_details(const struct report *report, const struct row *row, struct table *table)
{
    char *explanation = explain_gap(report->summary, row);
    if (explanation)
        table_add_note(table, explanation);
    if (row->kind == ROW_PROCESS)
        add_threads(report, row->process, table);
    else if (row->kind != ROW_PROGRAM)
        return;
    const struct hotspots *hotspots =
        row->program ? report_shown_hotspots(report) : report->hotspots;
    const struct process *process = row->program ? row->program->first : row->process;
    enum hotspot_kind last = hotspots->has[HOTSPOT_LINE] ? HOTSPOT_LINE : HOTSPOT_FUNCTION;
    for (enum hotspot_kind kind = 0; kind <= last; kind++)
        table_add_detail(table,
                         report_hotspot_table(report, hotspots, process, kind, HOTSPOT_ROWS));
}
