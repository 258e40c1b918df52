#include "analysis/timing/distribution.h"

#include "base/macros.h"
#include "base/memory.h"

enum {
    SIGNIFICANT_BITS = 7,
    GROUP_SIZE = 64, /* bins' numbers are below GROUP_SIZE squared */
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

void distribution_settle(struct distribution *distribution)
{
    if (!distribution->has_latest)
        return;
    if (distribution->bin_count >= distribution->slot_count / 4 * 3)
        add_slots(distribution);
    int64_t duration = distribution->latest;
    struct bin *bin = find_slot(distribution, duration);
    distribution->bin_count += bin->count++ == 0;
    bin->largest = MAX(bin->largest, duration);
    bin->sum += (double)duration;
    distribution->has_latest = false;
}

/* A bin is rarely in the cache, so it is only fetched now, and added to at the next call. */
void distribution_add(struct distribution *distribution, int64_t duration)
{
    distribution_settle(distribution);
    distribution->count++;
    distribution->latest = duration;
    distribution->has_latest = true;
    if (distribution->slots)
        __builtin_prefetch(
            &distribution->slots[bin_number(duration) & (distribution->slot_count - 1)]);
}

void distribution_free(struct distribution *distribution)
{
    free(distribution->slots);
}

/* The first index at which the counts reach `*needed`, which is then what is left for that one. */
static uint32_t index_reaching(const uint64_t *counts, uint64_t *needed)
{
    uint32_t index = 0;
    while (counts[index] < *needed)
        *needed -= counts[index++];
    return index;
}

/* Rather than sort the bins, it finds the right group of them, and then the bin within that. */
int64_t distribution_percentile(const struct distribution *distribution, unsigned percent)
{
    const struct bin *end = distribution->slots + distribution->slot_count;
    uint64_t needed = MAX((distribution->count * percent + 99) / 100, 1);
    uint64_t by_group[GROUP_SIZE] = {0};
    uint64_t by_bin[GROUP_SIZE] = {0};
    const struct bin *bins[GROUP_SIZE];
    for (const struct bin *bin = distribution->slots; bin != end; bin++)
        by_group[bin_number(bin->largest) / GROUP_SIZE] += bin->count;
    uint32_t group = index_reaching(by_group, &needed);
    for (const struct bin *bin = distribution->slots; bin != end; bin++) {
        uint32_t place = bin_number(bin->largest) - group * GROUP_SIZE;
        if (place < GROUP_SIZE && bin->count > 0) {
            by_bin[place] = bin->count;
            bins[place] = bin;
        }
    }
    const struct bin *bin = bins[index_reaching(by_bin, &needed)];
    return percent == 100 ? bin->largest : (int64_t)(bin->sum / (double)bin->count);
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
