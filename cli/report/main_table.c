/* The table itself: one for people, and a flat one for CSV. */
#include "cli/output/numbers.h"
#include "cli/page/links.h"
#include "cli/report/report.h"

#include <inttypes.h>

enum {
    LISTED_TIDS = 12
};

static void make_shown_row(struct table *table, size_t index, const void *context)
{
    const struct report *report = context;
    const struct row *row = array_at(&report->rows, index);
    TABLE_CELLS(table, cell_taking(report_row_label(report, row)));
    cells_add_figures(table, &report->scale, row, false);
    TABLE_CELLS(table, report->options.is_page ? cell_taking(report_row_link(row)) : BLANK);
    if (report->options.is_page && row->kind != ROW_SUM)
        report_add_row_details(report, row, table);
}

static void make_data_row(struct table *table, size_t index, const void *context)
{
    const struct report *report = context;
    const struct row *row = array_at(&report->data_rows, index);
    if (row->process)
        cells_add_process(table, row->process);
    else
        TABLE_CELLS(table, cell_count(row->number));
    if (row->thread)
        cells_add_thread(table, row->thread, report->profile);
    cells_add_figures(table, &report->scale, row, true);
    TABLE_CELLS(table, cell_text(percent_of_names[report->scale.percent_of]),
                row->process ? cell_command_line(report->input->request, row->process) : BLANK);
}

static struct table *data_table(const struct report *report)
{
    struct table *table = table_create(report->options.kind == ROW_CPU ? "cpus" : NULL);
    if (report->options.kind == ROW_CPU)
        TABLE_COLUMNS(table, {NULL, "cpu", COLUMN_ID});
    else
        columns_add_process(table);
    if (report->options.kind == ROW_THREAD || report->options.is_nested)
        columns_add_thread(table, "thread_name");
    columns_add_figures(table);
    TABLE_COLUMNS(table, {NULL, "percent_of", COLUMN_TEXT},
                  column_command_line(report->input->request));
    table_hide_from_people(table);
    table_make_rows(table, array_count(&report->data_rows), make_data_row, report);
    return table;
}

static void mention_inactive_threads(const struct report *report, struct document *document)
{
    uint64_t count = 0;
    char *tids = NULL;
    ARRAY_EACH (const struct row, row, &report->processes) {
        EACH_THREAD_OF (thread, row->process) {
            if (selection_has_thread(report->summary->scope.selection, thread) &&
                !thread_is_active(report->summary, thread) && count++ < LISTED_TIDS)
                text_append(&tids, "%s%" PRId64, tids ? ", " : "", id_number(thread->life.id));
        }
    }
    if (count > 0)
        document_say(document, "%s never %s: %s%s.", show_many(count, "other thread").text,
                     report->summary->usage->has.cpu_usage ? "ran" : "had a sample", tids,
                     count > LISTED_TIDS ? " and more" : "");
    free(tids);
}

void report_add_main_table(const struct report *report, struct document *document)
{
    const struct summary *summary = report->summary;
    char *scale = scale_describe(&report->scale);
    document_say(document, "Times in ms. Gap = Weight - CPU Usage. %s", scale);
    free(scale);
    if (summary->usage->has.ledger && report->options.kind != ROW_CPU)
        document_say(document, "Cause is what makes up most of the gap; %s.",
                     report->options.is_page ? "open a row to see why"
                                             : "--explain shows all its terms");
    if (report->options.kind == ROW_PROGRAM)
        document_say(document, "Each row adds up the processes of one name; xN is their number.");
    if (report->options.kind == ROW_CPU)
        document_say(document, "Each CPU's row counts %s.",
                     report->summary->scope.selection->narrows ? "the selected threads"
                                                               : "every thread but Idle");
    if (report->options.kind == ROW_CPU && summary->usage->has.ledger)
        document_say(
            document,
            "Cause is - if most of the gap is in where the samples fell; --by thread judges that.");

    struct table *table = document_table(document, table_create(NULL));
    TABLE_COLUMNS(table, {report_row_heading(report), NULL, COLUMN_TEXT});
    columns_add_figures(table);
    TABLE_COLUMNS(table, {.attribute = LINK_ATTRIBUTE});
    if (report->options.kind == ROW_THREAD)
        columns_make_count_optional(table);
    table_make_rows(table, array_count(&report->rows), make_shown_row, report);
    ARRAY_EACH (const struct row, row, &report->rows) {
        table->footer_rows += row->kind == ROW_SUM;
        table->rows_left_out += row->kind == ROW_SUM ? row->number : 0;
    }
    document->csv_table =
        document_table(document, report->options.kind == ROW_PROGRAM ? report_program_table(report)
                                                                     : data_table(report));

    if (report->threads_left_out > 0)
        document_say(document, "--top leaves out %s.",
                     show_many(report->threads_left_out, "thread").text);
    else if (report->is_cut && !report->options.is_limit_given)
        document_say(document, "--top 0 shows every row.");
    if (report->options.is_nested)
        mention_inactive_threads(report, document);
    if (report->options.kind == ROW_PROCESS)
        report_mention_hidden_program(report, document);
}
