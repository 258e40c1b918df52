/* What the report has only as a page: rows that open, and charts. */
#include "cli/explain.h"
#include "cli/output/numbers.h"
#include "cli/page/flame.h"
#include "cli/profiling.h"
#include "cli/report/report.h"

enum {
    BUCKETS = 2000,
    THREAD_ROWS = 25,
    EXPLAINED_THREADS = 5,
    HOTSPOT_ROWS = 15,
};

bool report_prepare_page(struct report *report, struct subject *subject, struct error *error)
{
    report->is_page = true;
    if (!subject->trace)
        return true;
    ARRAY_EACH (const struct row, row, &report->processes) {
        if (!row->holds_idle && report->charted_count < COUNT_OF(report->charted) &&
            array_count(&report->processes) > 1)
            report->charted[report->charted_count++] = row->process;
    }
    struct timeline_request request = {timeline_width_for(report->summary, BUCKETS),
                                       selection_narrows(&subject->selection), report->charted,
                                       report->charted_count};
    return timeline_build(&report->timeline, subject->summary, subject->trace, &request, error) &&
           (!report->summary->has.weight ||
            subject_find_hotspots(subject, report->arguments, PROFILE_SAMPLES, error));
}

static struct table *note_of(char *text)
{
    struct table *record = record_create(NULL);
    record_add(record, "", NULL, COLUMN_TEXT, cell_taking(text));
    return record;
}

static void add_threads(const struct report *report, const struct process *process,
                        struct table *parent)
{
    UT_array threads = ARRAY_OF(struct row);
    struct figures rest = {0};
    size_t explained = 0;
    rows_add_threads(&threads, process);
    rows_sort(&threads, report->summary, report->arguments);
    struct table *table = table_add_detail(parent, table_create(NULL));
    TABLE_COLUMNS(table, {"Thread", NULL, COLUMN_TEXT});
    columns_add_figures(table);
    for (size_t i = 0; i < array_count(&threads); i++) {
        const struct row *row = array_at(&threads, i);
        if (row->verdict->kind > VERDICT_CHANCE && process->verdict.kind <= VERDICT_CHANCE &&
            explained++ < EXPLAINED_THREADS) {
            char *text = thread_label(row->thread);
            char *explanation = explain_gap(report->summary, row);
            text_append(&text, ": %s", explanation);
            table_add_detail(parent, note_of(text));
            free(explanation);
        }
        if (i >= THREAD_ROWS) {
            figures_add(&rest, row->figures);
            continue;
        }
        TABLE_CELLS(table, cell_taking(thread_label(row->thread)));
        cells_add_figures(table, &report->scale, row, false);
    }
    if (array_count(&threads) > THREAD_ROWS) {
        TABLE_CELLS(table,
                    cell_format("%s more", show_count(array_count(&threads) - THREAD_ROWS).text));
        cells_add_figures(table, &report->scale, &(struct row){ROW_SUM, .figures = &rest}, false);
        table->footer_rows = 1;
    }
    array_free(&threads);
}

void report_add_page_details(const struct report *report, const struct row *row,
                             struct table *table)
{
    char *explanation = explain_gap(report->summary, row);
    if (explanation)
        table_add_detail(table, note_of(explanation));
    if (row->kind != ROW_PROCESS)
        return;
    add_threads(report, row->process, table);
    for (enum hotspot_kind kind = 0; kind < HOTSPOT_KINDS; kind++)
        table_add_detail(table, report_hotspot_table(report, row->process, kind, HOTSPOT_ROWS));
}

void report_add_charts(const struct report *report, struct document *document)
{
    if (report->summary->has.ledger)
        report_chart_ledger(report, document);
    if (!report->subject->profile)
        return;
    struct flame *flame = flame_create();
    flame_add(flame, report->subject, SIDE_NEW, 1);
    chart_flame(document, flame, false);
    document_stack_coverage(document, report->subject->profile);
    flame_free(flame);
}
