/* Percentiles of durations, in space that does not grow with their number. */
#pragma once

#include "base/clock.h"

/* Starts zeroed. */
struct distribution {
    uint64_t count;
    /* A hash table of bins. Threads take turns, so a search of sorted bins would miss the cache. */
    struct bin *slots;
    uint32_t slot_count;
    uint32_t bin_count;
    bool has_latest; /* which is counted, but in no bin yet */
    int64_t latest;
};

/* The duration must not be negative. */
void distribution_add(struct distribution *distribution, int64_t duration);
/* Call this between adding and asking. */
void distribution_settle(struct distribution *distribution);
void distribution_free(struct distribution *distribution);

/* Within 1.6% of the true percentile, and exact for 100. It must not be empty. */
int64_t distribution_percentile(const struct distribution *distribution, unsigned percent);
/* The share of all the time that is in durations of at least this. It must not be empty. */
double distribution_share_from(const struct distribution *distribution, int64_t least);
uint64_t distribution_count_within(const struct distribution *distribution, struct span durations);
