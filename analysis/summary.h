/*
 * Weight beside CPU Usage for every thread of a trace. Making one also settles all that the trace
 * reveals late, so any other analysis can follow it with a single pass over its roster.
 */
#ifndef ANALYSIS_SUMMARY_H
#define ANALYSIS_SUMMARY_H

#include "analysis/accountant.h"

struct summary_request {
    struct span range; /* ALL_TIME for the whole trace */
    bool excludes_dpc_isr;
    bool keeps_code;     /* for naming addresses */
    bool counts_records; /* for trace_count_records() */
};

struct mark {
    int64_t time;
    char *text;
};

struct summary {
    struct summary_request request;
    struct span range;       /* the request's, within the trace: what percentages are of */
    struct trace_info trace; /* its `member` is the summary's own copy */
    char *host;              /* may be NULL */
    UT_array marks;          /* struct mark, in time order */
    uint64_t marks_left_out;
    struct intervals intervals;
    struct sampler sampler;
    double capacity; /* the range times the CPUs; 0 if that is unknown */
    struct census census;
    struct measures has;
    struct roster *roster;
    struct code_map *code; /* NULL unless it was asked for */
    bool has_hotspots[HOTSPOT_KINDS];
    bool has_inclusive_weight;
    bool has_estimates;
    struct figures busy;     /* of every thread but Idle's */
    struct bands busy_bands; /* of the selection, without Idle */
    bool has_filtered_samples;
    bool is_contradicted;
    double loss; /* the share of the trace that its faults affect: 0 without any, 1 if unknown */
    bool lacks_threads; /* its figures come from tables of processes */
    struct diagnostics diagnostics;
};

/* Everything starts out selected. */
struct summary *summary_create(struct trace *trace, const struct summary_request *request,
                               struct error *error);
/* With no processes but Idle, for figures that come from elsewhere than events. */
struct summary *summary_create_empty(int64_t interval);
void summary_free(struct summary *summary);

static inline bool summary_has_range(const struct summary *summary)
{
    return summary->request.range.start != ALL_TIME.start ||
           summary->request.range.end != ALL_TIME.end;
}

/* After a later pass, which may have read records that the first passed over. */
void summary_add_later_diagnostics(struct summary *summary, const struct trace *trace);

/* Sets each process's figures and verdict from its selected threads. */
void summary_total_processes(struct summary *summary);

struct figures summary_selected_figures(const struct summary *summary);

/*
 * The selected threads' figures on each CPU, from another pass. Returns an array of
 * `summary->trace.cpus` for the caller to free(), or NULL.
 */
struct figures *summary_by_cpu(struct summary *summary, struct trace *trace, bool with_idle,
                               struct error *error);

#endif
