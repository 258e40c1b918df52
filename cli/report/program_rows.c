/* What the report says of programs. */
#include "cli/output/numbers.h"
#include "cli/report/report.h"

static void make_program_row(struct table *table, size_t index, const void *context)
{
    const struct report *report = context;
    const struct row *row = array_at(&report->program_rows, index);
    const struct process *first = row->program->first;
    TABLE_CELLS(table, cell_text(first->name), cell_count(row->program->active_count));
    cells_add_figures(table, &report->scale, row, true);
    TABLE_CELLS(table, cell_text(percent_of_names[report->scale.percent_of]));
    report_add_hotspot_details(report, report_shown_hotspots(report), first, table);
}

struct table *report_program_table(const struct report *report)
{
    struct table *table = table_create("programs");
    TABLE_COLUMNS(table, {NULL, "name", COLUMN_TEXT}, {NULL, "instances", COLUMN_COUNT});
    columns_add_figures(table);
    TABLE_COLUMNS(table, {NULL, "percent_of", COLUMN_TEXT});
    table_hide_from_people(table);
    table_make_rows(table, array_count(&report->program_rows), make_program_row, report);
    return table;
}

void report_mention_hidden_program(const struct report *report, struct document *document)
{
    const struct usage *usage = report->summary->usage;
    const struct program *program = programs_find_hidden(report->programs);
    if (!program || (report->findings && report->findings->short_processes.program == program))
        return;
    const char *selected = report->summary->scope.selection->narrows ? "selected " : "";
    int64_t time = figures_time(&program->usage.figures, &usage->has);
    document_item(
        document,
        text_format("The busiest %sprogram is %s, in %s", selected, program->first->name,
                    show_many(program->active_count, "process").text),
        text_format("Together they have %s of %s: %.0f%% of the busy time, and far more than any "
                    "one %sprocess. --by program adds up each program's processes.",
                    show_ms(time).text, measure_name(best_measure(&usage->has)),
                    100 * (double)time / (double)MAX(figures_time(&usage->busy, &usage->has), 1),
                    selected));
}
