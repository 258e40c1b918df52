#include "analysis/timing/distribution.h"

#include "base/macros.h"

enum {
    SIGNIFICANT_BITS = 7
};

struct bin {
    int64_t largest;
    uint64_t count;
    double sum;
};

/* Durations with the same leading bits share a bin. */
static int64_t rounded(int64_t duration)
{
    int dropped = MAX(64 - __builtin_clzll((uint64_t)duration | 1) - SIGNIFICANT_BITS, 0);
    return duration >> dropped << dropped;
}

/* As FIND_FIRST, but without branches, since half of them would be mispredicted. */
static size_t find_bin(const struct bin *bins, size_t count, int64_t least)
{
    size_t first = 0;
    for (; count > 1; count -= count / 2)
        first += bins[first + count / 2 - 1].largest < least ? count / 2 : 0;
    return first + (count == 1 && bins[first].largest < least);
}

void distribution_add(struct distribution *distribution, int64_t duration)
{
    if (distribution->count++ == 0)
        distribution->bins = ARRAY_OF(struct bin);
    struct bin *bins = array_first(&distribution->bins);
    size_t count = array_count(&distribution->bins);
    size_t at = find_bin(bins, count, rounded(duration));
    if (at == count || rounded(bins[at].largest) != rounded(duration)) {
        array_push(&distribution->bins);
        bins = array_first(&distribution->bins);
        memmove(bins + at + 1, bins + at, (count - at) * sizeof *bins);
        bins[at] = (struct bin){0};
    }
    bins[at] = (struct bin){MAX(bins[at].largest, duration), bins[at].count + 1,
                            bins[at].sum + (double)duration};
}

int64_t distribution_percentile(const struct distribution *distribution, unsigned percent)
{
    const struct bin *bin = array_first(&distribution->bins);
    for (uint64_t seen = bin->count; seen * 100 < distribution->count * percent; seen += bin->count)
        bin++;
    return percent == 100 ? bin->largest : (int64_t)(bin->sum / (double)bin->count);
}

uint64_t distribution_count_within(const struct distribution *distribution, struct span durations)
{
    uint64_t count = 0;
    ARRAY_EACH (const struct bin, bin, &distribution->bins)
        count += span_holds(durations, bin->largest) ? bin->count : 0;
    return count;
}

double distribution_share_from(const struct distribution *distribution, int64_t least)
{
    double all = 1; /* a nanosecond, in case every duration is 0 */
    double part = 0;
    ARRAY_EACH (const struct bin, bin, &distribution->bins) {
        all += bin->sum;
        part += bin->largest >= least ? bin->sum : 0;
    }
    return part / all;
}
