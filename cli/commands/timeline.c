#include "analysis/timing/timeline.h"

#include "cli/output/delivery.h"
#include "cli/output/numbers.h"
#include "cli/views/columns.h"
#include "cli/views/header.h"
#include "cli/views/next_command.h"

enum {
    DEFAULT_BUCKETS = 50,
    BAR_WIDTH = 40,
    SHOWN_SPANS = 20,
};

struct view {
    const struct summary *summary;
    struct timeline *timeline;
    double tallest; /* in cores */
    char **notes;   /* by bucket */
};

static double cores(const struct view *view, size_t bucket, int64_t time)
{
    return (double)time / (double)MAX(range_overlap(&view->summary->usage->range,
                                                    timeline_bucket_span(view->timeline, bucket)),
                                      1);
}

static char *bar_of(const struct view *view, size_t index)
{
    const struct bucket *bucket = &view->timeline->buckets[index];
    double usage = cores(view, index, bucket->cpu_usage) / view->tallest * BAR_WIDTH;
    double weight = cores(view, index, bucket->weight) / view->tallest * BAR_WIDTH;
    char *bar = memory_alloc(BAR_WIDTH + 1, 1);
    for (int i = 0; i < BAR_WIDTH && i + 0.5 < MAX(usage, weight); i++)
        bar[i] = (char)(i + 0.5 >= usage ? 'w' : i + 0.5 >= weight ? 'c' : '#');
    return bar;
}

static void make_bucket_row(struct table *table, size_t index, const void *context)
{
    const struct view *view = context;
    const struct bucket *bucket = &view->timeline->buckets[index];
    struct span span = timeline_bucket_span(view->timeline, index);
    bool has_weight = timeline_knows(view->timeline, index, MEASURE_WEIGHT);
    bool has_usage = timeline_knows(view->timeline, index, MEASURE_CPU_USAGE);
    TABLE_CELLS(table, cell_integer(span.start), cell_integer(span.end),
                cell_if(has_weight, cell_count(bucket->samples)),
                cell_if(has_weight, cell_integer(bucket->weight)),
                cell_if(has_usage, cell_integer(bucket->cpu_usage)),
                cell_if(timeline_knows_gap(view->timeline, index), cell_integer(bucket->diverges)),
                cell_text(bucket->diverges ? "!" : ""), cell_taking(bar_of(view, index)),
                view->notes[index] ? cell_text(view->notes[index]) : BLANK);
}

static void add_chart(struct view *view, struct document *document)
{
    const struct timeline *timeline = view->timeline;
    view->tallest = 1e-9;
    for (size_t i = 0; i < timeline->count; i++)
        view->tallest =
            MAX(view->tallest,
                cores(view, i, MAX(timeline->buckets[i].weight, timeline->buckets[i].cpu_usage)));
    record_add(document_table(document, record_create("")), NULL, "bucket_ms", COLUMN_TIME,
               cell_integer(timeline->width));
    document_say(document, "Times in ms, in buckets of %s. A full bar is %.1f%% of one core.",
                 show_length(timeline->width).text, 100 * view->tallest);
    document_say(document,
                 "# is both measures, c is CPU Usage alone, w is Weight alone, and ! is "
                 "a gap beyond chance. - is time that was not recorded%s.",
                 view->summary->usage->range.count > 0 ? ", or is outside the phase" : "");
    if (view->summary->usage->request.excludes_dpc_isr && view->summary->usage->has.dpc_isr)
        document_say(
            document,
            "The test for ! and the levels of CPU Usage below still count DPC and ISR time.");
    struct table *table = document->csv_table = document_table(document, table_create("buckets"));
    TABLE_COLUMNS(table, {"From (s)", "from_ms", COLUMN_MOMENT}, {NULL, "to_ms", COLUMN_MOMENT},
                  {NULL, "samples", COLUMN_COUNT}, {"Weight", "weight_ms", COLUMN_TIME},
                  {"CPU Usage", "cpu_usage_ms", COLUMN_TIME}, {NULL, "diverges", COLUMN_FLAG},
                  {"", NULL, COLUMN_TEXT}, {"", NULL, COLUMN_TEXT, .is_never_cut = true},
                  {"Marks", "marks", COLUMN_TEXT});
    table_make_rows(table, timeline->count, make_bucket_row, view);
}

static void add_marks(struct view *view, struct document *document)
{
    struct table *table = document_table(document, table_create("marks"));
    TABLE_COLUMNS(table, {NULL, "time_ms", COLUMN_MOMENT}, {NULL, "text", COLUMN_TEXT});
    ARRAY_EACH (const struct mark, mark, &view->summary->scope.machine->marks) {
        if (!span_holds(view->timeline->span, mark->time))
            continue;
        char **note =
            &view->notes[(mark->time - view->timeline->span.start) / view->timeline->width];
        if (!*note || strlen(*note) < TEXT_WIDTH)
            text_append(note, "%s%s", *note ? "; " : "", mark->text);
        TABLE_CELLS(table, cell_integer(mark->time), cell_text(mark->text));
    }
}

static int64_t gap_of(const struct divergence *divergence)
{
    return divergence->sum.weight - divergence->sum.cpu_usage;
}

static void suggest_report(const UT_array *divergences, const struct arguments *arguments,
                           struct document *document)
{
    const struct divergence *largest = array_first(divergences);
    ARRAY_EACH (const struct divergence, item, divergences) {
        if (llabs(gap_of(item)) > llabs(gap_of(largest)))
            largest = item;
    }
    struct next_command next = {"report", NULL, -1, -1, largest->span, .keeps_selection = true};
    document_say(document, "The report gives the cause%s:",
                 array_count(divergences) > 1 ? ", here of the largest gap" : "");
    document_command(document, next_command_text(&next, arguments));
}

static void add_divergences(const struct view *view, const struct arguments *arguments,
                            struct document *document)
{
    size_t limit = row_limit(arguments, SHOWN_SPANS);
    const UT_array *all = &view->timeline->divergences;
    if (!view->summary->usage->has.ledger)
        return;
    document_heading(document, "Spans where the measures part by more than chance: %s%s",
                     array_count(all) ? show_count(array_count(all)).text : "none",
                     array_count(all) > limit ? ", of which these are the first" : "");
    struct table *table = document_table(document, table_create("divergences"));
    TABLE_COLUMNS(table, {"From (s)", "from_ms", COLUMN_MOMENT}, {"To (s)", "to_ms", COLUMN_MOMENT},
                  {"Weight", "weight_ms", COLUMN_TIME}, {"CPU Usage", "cpu_usage_ms", COLUMN_TIME},
                  {"Gap", "gap_ms", COLUMN_TIME_CHANGE});
    for (size_t i = 0; i < MIN(array_count(all), limit); i++) {
        const struct divergence *item = array_at(all, i);
        TABLE_CELLS(table, cell_integer(item->span.start), cell_integer(item->span.end),
                    cell_integer(item->sum.weight), cell_integer(item->sum.cpu_usage),
                    cell_integer(gap_of(item)));
    }
    table_hide_if_empty(table);
    if (array_count(all) > 0)
        suggest_report(all, arguments, document);
}

static void add_bands(const struct summary *summary, struct document *document)
{
    struct bands bands = summary_busy_bands(summary);
    int64_t window = band_window(&summary->usage->range);
    struct table *record = document_table(document, record_create(""));
    record_add(record, NULL, "band_window_ms", COLUMN_TIME, cell_integer(window));
    columns_add_bands(record);
    cells_add_bands(record, &bands);
    table_hide_from_people(record);
    if (!bands.is_known)
        return;
    document_heading(
        document, "The share of time (%%) at each level of one core's CPU Usage, in windows of %s",
        show_length(window).text);
    struct table *table = document_table(document, table_create(NULL));
    columns_add_bands(table);
    cells_add_bands(table, &bands);
}

static enum exit_code show_timeline(struct input *input, const struct arguments *arguments)
{
    struct view view = {input->summary};
    struct error error;
    int64_t width = option_integer(arguments, OPTION_BUCKET,
                                   timeline_width_for(input->summary, DEFAULT_BUCKETS));
    view.timeline = timeline_create(input->summary, MAX(width, 1));
    if (!view.timeline)
        error_set(&error, ERROR_USAGE, "--bucket is too short: the limit is %d buckets",
                  MAX_BUCKETS);
    if (!view.timeline || !input_replay(input, &view.timeline->consumer, 1, &error)) {
        timeline_free(view.timeline);
        return input_fail(input, &error);
    }
    view.notes = memory_alloc(view.timeline->count, sizeof *view.notes);
    struct document *document = input_document(input);
    char *whose = selector_describe(&input->coverage.selected);
    document_say(document, "This is for %s.", whose);
    free(whose);
    add_chart(&view, document);
    add_marks(&view, document);
    add_divergences(&view, arguments, document);
    add_bands(input->summary, document);
    enum exit_code code = deliver(arguments, input->name, document);
    for (size_t i = 0; i < view.timeline->count; i++)
        free(view.notes[i]);
    free(view.notes);
    timeline_free(view.timeline);
    return code;
}

const struct command timeline_command = {
    .name = "timeline",
    .usages = {"timeline TRACE [OPTIONS]"},
    .summary = "Chart both measures over time, and show how bursty CPU use is",
    .options =
        ONE_TRACE_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(BUCKET) | TAKES(TOP),
    .helps = {[OPTION_TOP] = "List N spans where the measures part, or with 0 all"},
    .choices = {[OPTION_FORMAT] = "text|json|csv|markdown"},
    .refusals = {[OPTION_BY] = ("choose one row with --process or --thread, or see them all in "
                                "\"etlcmp TRACE --format html\"")},
    .examples = {{"The whole machine", "timeline trace.etl"},
                 {"One thread, for a spreadsheet",
                  "timeline trace.etl --thread Mixer --bucket 100ms --format csv"}},
    .needs = REPLAYS_SAMPLES | REPLAYS_RUNS,
    .work = show_timeline,
};
