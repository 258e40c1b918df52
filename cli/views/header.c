#include "cli/views/header.h"

#include "analysis/usage/sampling.h"
#include "cli/output/numbers.h"
#include "cli/saved/keys.h"
#include "cli/views/labels.h"

static void add(struct table *record, const char *key, enum column_type type, bool is_known,
                struct cell cell)
{
    record_add(record, NULL, key, type, cell_if(is_known, cell));
}

static struct table *trace_record(const struct usage *usage)
{
    const struct trace_info *trace = &usage->machine->info;
    const struct trace_counts *counts = &usage->machine->counts;
    bool has_events = trace->records > 0;
    struct table *record = record_create("trace");
    add(record, "format", COLUMN_TEXT, true, cell_text(trace->format));
    add(record, "host", COLUMN_TEXT, true, cell_text(usage->machine->host));
    add(record, "os_build", COLUMN_ID, trace->os_build, cell_count(trace->os_build));
    add(record, "cpus", COLUMN_COUNT, trace->cpus, cell_count(trace->cpus));
    add(record, "start_time", COLUMN_TEXT, true, cell_start_time(trace->start_filetime));
    add(record, "duration_ms", COLUMN_TIME, trace->duration, cell_integer(trace->duration));
    add(record, "interval_ms", COLUMN_TIME, trace->interval, cell_integer(trace->interval));
    add(record, "usual_interval_ms", COLUMN_TIME, trace->interval,
        cell_integer(usage->sampler.interval));
    add(record, "loss_percent", COLUMN_NUMBER, true, cell_real(100 * usage->loss));
    add(record, "records", COLUMN_COUNT, has_events, cell_count(trace->records));
    add(record, "samples", COLUMN_COUNT, has_events, cell_count(counts->samples));
    add(record, "switches", COLUMN_COUNT, has_events, cell_count(counts->switches));
    add(record, "switch_breaks", COLUMN_COUNT, has_events, cell_count(counts->breaks));
    add(record, "break_ms", COLUMN_TIME, counts->switches, cell_integer(counts->break_time));
    add(record, "events_lost", COLUMN_COUNT, trace->reports_loss, cell_count(trace->events_lost));
    add(record, "buffers_lost", COLUMN_COUNT, trace->reports_loss, cell_count(trace->buffers_lost));
    add(record, "cpu_mhz", COLUMN_COUNT, trace->cpu_mhz, cell_count(trace->cpu_mhz));
    add(record, "cpu_model", COLUMN_TEXT, true, cell_text(usage->machine->cpu_model));
    add(record, "steady_samples_percent", COLUMN_NUMBER, true,
        cell_real(100 * usage->steady_share));
    add(record, "stopped_ms", COLUMN_TIME, usage->has.unseen,
        cell_integer(usage->machine->recorded.end));
    return record;
}

static size_t count_spans(const struct range *range)
{
    size_t count = 0;
    RANGE_EACH_PART (part, range, range->bounds)
        count++;
    return count;
}

static void add_spans(struct table *record, const struct range *range,
                      const struct coverage *coverage)
{
    size_t count = count_spans(range);
    add(record, "spans", COLUMN_COUNT, count > 0, cell_count(count));
    add(record, "length_ms", COLUMN_TIME, count > 0, cell_integer(range_length(range)));
    record_add(record, NULL, "phase.spans", COLUMN_COUNT,
               coverage->phase.spans ? cell_count(coverage->phase.spans) : ABSENT);
    record_add(record, NULL, "phase.left_out_ms", COLUMN_TIME,
               cell_integer(coverage->phase.left_out));
    if (!coverage->phase.spans)
        return;
    struct table *times = table_add_detail(record, table_create("span_times"));
    TABLE_COLUMNS(times, {NULL, "from_ms", COLUMN_TIME}, {NULL, "to_ms", COLUMN_TIME});
    RANGE_EACH_PART (part, range, range->bounds)
        TABLE_CELLS(times, cell_integer(part.start), cell_integer(part.end));
}

static struct table *range_record(const struct usage *usage, const struct coverage *coverage)
{
    struct table *record = record_create("range");
    bool is_known = usage->machine->info.duration > 0;
    double sleep = sampling_sleep_share(usage);
    add(record, "from_ms", COLUMN_TIME, is_known, cell_integer(usage->range.bounds.start));
    add(record, "to_ms", COLUMN_TIME, is_known, cell_integer(usage->range.bounds.end));
    add(record, "is_whole_trace", COLUMN_FLAG, true, cell_integer(!coverage->has_range));
    add(record, "as_given", COLUMN_TEXT, true, cell_text(coverage->range_text));
    add(record, "seen_ms", COLUMN_TIME, usage->has.unseen, cell_integer(usage->seen_length));
    add(record, "unrecorded_ms", COLUMN_TIME, usage->has.unseen,
        cell_integer(usage->unrecorded_length));
    add(record, "sleep_percent", COLUMN_NUMBER, sleep > 0, cell_real(100 * sleep));
    add(record, "unowned_ms", COLUMN_TIME, usage->has.unseen, cell_integer(usage->unowned));
    for (enum measure measure = 0; measure < MEASURES; measure++) {
        struct span span = usage->complete[measure];
        record_add(record, NULL, complete_keys[measure][0], COLUMN_TIME,
                   span_length(span) > 0 ? cell_integer(span.start) : ABSENT);
        record_add(record, NULL, complete_keys[measure][1], COLUMN_TIME, cell_integer(span.end));
    }
    add_spans(record, &usage->range, coverage);
    return record;
}

/* What is known of the range that was asked for is not known of a part of it. */
static struct table *part_record(const struct usage *usage, struct span part)
{
    struct usage of_part = {usage->machine, .range = {part}};
    return range_record(&of_part, &(struct coverage){.has_range = true});
}

static struct table *selection_record(const struct selector *selector)
{
    struct table *record = record_create("selection");
    add(record, "children", COLUMN_FLAG, true, cell_integer(selector->has_children));
    table_add_detail(record, table_of_texts("processes", &selector->processes));
    table_add_detail(record, table_of_texts("threads", &selector->threads));
    table_add_detail(record, table_of_texts("command_lines", &selector->command_lines));
    return record;
}

static char *title_of(const struct input *input)
{
    const struct machine *machine = input->summary->scope.machine;
    const struct trace_info *trace = &machine->info;
    char *title = text_format("%s: %s", input->trace ? text_base_name(input->name) : input->name,
                              trace->format);
    if (machine->host)
        text_append(&title, " from %s", machine->host);
    if (trace->os_build)
        text_append(&title, ", Windows build %u", (unsigned)trace->os_build);
    if (trace->cpus)
        text_append(&title, ", %s", show_many(trace->cpus, "CPU").text);
    if (trace->duration)
        text_append(&title, ", %s", show_moment(trace->duration).text);
    if (machine->counts.samples > 0)
        text_append(&title, ", sampled every %s%s",
                    show_length(input->summary->usage->sampler.interval).text,
                    diagnostics_have(&input->diagnostics, DIAGNOSTIC_INFERRED_INTERVAL)
                        ? " (not stated)"
                        : "");
    return title;
}

static struct document *begin_document(const struct input *input, struct table *range)
{
    struct document *document = document_create(title_of(input));
    diagnostics_add_all(&document->diagnostics, &input->diagnostics);
    document_table(document, trace_record(input->summary->usage));
    document_table(document, range);
    document_table(document, selection_record(&input->coverage.selected));
    return document;
}

struct document *input_document_of_part(const struct input *input, struct span part)
{
    return begin_document(input, part_record(input->summary->usage, part));
}

struct document *input_document(const struct input *input)
{
    const struct usage *usage = input->summary->usage;
    struct document *document = begin_document(input, range_record(usage, &input->coverage));
    char *tags = tags_describe(&input->labels.tags);
    if (tags)
        document_say(document, "Tags: %s.", tags);
    free(tags);
    if (input->request->during)
        document_say(document, "During %s: %s in %s, from %s to %s.", input->request->during,
                     show_ms(input->coverage.length).text,
                     show_many(input->coverage.phase.spans, "span").text,
                     show_moment(usage->range.bounds.start).text,
                     show_moment(usage->range.bounds.end).text);
    else if (input->coverage.has_range)
        document_say(document, "From %s to %s.", show_moment(usage->range.bounds.start).text,
                     show_moment(usage->range.bounds.end).text);
    if (usage->request.excludes_dpc_isr && usage->has.dpc_isr)
        document_say(document, EXCLUDES_DPC_ISR ".");
    return document;
}
