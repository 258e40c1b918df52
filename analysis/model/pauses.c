#include "analysis/model/pauses.h"

#include "base/macros.h"

static void widen_buckets(struct pause_finder *finder, int64_t time)
{
    unsigned doublings = 0;
    while (time >> (finder->shift + doublings) >= PAUSE_BUCKETS)
        doublings++;
    finder->shift += doublings;
    for (uint64_t i = 1; i < PAUSE_BUCKETS; i++) {
        struct span moved = finder->buckets[i];
        struct span *into = &finder->buckets[i >> doublings];
        finder->buckets[i] = (struct span){0};
        if (moved.end)
            *into = (struct span){into->end ? into->start : moved.start, moved.end};
    }
}

void pauses_add_samples(struct pause_finder *finder, int64_t first, int64_t last)
{
    struct span sampled = {MAX(first, 0), MAX(last, 0) + 1};
    if ((sampled.end - 1) >> finder->shift >= PAUSE_BUCKETS)
        widen_buckets(finder, sampled.end - 1);
    for (int64_t i = sampled.start >> finder->shift; i << finder->shift < sampled.end; i++) {
        struct span *bucket = &finder->buckets[i];
        struct span part =
            span_clip(sampled, (struct span){i << finder->shift, (i + 1) << finder->shift});
        bucket->start = bucket->end ? MIN(bucket->start, part.start) : part.start;
        bucket->end = MAX(bucket->end, part.end);
    }
}

void pauses_list(const struct pause_finder *finder, int64_t shortest, UT_array *pauses)
{
    int64_t previous_end = 0;
    for (int i = 0; i < PAUSE_BUCKETS; i++) {
        struct span bucket = finder->buckets[i];
        if (!bucket.end)
            continue;
        struct span pause = {previous_end - 1, bucket.start};
        if (previous_end && span_length(pause) >= shortest)
            array_append(pauses, &pause, 1);
        previous_end = bucket.end;
    }
}
