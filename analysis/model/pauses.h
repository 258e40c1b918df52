/*
 * Finds long spans in which no CPU was sampled. CPUs are read in no fixed order, so the trace is
 * cut into a fixed number of buckets, and each bucket remembers its first and last sample.
 */
#pragma once

#include "base/array.h"
#include "base/clock.h"

enum {
    PAUSE_BUCKETS = 8192
};

/* Starts zeroed. A pause within one bucket, at most 1/4096 of the trace, goes unseen. */
struct pause_finder {
    unsigned shift;                     /* a bucket is 2 to this power nanoseconds long */
    struct span buckets[PAUSE_BUCKETS]; /* each from its first sample to just after its last */
};

/* One CPU was sampled steadily from `first` to `last`. */
void pauses_add_samples(struct pause_finder *finder, int64_t first, int64_t last);

/* Appends each pause of at least `shortest`, as a struct span. */
void pauses_list(const struct pause_finder *finder, int64_t shortest, UT_array *pauses);
