/* The report's HTML page: the analyses that only it needs, and its charts. */
#pragma once

#include "analysis/breakdown/breakdown.h"
#include "analysis/timing/phase_summary.h"
#include "cli/output/json_writer.h"
#include "cli/report/report.h"
#include "cli/timing/periods.h"

enum {
    MOST_FOLLOWED_THREADS = 2000 /* each takes some kilobytes */
};

struct page {
    const struct report *report;
    struct timeline *timeline;
    struct breakdown *breakdown;
    struct selection
        followed; /* the threads whose glitches are looked for; it owns only `threads` */
    size_t threads_not_followed;
    struct latency *latency; /* NULL without switches */
    struct period_view periods;
    struct glitches glitches;

    struct phase_table phase_table;
    UT_array phases;     /* struct phase_summary, longest first */
    char *why_no_phases; /* NULL unless they could not be read */
};

/* page.c. Borrows the report, which must be of a trace. */
struct page *page_create(const struct report *report);
void page_free(struct page *page);
/* These two let it share the report's one replay, and its profile. */
void page_add_consumers(struct page *page, UT_array *consumers);
struct profile_extras page_profile_extras(struct page *page);
/* After that replay. It may read the trace again, for the phases. */
void page_finish(struct page *page, struct input *input);

/* timeline_chart.c. The other charts of a selection read this one's data. */
void page_chart_timeline(const struct page *page, struct document *document);

/* split_data.c */
extern const struct breakdown_limits page_limits;
/* Adds the breakdown to a chart's object. It folds parts until that is short enough. */
void page_write_splits(const struct page *page, struct json_writer *json);
/* Says which parts were folded, if any. */
void page_mention_folding(const struct page *page, struct document *document);

/* glitch_table.c */
void page_add_glitches(const struct page *page, struct document *document);

/* ledger_chart.c */
void report_chart_ledger(const struct report *report, struct document *document);
