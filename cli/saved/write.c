#include "cli/saved/write.h"

#include "cli/views/explanation.h"
#include "cli/views/labels.h"

static struct table *thread_table(const struct report *report, const struct process *process)
{
    UT_array threads = ARRAY_OF(struct row);
    rows_add_threads(&threads, report->summary, process);
    rows_sort(&threads, report->summary, report->options.sort);
    struct table *table = table_create("threads");
    columns_add_thread(table, "name");
    columns_add_figures(table);
    ARRAY_EACH (const struct row, row, &threads) {
        if (report->is_thread_kept && !report->is_thread_kept[row->thread->life.index])
            continue;
        cells_add_thread(table, row->thread, report->profile);
        cells_add_figures(table, &report->scale, row, true);
    }
    array_free(&threads);
    return table;
}

static struct table *inactive_thread_table(const struct summary *summary,
                                           const struct process *process)
{
    struct table *table = table_create("inactive_threads");
    TABLE_COLUMNS(table, {NULL, "", COLUMN_ID});
    EACH_THREAD_OF (thread, process) {
        if (selection_has_thread(summary->scope.selection, thread) &&
            !thread_is_active(summary, thread))
            TABLE_CELLS(table, cell_integer(id_number(thread->life.id)));
    }
    return table;
}

static void add_identity_columns(struct table *table, const struct report *report)
{
    columns_add_process(table);
    TABLE_COLUMNS(table, {NULL, "parent_pid", COLUMN_ID},
                  {NULL, "parent_pid_reused_at_ms", COLUMN_TIME},
                  {NULL, "parent_is_gone", COLUMN_FLAG}, {NULL, "exit_code", COLUMN_ID},
                  {NULL, "untagged_ms", COLUMN_TIME}, column_command_line(report->input->request));
}

static void add_identity(struct table *table, const struct report *report,
                         const struct process *process)
{
    const struct process *parent = process->parent;
    cells_add_process(table, process);
    TABLE_CELLS(table, parent ? cell_integer(id_number(parent->life.id)) : UNKNOWN,
                parent ? cell_reuse(&parent->life) : UNKNOWN,
                cell_if(parent, cell_integer(process->is_parent_gone)),
                cell_if(process->has_exit_code, cell_count(process->exit_code)),
                cell_if(process_is_shared(process),
                        cell_integer(process_untagged_time(report->summary->usage, process))),
                cell_command_line(report->input->request, process));
    if (array_count(&process->services) == 0)
        return;
    struct table *services = table_add_detail(table, table_create("services"));
    TABLE_COLUMNS(services, {NULL, "name", COLUMN_TEXT}, {NULL, "has_threads", COLUMN_FLAG});
    ARRAY_EACH (const struct service, service, &process->services)
        TABLE_CELLS(services, cell_text(service->name), cell_integer(service->has_threads));
}

static void make_process_row(struct table *table, size_t index, const void *context)
{
    const struct report *report = context;
    const struct row *row = array_at(&report->processes, index);
    add_identity(table, report, row->process);
    cells_add_figures(table, &report->scale, row, true);
    TABLE_CELLS(table, cell_if(row->process->has_cycles, cell_count(row->process->cycles)));
    TABLE_CELLS(table,
                cell_if(report->hotspots->has_estimates,
                        cell_integer(process_unattributed_time(report->summary, row->process))));
    cells_add_bands(table, &report->program_bands[row->process->life.index]);
    report_add_hotspot_details(report, report->hotspots, row->process, table);
    table_add_detail(table, thread_table(report, row->process));
    table_add_detail(table, inactive_thread_table(report->summary, row->process));
}

static void make_inactive_row(struct table *table, size_t index, const void *context)
{
    const struct report *report = context;
    const struct process *process = *(const struct process **)array_at(&report->inactive, index);
    add_identity(table, report, process);
    cells_add_unseen(table, report->summary->usage,
                     &process_figures(report->summary, process)->unseen);
    cells_add_bands(table, &report->program_bands[process->life.index]);
}

/* They can have unseen time, or be the ancestors that --children starts from. */
static struct table *inactive_process_table(struct report *report)
{
    EACH_PROCESS (process, report->summary->scope.machine) {
        if (!report->summary->scope.selection->narrows && process->life.is_recorded &&
            !process_is_active(report->summary, process))
            array_append(&report->inactive, &process, 1);
    }
    struct table *table = table_create("inactive_processes");
    add_identity_columns(table, report);
    columns_add_unseen(table);
    columns_add_bands(table);
    table_hide_from_people(table);
    table_make_rows(table, array_count(&report->inactive), make_inactive_row, report);
    return table;
}

void saved_add_tables(struct document *document, struct report *report)
{
    document_table(document, tags_record(&report->input->labels.tags));
    struct table *options = document_table(document, record_create("options"));
    record_add(options, NULL, "exclude_dpc_isr", COLUMN_FLAG,
               cell_integer(report->summary->usage->request.excludes_dpc_isr));
    record_add(options, NULL, "inlines", COLUMN_FLAG,
               cell_integer(report->input->coverage.has_inlines));
    record_add(options, NULL, "percent_of", COLUMN_TEXT,
               cell_text(percent_of_names[report->scale.percent_of]));
    record_add(options, NULL, "code_percent_of", COLUMN_TEXT,
               cell_text(percent_of_names[report->code_scale.percent_of]));
    record_add(options, NULL, "is_cut_by_top", COLUMN_FLAG,
               cell_integer(report->is_cut && report->options.kind != ROW_CPU &&
                            report->options.kind != ROW_PROGRAM));
    record_add(options, NULL, "has_roles", COLUMN_FLAG,
               cell_integer(!report->summary->scope.machine->table.lacks_roles));
    record_add(options, NULL, "has_command_lines", COLUMN_FLAG,
               cell_integer(report->input->request->shows_command_lines));

    report->program_bands = summary_program_bands(report->summary);
    struct bands busy = summary_busy_bands(report->summary);
    struct table *bands = document_table(document, record_create(""));
    columns_add_bands(bands);
    cells_add_bands(bands, &busy);
    table_hide_from_people(bands);

    struct table *clocks = document_table(document, record_create("other_clocks"));
    record_add(clocks, NULL, "tick_ms", COLUMN_TEXT, cell_text(WHY_TICKS_DIFFER));
    record_add(clocks, NULL, "cycles", COLUMN_TEXT, cell_text(WHY_CYCLES_DIFFER));

    struct table *table = document_table(document, table_create("processes"));
    add_identity_columns(table, report);
    columns_add_figures(table);
    TABLE_COLUMNS(table, {NULL, "cycles", COLUMN_COUNT},
                  {NULL, "unattributed_cpu_ms", COLUMN_TIME});
    columns_add_bands(table);
    table_hide_from_people(table);
    table_make_rows(table, array_count(&report->processes), make_process_row, report);
    document_table(document, inactive_process_table(report));
}
