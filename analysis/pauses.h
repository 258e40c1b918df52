/* Finds long spans in which no CPU was sampled, in fixed space and in any order of samples. */
#ifndef ANALYSIS_PAUSES_H
#define ANALYSIS_PAUSES_H

#include "base/clock.h"

enum {
    PAUSE_BUCKETS = 8192
};

/* Starts zeroed. A pause within one bucket, at most 1/4096 of the trace, goes unseen. */
struct pause_finder {
    unsigned shift;
    /* Each from its first sample to just after its last. */
    struct span buckets[PAUSE_BUCKETS];
};

struct pauses {
    uint64_t count;
    int64_t total;
    struct span longest;
};

/* One CPU was sampled steadily from `first` to `last`. */
void pauses_add_samples(struct pause_finder *finder, int64_t first, int64_t last);

struct pauses pauses_find(const struct pause_finder *finder, int64_t shortest, struct span range);

#endif
