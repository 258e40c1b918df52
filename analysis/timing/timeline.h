/* Both measures over time. Each series adds up to the summary's figures for the same threads. */
#ifndef ANALYSIS_TIMING_TIMELINE_H
#define ANALYSIS_TIMING_TIMELINE_H

#include "analysis/summary.h"

enum {
    MAX_BUCKETS = 100 * 1000
};

struct bucket {
    uint64_t samples;
    int64_t weight;
    int64_t cpu_usage;
    double variance; /* of their difference, under chance */
    bool diverges;   /* in the first series: it is part of a divergence */
};

/* Where the two measures part by more than chance. */
struct divergence {
    struct span span;
    struct bucket sum;
};

struct timeline_request {
    int64_t width; /* of a bucket */
    bool with_idle;
    const struct process *const
        *processes; /* each gets a series of its own, after the selection's */
    size_t process_count;
};

struct timeline {
    struct span range;
    int64_t width;
    size_t count;
    struct bucket *buckets; /* one series after another */
    UT_array divergences;   /* in the first series */
};

/* A round width that makes at most this many buckets. */
int64_t timeline_width_for(const struct summary *summary, size_t most_buckets);

/* Call timeline_free() whether this succeeds or not. */
bool timeline_build(struct timeline *timeline, struct summary *summary, struct trace *trace,
                    const struct timeline_request *request, struct error *error);
void timeline_free(struct timeline *timeline);

struct span timeline_bucket_span(const struct timeline *timeline, size_t bucket);

#endif
