#include "analysis/model/range.h"

static int compare_spans(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->end, b->end);
}

void spans_merge(UT_array *spans, int64_t distance)
{
    array_sort(spans, compare_spans);
    struct span *kept = array_first(spans);
    size_t count = 0;
    ARRAY_EACH (const struct span, span, spans) {
        if (count > 0 && span->start < kept[count - 1].end + distance)
            kept[count - 1].end = MAX(kept[count - 1].end, span->end);
        else
            kept[count++] = *span;
    }
    array_truncate(spans, count);
}

struct span spans_next(const struct span *spans, size_t count, int64_t time)
{
    size_t next;
    FIND_FIRST(next, count, spans[next].end > time);
    return next < count ? spans[next] : NO_SPAN;
}

struct range range_of_merged(const UT_array *spans)
{
    const struct span *kept = array_first(spans);
    size_t count = array_count(spans);
    return count ? (struct range){{kept[0].start, kept[count - 1].end}, kept, count}
                 : (struct range){NO_SPAN};
}

struct range range_of_spans(UT_array *spans)
{
    ARRAY_KEEP_IF(struct span, span, spans, span_length(*span) > 0);
    spans_merge(spans, 0);
    return range_of_merged(spans);
}

int64_t range_sum_parts(const struct range *range, struct span span)
{
    int64_t sum = 0;
    RANGE_EACH_PART (part, range, span)
        sum += span_length(part);
    return sum;
}
