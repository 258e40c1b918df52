/* The main report: Weight beside CPU Usage, row by row. */
#ifndef CLI_REPORT_REPORT_H
#define CLI_REPORT_REPORT_H

#include "analysis/timing/timeline.h"
#include "cli/columns.h"
#include "cli/subject.h"

struct report {
    const struct subject *subject;
    const struct summary *summary;
    const struct arguments *arguments;
    struct scale scale;
    enum row_kind kind; /* of the rows that --sort and --top apply to */
    bool is_nested;     /* each process has its threads under it */
    bool is_cut;
    size_t hotspot_limit;
    uint64_t threads_left_out;
    UT_array rows;        /* struct row, as people see them */
    UT_array data_rows;   /* those of one kind, for CSV */
    UT_array processes;   /* for JSON */
    bool *is_thread_kept; /* by index, if --top cut the threads */
    bool is_page;
    struct timeline timeline;
    const struct process *charted[8];
    size_t charted_count;
    struct figures *cpus;
    struct figures rest;
    struct figures total;
};

/* Call report_free() whether this succeeds or not, and after any document of it is written. */
bool report_prepare(struct report *report, const struct subject *subject,
                    const struct arguments *arguments, size_t limit, struct error *error);
void report_free(struct report *report);

/* The caller frees the label. */
char *report_row_label(const struct report *report, const struct row *row);
const char *report_row_heading(const struct report *report);

/* The parts of its document, each in a file of its own. */
void report_add_table(struct report *report, struct document *document);
void report_add_reasons(const struct report *report, struct document *document);
void report_add_hotspots(const struct report *report, enum hotspot_kind kind,
                         struct document *document);
struct table *report_hotspot_table(const struct report *report, const struct process *process,
                                   enum hotspot_kind kind, size_t limit);
/* Finds what only a page shows. Call it before report_add_table(). */
bool report_prepare_page(struct report *report, struct subject *subject, struct error *error);
void report_add_page_details(const struct report *report, const struct row *row,
                             struct table *table);
void report_chart_timeline(const struct report *report, struct document *document);
void report_chart_ledger(const struct report *report, struct document *document);
void report_add_charts(const struct report *report, struct document *document);
void report_add_saved_form(const struct report *report, struct document *document);

#endif
