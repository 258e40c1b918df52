/* A summary table that xperf, WPA or xperfview made: totals, and no events. */
#pragma once

#include "etl/trace.h"

/* A table can nest its rows. The flags say which sums a row is in, so that none counts twice. */
struct total {
    char *name;
    uint32_t pid; /* ID_UNKNOWN if the table gives none */
    uint32_t tid;
    char *thread_name; /* these three may be NULL */
    char *module;
    char *function;
    uint64_t count;
    int64_t time;
    bool counts_for_process;
    bool counts_for_thread;
    bool counts_for_module;
    bool counts_for_function;
};

struct totals {
    UT_array rows; /* struct total */
    bool has_counts;
    bool has_times;
    double capacity; /* the range times the CPUs; 0 if the table does not imply it */
    struct diagnostics diagnostics;
};

struct totals_request {
    bool is_sampled;
    char decimal_mark; /* 0 to go by the numbers */
    struct trace_options options;
};

/* Call totals_free() whether these succeed or not. */
bool totals_open(struct totals *totals, const char *path, const struct totals_request *request,
                 struct error *error);
bool totals_read(struct totals *totals, const struct source *source,
                 const struct totals_request *request, struct error *error);
void totals_free(struct totals *totals);

bool totals_recognise(struct bytes head, const struct trace_options *options);
