/* The part of a trace that is asked about: a sorted set of spans, and usually just one. */
#pragma once

#include "base/array.h"
#include "base/clock.h"
#include "base/macros.h"

struct range {
    struct span bounds; /* nothing outside this is in the range */
    /* Borrowed. If there are none, the range is all of `bounds`. */
    const struct span *spans;
    size_t count;
    const int64_t *sums; /* the length of the spans before each, and last that of all */
};

#define WHOLE_TRACE ((struct range){ALL_TIME})
/* An empty span that lies after every event. */
#define NO_SPAN ((struct span){ALL_TIME.end, ALL_TIME.end})

/* Sorts an array of spans, and joins those that overlap or are less than `distance` apart. */
void spans_merge(UT_array *spans, int64_t distance);
/* Of merged spans, the first that ends after `time`, or NO_SPAN. */
struct span spans_next(const struct span *spans, size_t count, int64_t time);

/* The earliest part of `span` that is in the range. It is empty if there is none. */
static inline struct span range_first_part(const struct range *range, struct span span)
{
    span = span_clip(span, range->bounds);
    return range->count ? span_clip(span, spans_next(range->spans, range->count, span.start))
                        : span;
}

/* Goes through the parts of `whole` that are in the range, in time order. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration. */
#define RANGE_EACH_PART(part, range, whole)                                        \
    for (struct span part = range_first_part(range, whole); part.start < part.end; \
         part = range_first_part(range, (struct span){part.end, (whole).end}))
/* NOLINTEND(bugprone-macro-parentheses) */

ALWAYS_INLINE bool range_holds(const struct range *range, int64_t time)
{
    return span_holds(range->bounds, time) &&
           (!range->count || spans_next(range->spans, range->count, time).start <= time);
}

int64_t range_sum_parts(const struct range *range, struct span span);

/* How much of `span` is in the range. */
ALWAYS_INLINE int64_t range_overlap(const struct range *range, struct span span)
{
    return range->count ? range_sum_parts(range, span)
                        : span_length(span_clip(span, range->bounds));
}

static inline int64_t range_length(const struct range *range)
{
    return range_overlap(range, range->bounds);
}
