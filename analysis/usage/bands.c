#include "analysis/usage/bands.h"

#include "base/macros.h"
#include "base/memory.h"

static unsigned doublings_for(int64_t length)
{
    unsigned doublings = 0;
    while (length > MAX_WINDOWS * (SECOND << doublings))
        doublings++;
    return doublings;
}

int64_t band_window(const struct range *range)
{
    return SECOND << doublings_for(span_length(range->bounds));
}

/* Makes the windows cover `wanted` too, which counts from the origin. */
static void widen(struct usage_windows *windows, struct span wanted)
{
    struct usage_windows old = *windows;
    unsigned doublings = MAX(doublings_for(wanted.end), old.doublings);
    unsigned shift = doublings - old.doublings;
    int64_t first = wanted.start / (SECOND << doublings);
    int64_t last = (wanted.end - 1) / (SECOND << doublings);
    if (old.count > 0) {
        first = MIN(first, old.first >> shift);
        /* Some to spare, or a long-lived thread would be copied every second. */
        last =
            MAX(MIN(last + old.count / 4, MAX_WINDOWS - 1), (old.first + old.count - 1) >> shift);
    }
    *windows =
        (struct usage_windows){memory_alloc((size_t)(last - first + 1), sizeof(int64_t)),
                               (uint16_t)first, (uint16_t)(last - first + 1), (uint16_t)doublings};
    for (int i = 0; i < old.count; i++)
        windows->times[((old.first + i) >> shift) - first] += old.times[i];
    free(old.times);
}

ALWAYS_INLINE void add(struct usage_windows *windows, struct span run, int64_t origin,
                       int64_t percent)
{
    run = (struct span){MAX(run.start - origin, 0), run.end - origin};
    int64_t length = SECOND << windows->doublings;
    if (span_length(run) == 0)
        return;
    if (run.start < windows->first * length ||
        run.end > (windows->first + windows->count) * length) {
        widen(windows, run);
        length = SECOND << windows->doublings;
    }
    for (int64_t i = run.start / SECOND >> windows->doublings; i * length < run.end; i++)
        windows->times[i - windows->first] +=
            span_length(span_clip(run, (struct span){i * length, (i + 1) * length})) * percent /
            100;
}

void windows_add(struct usage_windows *windows, struct span run, int64_t origin)
{
    add(windows, run, origin, 100);
}

void windows_spread(struct usage_windows *windows, struct span span, int64_t origin,
                    int64_t percent)
{
    add(windows, span, origin, percent);
}

void band_counter_add(struct band_counter *counter, const struct usage_windows *windows)
{
    int64_t window = band_window(&counter->range);
    for (int64_t i = 0; i < windows->count; i++) {
        int64_t start = (windows->first + i) * (SECOND << windows->doublings);
        counter->times[MIN(start / window, MAX_WINDOWS - 1)] += windows->times[i];
    }
}

struct bands band_counter_result(const struct band_counter *counter)
{
    const struct range *range = &counter->range;
    int64_t total = range_length(range);
    int64_t window = band_window(range);
    struct bands bands = {total > 0};
    for (int64_t i = 0; i * window < span_length(range->bounds); i++) {
        int64_t start = range->bounds.start + i * window;
        int64_t length = range_overlap(range, (struct span){start, start + window});
        int64_t band = MIN(counter->times[i], length) * BANDS / MAX(length, 1);
        bands.shares[MIN(band, BANDS - 1)] += 100 * (double)length / (double)MAX(total, 1);
    }
    return bands;
}

struct busy_windows band_counter_busy(const struct band_counter *counter, double cores)
{
    const struct range *range = &counter->range;
    int64_t window = band_window(range);
    struct busy_windows busy = {0};
    struct span stretch = {range->bounds.start};
    for (int64_t i = 0; i * window < span_length(range->bounds); i++) {
        int64_t start = range->bounds.start + i * window;
        stretch.end = MIN(start + window, range->bounds.end);
        int64_t length = range_overlap(range, (struct span){start, stretch.end});
        if (length == 0 || (double)counter->times[i] < cores * (double)length) {
            stretch.start = stretch.end;
            continue;
        }
        busy.length += length;
        if (range_overlap(range, stretch) > range_overlap(range, busy.longest))
            busy.longest = stretch;
    }
    for (int64_t i = 0; i < MAX_WINDOWS && busy.length > 0; i++) {
        int64_t start = range->bounds.start + i * window;
        if (start + window >= busy.longest.start && start <= busy.longest.end)
            busy.time_around += counter->times[i];
    }
    return busy;
}

double burst_score(const struct bands *bands)
{
    static const double weights[BANDS] = {1, 1, 2, 4, 8};
    double score = 0;
    for (size_t band = 0; band < BANDS; band++)
        score += weights[band] * bands->shares[band];
    return score;
}
