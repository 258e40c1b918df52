/* A critical path's time by kind and by thread. */
#include "cli/timing/path.h"
#include "cli/views/columns.h"
#include "cli/views/completeness.h"

const char *const segment_kind_keys[] = {
    [SEGMENT_RUNNING] = "running", [SEGMENT_READY] = "ready", [SEGMENT_TIMER] = "timer",
    [SEGMENT_DEVICE] = "device",   [SEGMENT_DPC] = "dpc",     [SEGMENT_UNKNOWN] = "unknown",
};

static const struct {
    const char *title;
    const char *heading;
    const char *key;
} kinds[] = {
    [SEGMENT_RUNNING] = {"Running", "Running", "running_ms"},
    [SEGMENT_READY] = {"Ready, and kept from a CPU", "Ready", "ready_ms"},
    [SEGMENT_TIMER] = {"Waiting for a timer", "Timer", "timer_ms"},
    [SEGMENT_DEVICE] = {"Waiting for a device", "Device", "device_ms"},
    [SEGMENT_DPC] = {"Waiting for a DPC: a timer or a device", "DPC", "dpc_ms"},
    [SEGMENT_UNKNOWN] = {"Unknown", "Unknown", "unknown_ms"},
};

static struct cell cell_share(const struct critical_path *path, int64_t time)
{
    return cell_percent((double)time, (double)path->times.total);
}

static void add_kinds(const struct critical_path *path, struct document *document)
{
    struct table *table = document_table(document, table_create("kinds"));
    TABLE_COLUMNS(table, {"Kind", NULL, COLUMN_TEXT}, {NULL, "state", COLUMN_TEXT},
                  {"Time", "total_ms", COLUMN_FINE_TIME}, {"%", "percent", COLUMN_NUMBER},
                  {"Segments", "segments", COLUMN_COUNT});
    for (enum segment_kind kind = 0; kind < SEGMENT_KINDS; kind++) {
        int64_t time = path->times.by_kind[kind];
        if (time > 0)
            TABLE_CELLS(table, cell_text(kinds[kind].title), cell_text(segment_kind_keys[kind]),
                        cell_integer(time), cell_share(path, time), cell_count(path->counts[kind]));
    }
}

static void add_threads(const struct path_view *view, struct document *document)
{
    const struct critical_path *path = view->path;
    UT_array rows = ARRAY_OF(struct row);
    EACH_THREAD (thread, path->scope.machine) {
        struct row row = row_of_thread(view->summary, thread);
        row.rank = path->threads[thread->life.index].total;
        array_append(&rows, &row, row.rank > 0);
    }
    rows_sort_by_rank(&rows);
    document_section(document, "Threads on the path", array_count(&rows), view->limit, NULL);
    array_truncate(&rows, view->limit);

    struct table *table = document_table(document, table_create("threads"));
    columns_add_thread_label(table);
    TABLE_COLUMNS(table, {"Time", "total_ms", COLUMN_FINE_TIME}, {"%", "percent", COLUMN_NUMBER});
    for (enum segment_kind kind = 0; kind < SEGMENT_KINDS; kind++)
        TABLE_COLUMNS(table, {path->counts[kind] > 0 ? kinds[kind].heading : NULL, kinds[kind].key,
                              COLUMN_FINE_TIME});
    TABLE_COLUMNS(table, column_command_line(view->request));
    ARRAY_EACH (const struct row, row, &rows) {
        const struct path_times *times = &path->threads[row->thread->life.index];
        cells_add_thread_label(table, row->thread, false);
        TABLE_CELLS(table, cell_integer(times->total), cell_share(path, times->total));
        for (enum segment_kind kind = 0; kind < SEGMENT_KINDS; kind++)
            TABLE_CELLS(table, cell_integer(times->by_kind[kind]));
        TABLE_CELLS(table, cell_command_line(view->request, row->process));
    }
    document_command_lines(document, view->request, &rows, SIZE_MAX);
    array_free(&rows);
}

void path_add_totals(const struct path_view *view, struct document *document)
{
    add_kinds(view->path, document);
    add_threads(view, document);
}
