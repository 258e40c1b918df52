/* The data behind the report's charts, which page.js draws. */
#include "cli/page/data.h"
#include "cli/report/report.h"

enum {
    MOST_MARKS = 200,
    LEDGER_ROWS = 10,
};

static json_object *series_of(const struct report *report, size_t index)
{
    const struct timeline *timeline = &report->timeline;
    const struct measures *has = &report->summary->has;
    json_object *series = json_new_object();
    json_object *weights = json_put(series, "weight", json_new_array());
    json_object *usages = json_put(series, "usage", json_new_array());
    json_put(series, "name",
             index > 0 ? data_taking(process_label(report->charted[index - 1]))
                       : data_text(selection_narrows(&report->subject->selection)
                                       ? "The selection"
                                       : "Every process but Idle"));
    for (size_t i = 0; i < timeline->count; i++) {
        const struct bucket *bucket = &timeline->buckets[index * timeline->count + i];
        if (has->weight)
            json_push(weights, data_time((double)bucket->weight));
        if (has->cpu_usage)
            json_push(usages, data_time((double)bucket->cpu_usage));
    }
    return series;
}

void report_chart_timeline(const struct report *report, struct document *document)
{
    const struct timeline *timeline = &report->timeline;
    json_object *data = json_new_object();
    json_object *series = json_put(data, "series", json_new_array());
    json_object *marks = json_put(data, "marks", json_new_array());
    json_object *spans = json_put(data, "divergences", json_new_array());
    size_t mark_count = 0;
    json_put(data, "from", data_time((double)timeline->range.start));
    json_put(data, "to", data_time((double)timeline->range.end));
    json_put(data, "width", data_time((double)timeline->width));
    for (size_t i = 0; i <= report->charted_count; i++)
        json_push(series, series_of(report, i));
    ARRAY_EACH (const struct mark, mark, &report->summary->marks) {
        if (!span_holds(timeline->range, mark->time) || mark_count++ >= MOST_MARKS)
            continue;
        json_object *item = json_push(marks, json_new_object());
        json_put(item, "time", data_time((double)mark->time));
        json_put(item, "text", data_text(mark->text));
    }
    ARRAY_EACH (const struct divergence, divergence, &timeline->divergences) {
        json_object *item = json_push(spans, json_new_object());
        json_put(item, "from", data_time((double)divergence->span.start));
        json_put(item, "to", data_time((double)divergence->span.end));
    }
    data_add_chart(document, "Both measures over time", "timeline", data);
    if (mark_count > MOST_MARKS)
        document_say(document, "Only the first %d of %zu marks are shown.", MOST_MARKS, mark_count);
    if (report->summary->request.excludes_dpc_isr)
        document_say(document, "In this chart, CPU Usage still includes DPC and ISR time.");
}

void report_chart_ledger(const struct report *report, struct document *document)
{
    UT_array rows = ARRAY_OF(struct row);
    json_object *data = json_new_object();
    json_object *names = json_put(data, "terms", json_new_array());
    json_object *items = json_put(data, "rows", json_new_array());
    for (size_t term = 0; term < TERMS; term++)
        json_push(names, data_text(term_columns[term].heading));
    rows_add_processes(&rows, report->summary);
    ARRAY_EACH (struct row, row, &rows)
        row->rank = llabs(figures_gap(row->figures));
    rows_sort_by_rank(&rows);
    array_truncate(&rows, MIN(array_count(&rows), LEDGER_ROWS));
    ARRAY_EACH (const struct row, row, &rows) {
        json_object *item = json_push(items, json_new_object());
        json_object *terms = json_put(item, "terms", json_new_array());
        json_put(item, "name", data_taking(row_label(row)));
        json_put(item, "chance",
                 row->holds_idle ? NULL
                                 : data_time((double)ledger_chance_sd(&row->figures->ledger)));
        for (size_t term = 0; term < TERMS; term++)
            json_push(terms, data_number(to_milliseconds(row->figures->ledger.terms[term])));
    }
    data_add_chart(document, "What the largest gaps are made of", "ledger", data);
    array_free(&rows);
}
