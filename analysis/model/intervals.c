#include "analysis/model/intervals.h"

void intervals_start(struct intervals *intervals, int64_t initial)
{
    *intervals = (struct intervals){.changes = ARRAY_OF(struct interval_change)};
    intervals_set(intervals, NEVER, initial);
}

void intervals_set(struct intervals *intervals, int64_t time, int64_t interval)
{
    if (interval == intervals->latest.interval)
        return;
    intervals->latest = (struct interval_change){time, interval};
    array_append(&intervals->changes, &intervals->latest, 1);
}

int64_t intervals_usual(const struct intervals *intervals, const struct range *range)
{
    const struct interval_change *changes = array_first(&intervals->changes);
    size_t count = array_count(&intervals->changes);
    int64_t interval = changes[0].interval;
    int64_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        struct span in_force = {changes[i].time,
                                i + 1 < count ? changes[i + 1].time : ALL_TIME.end};
        int64_t length = range_overlap(range, in_force);
        if (length > longest) {
            longest = length;
            interval = changes[i].interval;
        }
    }
    return interval;
}

int64_t intervals_search(const struct intervals *intervals, int64_t time)
{
    const struct interval_change *changes = array_first(&intervals->changes);
    size_t next;
    FIND_FIRST(next, array_count(&intervals->changes), next > 0 && changes[next].time > time);
    return changes[next - 1].interval;
}
