#include "cli/saved/write.h"

#include "cli/views/explanation.h"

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

/* An ID's lifetimes are told apart by when the later ones start. */
static struct cell start_of(const struct process *process)
{
    bool is_reuse = process && process->life.span.start != ALL_TIME.start;
    return is_reuse ? cell_integer(process->life.span.start) : UNKNOWN;
}

static void add_identity_columns(struct table *table)
{
    columns_add_process(table);
    TABLE_COLUMNS(table, {NULL, "pid_reused_at_ms", COLUMN_TIME}, {NULL, "parent_pid", COLUMN_ID},
                  {NULL, "parent_pid_reused_at_ms", COLUMN_TIME}, {NULL, "start_ms", COLUMN_TIME},
                  {NULL, "end_ms", COLUMN_TIME});
}

static void add_identity(struct table *table, const struct process *process)
{
    const struct process *parent = process->parent;
    cells_add_process(table, process);
    TABLE_CELLS(table, start_of(process),
                parent ? cell_integer(id_number(parent->life.id)) : UNKNOWN, start_of(parent),
                cell_if(process->alive.start != ALL_TIME.start, cell_integer(process->alive.start)),
                cell_if(process->alive.end != ALL_TIME.end, cell_integer(process->alive.end)));
}

static void make_process_row(struct table *table, size_t index, const void *context)
{
    const struct report *report = context;
    const struct row *row = array_at(&report->processes, index);
    add_identity(table, row->process);
    cells_add_figures(table, &report->scale, row, true);
    TABLE_CELLS(table, cell_if(row->process->has_cycles, cell_count(row->process->cycles)));
    TABLE_CELLS(table,
                cell_if(report->hotspots->has_estimates,
                        cell_integer(process_unattributed_time(report->summary, row->process))));
    cells_add_bands(table, &report->program_bands[row->process->life.index]);
    /* Modules come with functions, so that a saved summary can stand in for the trace in a diff. */
    enum hotspot_kind last = report->options.hotspot_kind;
    for (enum hotspot_kind kind = 0; last != HOTSPOT_KINDS && kind <= last; kind++)
        table_add_detail(table,
                         report_hotspot_table(report, row->process, kind, report->options.limit));
    table_add_detail(table, thread_table(report, row->process));
    table_add_detail(table, inactive_thread_table(report->summary, row->process));
}

/* They can have unseen time, or be the ancestors that --children starts from. */
static struct table *inactive_process_table(const struct report *report)
{
    struct table *table = table_create("inactive_processes");
    add_identity_columns(table);
    columns_add_unseen(table);
    columns_add_bands(table);
    table_hide_from_people(table);
    EACH_PROCESS (process, report->summary->scope.machine) {
        if (!report->summary->scope.selection->narrows && process->life.is_recorded &&
            !process_is_active(report->summary, process)) {
            add_identity(table, process);
            cells_add_unseen(table, report->summary->usage,
                             &process_figures(report->summary, process)->unseen);
            cells_add_bands(table, &report->program_bands[process->life.index]);
        }
    }
    return table;
}

void saved_add_tables(struct document *document, struct report *report)
{
    struct table *options = document_table(document, record_create("options"));
    record_add(options, NULL, "exclude_dpc_isr", COLUMN_FLAG,
               cell_integer(report->summary->usage->request.excludes_dpc_isr));
    record_add(options, NULL, "percent_of", COLUMN_TEXT,
               cell_text(percent_of_names[report->scale.percent_of]));
    record_add(options, NULL, "is_cut_by_top", COLUMN_FLAG,
               cell_integer(report->is_cut && report->options.kind != ROW_CPU));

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
    add_identity_columns(table);
    columns_add_figures(table);
    TABLE_COLUMNS(table, {NULL, "cycles", COLUMN_COUNT},
                  {NULL, "unattributed_cpu_ms", COLUMN_TIME});
    columns_add_bands(table);
    table_hide_from_people(table);
    table_make_rows(table, array_count(&report->processes), make_process_row, report);
    document_table(document, inactive_process_table(report));
}
