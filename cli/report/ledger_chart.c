/* The chart of what the largest gaps are made of, and its legend. */
#include "cli/page/chart_data.h"
#include "cli/report/page.h"

enum {
    LEDGER_ROWS = 6
};

static const char *const term_meanings[TERMS] = {
    [TERM_EDGES] = "Time at the trace's start or end that only one measure recorded.",
    [TERM_LOST] = "Samples from times for which context switches are missing.",
    [TERM_OWNERSHIP] = "Samples that name one thread while the switches say that another ran.",
    [TERM_SILENT] = "Run time in which the CPU logged no samples, as when it stalls or sleeps.",
    [TERM_DPC_ISR] = "Drivers' time that --exclude-dpc-isr took from CPU Usage.",
    [TERM_PLACEMENT] = ("Where the samples happened to fall. As a cause, it goes by its verdict: "
                        "chance; phase_lock, if a thread wakes in step with the sampler, which so "
                        "keeps hitting or missing it; or unexplained."),
};

static void add_legend(struct document *document)
{
    struct table *legend = document_table(document, record_create(NULL));
    for (size_t term = 0; term < TERMS; term++)
        record_add(legend, term_headings[term], NULL, COLUMN_TEXT, cell_text(term_meanings[term]));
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
    add_legend(document);
    array_free(&rows);
}
