/* Lists of the worst few of something, worst first and, among equals, as they came. */
#pragma once

#include "base/array.h"
#include "base/clock.h"
#include "base/macros.h"

typedef bool is_worse_than(const void *item, const void *other);

void worst_insert(UT_array *list, size_t limit, const void *item, is_worse_than *is_worse);

/* Most items are not among the worst, so that is found out without a call. */
ALWAYS_INLINE void worst_offer_by(UT_array *list, size_t limit, const void *item,
                                  is_worse_than *is_worse)
{
    if (array_count(list) < limit || is_worse(item, array_at(list, limit - 1)))
        worst_insert(list, limit, item, is_worse);
}

static inline bool item_is_longer(const void *item, const void *other)
{
    return span_length(*(const struct span *)item) > span_length(*(const struct span *)other);
}

/* For the longest of some items that each begin with their struct span. */
static inline void worst_offer(UT_array *list, size_t limit, const void *item)
{
    worst_offer_by(list, limit, item, item_is_longer);
}

/* For sorting such items into time order. */
static inline int compare_item_starts(const void *left, const void *right)
{
    return COMPARE(((const struct span *)left)->start, ((const struct span *)right)->start);
}
