#include "analysis/timing/span_usage.h"
#include "cli/events/events.h"
#include "cli/output/delivery.h"
#include "cli/views/completeness.h"
#include "cli/views/header.h"

enum {
    DEFAULT_ROWS = 20,
    SLOWEST_ROWS = 5,
};

struct span_list {
    const UT_array *spans; /* struct measured_span */
    const struct span_usage *usage;
};

static void add_times(struct table *table, const struct span_usage *spans,
                      const struct process *process, bool is_known, struct span span)
{
    struct span_times times =
        is_known ? span_usage_of(spans, process, span) : (struct span_times){0};
    for (enum measure measure = 0; measure < MEASURES; measure++)
        TABLE_CELLS(table,
                    cell_if(is_known && usage_knows(spans->usage, measure, span, times.of[measure]),
                            cell_integer(times.of[measure])));
}

static void make_span_row(struct table *table, size_t index, const void *context)
{
    static const char *const pairings[] = {[PAIRED_BY_ACTIVITY] = "activity",
                                           [PAIRED_BY_THREAD] = "thread",
                                           [PAIRED_BY_PROCESS] = "process"};
    const struct span_list *list = context;
    const struct machine *machine = list->usage->usage->machine;
    const struct measured_span *measured = array_at(list->spans, index);
    const struct phase_span *span = measured->span;
    const struct process *process = origin_process(machine, span->origin);
    TABLE_CELLS(table, cell_integer(span->span.start), cell_integer(span->span.end),
                cell_integer(measured->length));
    add_times(table, list->usage, process, process != NULL, span->span);
    add_times(table, list->usage, NULL, true, span->span);
    cells_add_origin(table, machine, span->origin);
    TABLE_CELLS(table, cell_text(pairings[span->pairing]));
}

static struct table *span_table(const char *key, const struct span_list *list, size_t limit)
{
    bool has_usage = list->usage->usage->has.cpu_usage;
    struct table *table = table_create(key);
    TABLE_COLUMNS(table, {"From (s)", "from_ms", COLUMN_MOMENT}, {NULL, "to_ms", COLUMN_MOMENT},
                  {"Length", "length_ms", COLUMN_FINE_TIME},
                  {"CPU Usage", "cpu_usage_ms", COLUMN_FINE_TIME},
                  {"Weight", "weight_ms", COLUMN_FINE_TIME},
                  {has_usage ? "Machine" : NULL, "machine_cpu_usage_ms", COLUMN_FINE_TIME},
                  {has_usage ? NULL : "Machine", "machine_weight_ms", COLUMN_FINE_TIME});
    columns_add_origin(table);
    TABLE_COLUMNS(table, {"Paired by", "paired_by", COLUMN_TEXT, .is_optional = true});
    table_make_rows(table, MIN(array_count(list->spans), limit), make_span_row, list);
    table_hide_if_empty(table);
    return table;
}

static void add_unpaired(const struct phase_summary *summary, const struct machine *machine,
                         size_t limit, struct document *document)
{
    phase_note_unpaired(summary->phase, &summary->unpaired, &document->diagnostics);
    if (array_count(&summary->unpaired) > 0)
        document_section(document, "Events that could not be paired",
                         array_count(&summary->unpaired), limit, NULL);
    struct table *table = document_table(document, table_create("unpaired"));
    TABLE_COLUMNS(table, {"Time (s)", "time_ms", COLUMN_MOMENT}, {"Event", "opcode", COLUMN_TEXT});
    columns_add_origin(table);
    for (size_t i = 0; i < MIN(array_count(&summary->unpaired), limit); i++) {
        const struct phase_span *span = array_at(&summary->unpaired, i);
        TABLE_CELLS(table, cell_integer(span->origin.time),
                    cell_text(span->pairing == UNPAIRED_START ? "Start" : "Stop"));
        cells_add_origin(table, machine, span->origin);
    }
    table_hide_if_empty(table);
}

static void note_unrecorded(const struct phase_summary *summary, const struct usage *usage,
                            struct document *document)
{
    struct range recorded = usage_recorded(usage);
    uint64_t count = 0;
    ARRAY_EACH (const struct measured_span, measured, &summary->spans)
        count += range_overlap(&recorded, measured->span->span) < measured->length;
    if (count > 0 && usage->has.unseen)
        diagnostics_add(&document->diagnostics, DIAGNOSTIC_PHASE_CLIPPED,
                        "the recording covers only part or none of %s, and the CPU time of the "
                        "rest is unknown",
                        show_many(count, "span").text);
}

static enum exit_code deliver_spans(struct input *input, const struct arguments *arguments,
                                    const struct phase_summary *summary,
                                    const struct span_usage *usage)
{
    struct span_list in_order = {&summary->spans, usage};
    struct span_list slowest = {&summary->slowest, usage};
    size_t limit = row_limit(arguments, DEFAULT_ROWS);
    struct document *document = input_document(input);
    document_say(document,
                 "Times in ms. CPU Usage and Weight are those of the process that logged the "
                 "Start. Machine is the %s of every process but Idle.",
                 measure_name(best_measure(&usage->usage->has)));
    struct table *phases = document_table(document, table_create("phases"));
    columns_add_phase(phases);
    cells_add_phase(phases, summary, true);

    document_section(document, "Spans", array_count(&summary->spans), limit, NULL);
    document->csv_table = document_table(document, span_table("spans", &in_order, limit));
    struct table *table = span_table("slowest_spans", &slowest, MIN(limit, SLOWEST_ROWS));
    if (array_count(&summary->spans) > 1)
        document_heading(document, "The slowest spans");
    else
        table_hide_from_people(table);
    document_table(document, table);
    note_unrecorded(summary, usage->usage, document);
    add_unpaired(summary, usage->usage->machine, limit, document);
    return deliver(arguments, input->name, document);
}

static enum exit_code measure(struct input *input, const struct arguments *arguments,
                              const struct phase *phase)
{
    struct phase_summary summary = phase_summary_create(phase, &input->summary->scope);
    struct span_usage *usage = span_usage_create(input->summary->usage);
    ARRAY_EACH (const struct measured_span, measured, &summary.spans) {
        const struct phase_span *span = measured->span;
        span_usage_add(usage, origin_process(usage->usage->machine, span->origin), span->span);
    }
    span_usage_prepare(usage);
    struct error error;
    enum exit_code code = input_replay(input, &usage->consumer, 1, &error)
                              ? deliver_spans(input, arguments, &summary, usage)
                              : input_fail(input, &error);
    span_usage_free(usage);
    phase_summary_free(&summary);
    return code;
}

enum exit_code events_show_spans(struct input *input, const struct arguments *arguments)
{
    struct phase_table table = NO_PHASES;
    struct error error;
    const struct phase *phase = phase_find(&table, input->trace, input->catalog,
                                           option_text(arguments, OPTION_PHASE), &error);
    enum exit_code code = phase ? measure(input, arguments, phase) : input_fail(input, &error);
    phase_table_free(&table);
    return code;
}
