#include "analysis/timing/distribution.h"

#include "base/array.h"
#include "base/macros.h"

enum {
    SIGNIFICANT_BITS = 7
};

/* Durations with the same leading bits share a bin. */
struct bin {
    int64_t largest;
    uint64_t count; /* 0 in a free slot */
    double sum;
};

/* Neighbouring bins have neighbouring numbers, so those in use share cache lines. */
static uint32_t bin_number(int64_t duration)
{
    int dropped = MAX(64 - __builtin_clzll((uint64_t)duration | 1) - SIGNIFICANT_BITS, 0);
    return (uint32_t)(((int64_t)dropped << (SIGNIFICANT_BITS - 1)) + (duration >> dropped));
}

/* The duration's bin, or the free slot for it. */
static struct bin *find_slot(const struct distribution *distribution, int64_t duration)
{
    uint32_t number = bin_number(duration);
    for (uint32_t at = number, step = 1;; at += step++) {
        struct bin *bin = &distribution->slots[at & (distribution->slot_count - 1)];
        if (bin->count == 0 || bin_number(bin->largest) == number)
            return bin;
    }
}

static void add_slots(struct distribution *distribution)
{
    struct distribution old = *distribution;
    distribution->slot_count = MAX(2 * old.slot_count, 4);
    distribution->slots = memory_alloc(distribution->slot_count, sizeof(struct bin));
    for (uint32_t at = 0; at < old.slot_count; at++) {
        if (old.slots[at].count > 0)
            *find_slot(distribution, old.slots[at].largest) = old.slots[at];
    }
    free(old.slots);
}

void distribution_add(struct distribution *distribution, int64_t duration)
{
    if (distribution->bin_count >= distribution->slot_count / 4 * 3)
        add_slots(distribution);
    struct bin *bin = find_slot(distribution, duration);
    distribution->count++;
    distribution->bin_count += bin->count++ == 0;
    bin->largest = MAX(bin->largest, duration);
    bin->sum += (double)duration;
}

void distribution_free(struct distribution *distribution)
{
    free(distribution->slots);
}

static int compare_bins(const void *left, const void *right)
{
    return COMPARE(((const struct bin *)left)->largest, ((const struct bin *)right)->largest);
}

int64_t distribution_percentile(const struct distribution *distribution, unsigned percent)
{
    UT_array bins = ARRAY_OF(struct bin);
    array_append(&bins, distribution->slots, distribution->slot_count);
    ARRAY_KEEP_IF(struct bin, bin, &bins, bin->count > 0);
    array_sort(&bins, compare_bins);
    const struct bin *bin = array_first(&bins);
    for (uint64_t seen = bin->count; seen * 100 < distribution->count * percent; seen += bin->count)
        bin++;
    int64_t found = percent == 100 ? bin->largest : (int64_t)(bin->sum / (double)bin->count);
    array_free(&bins);
    return found;
}

uint64_t distribution_count_within(const struct distribution *distribution, struct span durations)
{
    uint64_t count = 0;
    for (uint32_t at = 0; at < distribution->slot_count; at++) {
        if (span_holds(durations, distribution->slots[at].largest))
            count += distribution->slots[at].count;
    }
    return count;
}

double distribution_share_from(const struct distribution *distribution, int64_t least)
{
    double all = 1; /* a nanosecond, in case every duration is 0 */
    double part = 0;
    for (uint32_t at = 0; at < distribution->slot_count; at++) {
        const struct bin *bin = &distribution->slots[at];
        all += bin->sum;
        part += bin->largest >= least ? bin->sum : 0;
    }
    return part / all;
}
