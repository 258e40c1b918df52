/* The data behind the report's charts. */
#include "cli/page/chart_data.h"
#include "cli/page/flame_graph.h"
#include "cli/report/report.h"
#include "cli/views/completeness.h"

enum {
    MOST_MARKS = 200,
    LEDGER_ROWS = 10,
};

static void write_series(struct json_writer *json, const struct report *report, size_t index)
{
    const struct timeline *timeline = report->timeline;
    const struct bucket *buckets = &timeline->buckets[index * timeline->count];
    const struct measures *has = &report->summary->usage->has;
    json_open(json, NULL, "{");
    json_open(json, "weight", "[");
    for (size_t i = 0; has->weight && i < timeline->count; i++)
        chart_time_if(json, NULL, timeline_knows(timeline, index, i, MEASURE_WEIGHT),
                      (double)buckets[i].weight);
    json_close(json, "]");
    json_open(json, "usage", "[");
    for (size_t i = 0; has->cpu_usage && i < timeline->count; i++)
        chart_time_if(json, NULL, timeline_knows(timeline, index, i, MEASURE_CPU_USAGE),
                      (double)buckets[i].cpu_usage);
    json_close(json, "]");
    if (index > 0)
        chart_taking(json, "name", process_label(report->charted[index - 1]));
    else
        chart_text(json, "name",
                   report->summary->scope.selection->narrows ? "The selection"
                                                             : "Every process but Idle");
    json_close(json, "}");
}

/* Returns how many there are in the timeline, written or not. */
static size_t write_marks(struct json_writer *json, const struct report *report)
{
    size_t count = 0;
    json_open(json, "marks", "[");
    ARRAY_EACH (const struct mark, mark, &report->summary->scope.machine->marks) {
        if (!span_holds(report->timeline->span, mark->time) || count++ >= MOST_MARKS)
            continue;
        json_open(json, NULL, "{");
        chart_time(json, "time", (double)mark->time);
        chart_text(json, "text", mark->text);
        json_close(json, "}");
    }
    json_close(json, "]");
    return count;
}

static void write_span(struct json_writer *json, struct span span)
{
    chart_time(json, "from", (double)span.start);
    chart_time(json, "to", (double)span.end);
}

void report_chart_timeline(const struct report *report, struct document *document)
{
    const struct timeline *timeline = report->timeline;
    struct json_writer json = chart_start();
    json_open(&json, "series", "[");
    for (size_t i = 0; i <= report->charted_count; i++)
        write_series(&json, report, i);
    json_close(&json, "]");
    size_t mark_count = write_marks(&json, report);
    json_open(&json, "divergences", "[");
    ARRAY_EACH (const struct divergence, divergence, &timeline->divergences) {
        json_open(&json, NULL, "{");
        write_span(&json, divergence->span);
        json_close(&json, "}");
    }
    json_close(&json, "]");
    write_span(&json, timeline->span);
    chart_time(&json, "width", (double)timeline->width);
    chart_finish(&json, document, "Both measures over time", "timeline");
    if (mark_count > MOST_MARKS)
        document_say(document, "Only the first %d of %zu marks are shown.", MOST_MARKS, mark_count);
    if (report->summary->usage->request.excludes_dpc_isr)
        document_say(document, "In this chart, CPU Usage still includes DPC and ISR time.");
}

void report_chart_ledger(const struct report *report, struct document *document)
{
    UT_array rows = rows_of_processes(report->summary, false);
    rows_sort(&rows, report->summary, SORT_GAP);
    array_truncate(&rows, LEDGER_ROWS);

    struct json_writer json = chart_start();
    json_open(&json, "terms", "[");
    for (size_t term = 0; term < TERMS; term++)
        chart_text(&json, NULL, term_headings[term]);
    json_close(&json, "]");
    json_open(&json, "rows", "[");
    ARRAY_EACH (const struct row, row, &rows) {
        json_open(&json, NULL, "{");
        json_open(&json, "terms", "[");
        for (size_t term = 0; term < TERMS; term++)
            chart_number(&json, NULL, to_milliseconds(row->figures->ledger.terms[term]));
        json_close(&json, "]");
        chart_taking(&json, "name", row_label(row));
        chart_time_if(&json, "chance", !row->holds_idle,
                      (double)ledger_chance_sd(&row->figures->ledger));
        json_close(&json, "}");
    }
    json_close(&json, "]");
    chart_finish(&json, document, "What the largest gaps are made of", "ledger");
    array_free(&rows);
}

void report_chart_stacks(const struct report *report, struct document *document)
{
    struct call_tree *tree = call_tree_create(false, GROUP_UNNAMED, true);
    call_tree_add(tree, report->profile, report->summary->usage);
    chart_flame_graph(document, tree, false);
    if (report->options.hotspot_kind == HOTSPOT_KINDS) /* a table of code has said it */
        document_stack_coverage(document, report->profile, GROUP_UNNAMED);
    call_tree_free(tree);
}
