/* Infers the sampling interval from the times between each CPU's samples. */
#pragma once

#include "etl/trace.h"

enum {
    MAX_DELTAS = 4096
};

/* Starts zeroed. */
struct interval_estimator {
    size_t count;
    int64_t deltas[MAX_DELTAS];
    int64_t previous[TRACE_MAX_CPUS];
};

void estimator_add(struct interval_estimator *estimator, uint16_t cpu, int64_t time);

static inline bool estimator_full(const struct interval_estimator *estimator)
{
    return estimator->count == MAX_DELTAS;
}

/* Returns the interval, or 0 if the samples are too few or too irregular to tell. */
int64_t estimator_get(struct interval_estimator *estimator);
