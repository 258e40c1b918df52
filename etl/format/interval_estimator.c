#include "etl/format/interval_estimator.h"

enum {
    MIN_CLUSTER_SIZE = 4
};

void estimator_add(struct interval_estimator *estimator, uint16_t cpu, int64_t time)
{
    int64_t delta = time - estimator->previous[cpu];
    if (estimator->previous[cpu] && delta > 0 && delta <= MAX_INTERVAL &&
        estimator->count < MAX_DELTAS)
        estimator->deltas[estimator->count++] = delta;
    estimator->previous[cpu] = time;
}

static int compare_deltas(const void *left, const void *right)
{
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Timestamps jitter and are rounded, so snap to a commonly used interval that is within 1%. */
static int64_t nearest_usual(int64_t interval)
{
    static const int64_t usual[] = {1221, 1250, 2500, 5000, 10000, 20000, 40000, 50000, 100000};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (llabs(interval - usual[i] * FILETIME_UNIT) * 100 <= interval)
            return usual[i] * FILETIME_UNIT;
    }
    return interval;
}

/*
 * Takes the median of the largest cluster of similar deltas. A sleeping CPU skips samples, which
 * gives multiples of the interval, so a much longer delta wins only if it is ten times as common.
 */
int64_t estimator_get(struct interval_estimator *estimator)
{
    const int64_t *deltas = estimator->deltas;
    size_t most = MIN_CLUSTER_SIZE - 1;
    int64_t interval = 0;
    qsort(estimator->deltas, estimator->count, sizeof *deltas, compare_deltas);
    for (size_t first = 0, end = 0; first < estimator->count; first++) {
        while (end < estimator->count && deltas[end] <= deltas[first] + deltas[first] / 8)
            end++;
        bool is_multiple = interval > 0 && deltas[first] > interval + interval / 2;
        if (end - first > (is_multiple ? 10 * most : most)) {
            most = end - first;
            interval = deltas[(first + end) / 2];
        }
    }
    return nearest_usual(interval);
}
