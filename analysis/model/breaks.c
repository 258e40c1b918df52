#include "analysis/model/breaks.h"

enum {
    FEW_BREAKS = 1024,
    MAX_BREAKS = 250 * 1000,
};

void breaks_finish(struct breaks *breaks)
{
    spans_merge(&breaks->spans, 0);
    for (int64_t distance = MICROSECOND; array_count(&breaks->spans) > MAX_BREAKS; distance *= 2)
        spans_merge(&breaks->spans, distance);
    breaks->merge_at = 2 * array_count(&breaks->spans);
}

void breaks_add(struct breaks *breaks, struct span span)
{
    array_append(&breaks->spans, &span, 1);
    if (array_count(&breaks->spans) > breaks->merge_at + FEW_BREAKS)
        breaks_finish(breaks);
}

void breaks_add_damage(struct breaks *breaks, uint16_t cpu, int64_t since)
{
    int64_t key[] = {cpu, since};
    map_get(&breaks->damaged_spans, key, sizeof key);
}

void breaks_free(struct breaks *breaks)
{
    array_free(&breaks->spans);
    map_free(&breaks->damaged_spans);
}

bool breaks_overlap(const struct breaks *breaks, struct span span)
{
    return breaks_exist(breaks) &&
           spans_next(array_first(&breaks->spans), array_count(&breaks->spans), span.start).start <
               span.end;
}

bool breaks_have_damage(const struct breaks *breaks, uint16_t cpu, int64_t since)
{
    int64_t key[] = {cpu, since};
    return map_count(&breaks->damaged_spans) > 0 &&
           map_find(&breaks->damaged_spans, key, sizeof key);
}
