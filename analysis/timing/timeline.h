/* Both measures over time. The buckets add up to the summary's figures for the same threads. */
#pragma once

#include "analysis/timing/interrupt_exclusion.h"
#include "analysis/usage/summary.h"

enum {
    MAX_BUCKETS = 100 * 1000
};

struct bucket {
    uint64_t samples;
    int64_t weight;
    int64_t cpu_usage;
    int64_t excluded; /* the DPC and ISR time that `cpu_usage` leaves out */
    double variance;  /* of their difference, under chance */
    bool diverges;    /* it is part of a divergence */
};

/* A span in which the two measures differ by more than chance, apart from any excluded time. */
struct divergence {
    struct span span;
    struct bucket sum;
};

struct timeline {
    const struct summary *summary;
    int64_t width; /* of a bucket */
    struct span span;
    size_t count;
    struct bucket *buckets;
    UT_array divergences;
    struct consumer consumer;
    struct interrupt_exclusion *exclusion;
};

/* A round width that makes at most this many buckets. */
int64_t timeline_width_for(const struct summary *summary, size_t most_buckets);

/* NULL if it would have over MAX_BUCKETS. Idle counts only if the selection names it. */
struct timeline *timeline_create(const struct summary *summary, int64_t width);
void timeline_free(struct timeline *timeline);

struct span timeline_bucket_span(const struct timeline *timeline, size_t bucket);
/* What lies just outside the trace's stated span goes in the nearest bucket. */
size_t timeline_bucket_at(const struct timeline *timeline, int64_t time);
/* When the bucket after that one starts, or INT64_MAX if it is the last. */
int64_t timeline_next_bucket_start(const struct timeline *timeline, int64_t time);

/* Some of a span that is within the range and within one bucket. */
struct timeline_piece {
    struct span span;
    size_t bucket;
};

/* Its span is empty if there is none. */
struct timeline_piece timeline_first_piece(const struct timeline *timeline, struct span span);

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration. */
#define TIMELINE_EACH_PIECE(piece, timeline, whole)                           \
    for (struct timeline_piece piece = timeline_first_piece(timeline, whole); \
         piece.span.start < piece.span.end;                                   \
         piece = timeline_first_piece(timeline, (struct span){piece.span.end, (whole).end}))
/* NOLINTEND(bugprone-macro-parentheses) */

/* As usage_knows(). A bucket between the spans of the range is unknown too. */
bool timeline_knows(const struct timeline *timeline, size_t bucket, enum measure measure);
/* Whether it has both measures there. */
bool timeline_knows_gap(const struct timeline *timeline, size_t bucket);
