/* Times and durations are int64_t nanoseconds. A time counts from the start of its trace. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define FILETIME_UNIT INT64_C(100)

/* Event times lie within this of zero (26 days), so that sums over every CPU cannot overflow. */
#define TIME_LIMIT (INT64_C(1) << 51)

/* A half-open range of time: it includes `start` and excludes `end`. */
struct span {
    int64_t start;
    int64_t end;
};

#define ALL_TIME ((struct span){-2 * TIME_LIMIT, 2 * TIME_LIMIT})

static inline bool span_holds(struct span span, int64_t time)
{
    return span.start <= time && time < span.end;
}

/* 0 for a span that ends before it starts. */
static inline int64_t span_length(struct span span)
{
    return span.end > span.start ? span.end - span.start : 0;
}

static inline struct span span_clip(struct span span, struct span limit)
{
    return (struct span){span.start > limit.start ? span.start : limit.start,
                         span.end < limit.end ? span.end : limit.end};
}

static inline double to_milliseconds(int64_t time)
{
    return (double)time / (double)MILLISECOND;
}

static inline double to_seconds(int64_t time)
{
    return (double)time / (double)SECOND;
}
