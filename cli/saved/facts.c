#include "cli/saved/facts.h"

#include "base/calendar.h"

static void add(struct table *record, const char *key, enum column_type type, bool is_known,
                struct cell cell)
{
    record_add(record, NULL, key, type, cell_if(is_known, cell));
}

struct table *saved_trace_record(const struct summary *summary)
{
    const struct trace_info *trace = &summary->trace;
    const struct census *census = &summary->census;
    bool has_events = trace->records > 0;
    struct table *record = record_create("trace");
    add(record, "format", COLUMN_TEXT, true, cell_text(trace->format));
    add(record, "host", COLUMN_TEXT, true, cell_text(summary->host));
    add(record, "os_build", COLUMN_ID, trace->os_build, cell_count(trace->os_build));
    add(record, "cpus", COLUMN_COUNT, trace->cpus, cell_count(trace->cpus));
    add(record, "start_time", COLUMN_TEXT, trace->start_filetime,
        cell_taking(calendar_format(trace->start_filetime)));
    add(record, "duration_ms", COLUMN_TIME, trace->duration, cell_integer(trace->duration));
    add(record, "interval_ms", COLUMN_TIME, trace->interval, cell_integer(trace->interval));
    add(record, "usual_interval_ms", COLUMN_TIME, trace->interval,
        cell_integer(summary->sampler.interval));
    add(record, "loss_percent", COLUMN_NUMBER, true, cell_real(100 * summary->loss));
    add(record, "records", COLUMN_COUNT, has_events, cell_count(trace->records));
    add(record, "samples", COLUMN_COUNT, has_events, cell_count(census->samples));
    add(record, "switches", COLUMN_COUNT, has_events, cell_count(census->switches));
    add(record, "switch_breaks", COLUMN_COUNT, has_events, cell_count(census->breaks));
    add(record, "break_ms", COLUMN_TIME, census->switches, cell_integer(census->break_time));
    add(record, "events_lost", COLUMN_COUNT, trace->reports_loss, cell_count(trace->events_lost));
    add(record, "buffers_lost", COLUMN_COUNT, trace->reports_loss, cell_count(trace->buffers_lost));
    return record;
}

struct table *saved_range_record(const struct summary *summary, const char *as_given)
{
    struct table *record = record_create("range");
    bool is_known = summary->trace.duration > 0;
    add(record, "from_ms", COLUMN_TIME, is_known, cell_integer(summary->range.start));
    add(record, "to_ms", COLUMN_TIME, is_known, cell_integer(summary->range.end));
    add(record, "is_whole_trace", COLUMN_FLAG, true, cell_integer(!summary_has_range(summary)));
    add(record, "as_given", COLUMN_TEXT, true, cell_text(as_given));
    return record;
}

struct table *saved_selection_record(const struct selection *selection)
{
    struct table *record = record_create("selection");
    add(record, "children", COLUMN_FLAG, true, cell_integer(selection->has_children));
    table_add_detail(record,
                     table_of_texts("processes", selection->processes, selection->process_count));
    table_add_detail(record,
                     table_of_texts("threads", selection->threads, selection->thread_count));
    return record;
}
