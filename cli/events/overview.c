#include "cli/events/events.h"
#include "cli/output/delivery.h"
#include "cli/output/numbers.h"
#include "cli/views/completeness.h"
#include "cli/views/header.h"

#include <strings.h>

enum {
    EVENTS_PER_PROVIDER = 8,
    PHASE_ROWS = 20,
};

struct event_count {
    const struct event_name *name;
    uint64_t count;
    int64_t first;
};

struct overview {
    const struct scope *scope;
    UT_array counts; /* struct event_count, by the name's index until they are sorted */
    struct phase_table phases;
};

static void count_event(void *context, const struct named_event *event)
{
    struct overview *overview = context;
    /* A span can reach into the scope from outside it, so every Start and Stop is paired. */
    phase_table_add(&overview->phases, event);
    if (!scope_has_event(overview->scope, event))
        return;
    struct event_count *count = array_reach(&overview->counts, event->type->name->index);
    if (count->count++ == 0)
        *count = (struct event_count){event->type->name, 1, event->origin.time};
}

static int compare_counts(const void *left, const void *right)
{
    const struct event_count *a = left;
    const struct event_count *b = right;
    int order = strcasecmp(a->name->provider, b->name->provider);
    order = order ? order : strcmp(a->name->provider, b->name->provider);
    order = order ? order : COMPARE(b->count, a->count);
    return order ? order : COMPARE(a->name->index, b->name->index);
}

/* The end of the counts that have the same provider as `first`. */
static const struct event_count *provider_end(const UT_array *counts,
                                              const struct event_count *first)
{
    const struct event_count *end = first;
    while (end != array_end(counts) && strcmp(end->name->provider, first->name->provider) == 0)
        end++;
    return end;
}

static void add_providers(const UT_array *counts, struct document *document)
{
    struct table *table = table_create("providers");
    TABLE_COLUMNS(table, {"Provider", "name", COLUMN_TEXT}, {"Count", "count", COLUMN_COUNT},
                  {"Kinds of event", "kinds", COLUMN_COUNT});
    for (const struct event_count *first = array_first(counts), *end; first != array_end(counts);
         first = end) {
        uint64_t sum = 0;
        end = provider_end(counts, first);
        for (const struct event_count *count = first; count != end; count++)
            sum += count->count;
        TABLE_CELLS(table, cell_text(first->name->provider), cell_count(sum),
                    cell_integer(end - first));
    }
    document_section(document, "Providers", table_height(table), SIZE_MAX, NULL);
    table_hide_if_empty(document_table(document, table));
}

/* A page can sort the rows, so there each one names its provider. */
static void add_events(const UT_array *counts, size_t limit, bool is_page,
                       struct document *document)
{
    struct table *table = document->csv_table = table_create("events");
    TABLE_COLUMNS(table, {"Provider", NULL, COLUMN_TEXT}, {NULL, "provider", COLUMN_TEXT},
                  {"Event", "name", COLUMN_TEXT, .is_never_cut = true},
                  {"Count", "count", COLUMN_COUNT}, {"First (s)", "first_ms", COLUMN_MOMENT});
    for (const struct event_count *first = array_first(counts); first != array_end(counts);
         first = provider_end(counts, first)) {
        size_t shown = MIN((size_t)(provider_end(counts, first) - first), limit);
        for (const struct event_count *count = first; count != first + shown; count++)
            TABLE_CELLS(table, count == first || is_page ? cell_text(count->name->provider) : BLANK,
                        cell_text(count->name->provider), cell_text(count->name->text),
                        cell_count(count->count), cell_integer(count->first));
    }
    if (table_height(table) < array_count(counts))
        document_heading(document, "Events (each provider's %zu commonest; --top shows more)",
                         limit);
    else
        document_section(document, "Events", array_count(counts), SIZE_MAX, NULL);
    table_hide_if_empty(document_table(document, table));
}

static void add_phases(struct overview *overview, size_t limit, struct document *document)
{
    struct error error;
    bool has_spans = phase_table_pair(&overview->phases, &error);
    if (!has_spans)
        diagnostics_add(&document->diagnostics, DIAGNOSTIC_TOO_MANY_SPANS,
                        "%s; --phase pairs those of one phase", error.message);
    UT_array summaries = phase_summaries_create(&overview->phases, overview->scope, !has_spans);
    document_section(document, "Phases, with their lengths in ms", array_count(&summaries), limit,
                     NULL);
    struct table *table = document_table(document, table_create("phases"));
    columns_add_phase(table);
    ARRAY_EACH (struct phase_summary, summary, &summaries) {
        if (table_height(table) < limit)
            cells_add_phase(table, summary, has_spans);
    }
    table_hide_if_empty(table);
    phase_summaries_free(&summaries);
}

static void advise(const struct input *input, bool has_events, struct document *document)
{
    if (has_events)
        document_say(document, "--event NAME lists an event's fields, and --phase NAME a phase's "
                               "spans. In any command, --during NAME makes those spans the range.");
    else if (input->summary->scope.machine->info.is_text_export)
        document_say(document, "Named events are read from ETL files only, and this is an export.");
    else if (array_count(catalog_names(input->catalog)) == 0)
        document_say(document, "To record a provider's events, see recording.md in the manual.");
    size_t marks = array_count(&input->summary->scope.machine->marks);
    if (marks > 0)
        document_say(document, "The trace also has %s, which \"etlcmp info\" lists.",
                     show_many(marks, "mark").text);
}

enum exit_code events_show_overview(struct input *input, const struct arguments *arguments)
{
    struct overview overview = {&input->summary->scope, ARRAY_OF(struct event_count), NO_PHASES};
    struct error error;
    enum exit_code code;
    if (named_events_read(input->trace, input->catalog, count_event, &overview, &error)) {
        ARRAY_KEEP_IF(struct event_count, count, &overview.counts, count->count > 0);
        array_sort(&overview.counts, compare_counts);
        struct document *document = input_document(input);
        add_providers(&overview.counts, document);
        add_events(&overview.counts, row_limit(arguments, EVENTS_PER_PROVIDER),
                   is_for_page(arguments), document);
        add_phases(&overview, row_limit(arguments, PHASE_ROWS), document);
        advise(input, array_count(&overview.counts) > 0, document);
        code = deliver(arguments, input->name, document);
    } else {
        code = input_fail(input, &error);
    }
    array_free(&overview.counts);
    phase_table_free(&overview.phases);
    return code;
}
