/* Reads a summary table that xperf, WPA or xperfview made. */
#pragma once

#include "etl/totals.h"
#include "etl/trace.h"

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
