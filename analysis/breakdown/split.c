#include "analysis/breakdown/split.h"

enum {
    FEW_SUMS = 64 * 1024
};

struct split split_create(void)
{
    struct split split = {ARRAY_OF(struct part), ARRAY_OF(struct part_sum),
                          .latest = ARRAY_OF(uint32_t)};
    split_add_part(&split, (struct part){PART_ROOT});
    return split;
}

void split_free(struct split *split)
{
    array_free(&split->parts);
    array_free(&split->sums);
    array_free(&split->latest);
}

uint32_t split_add_part(struct split *split, struct part part)
{
    array_append(&split->parts, &part, 1);
    return (uint32_t)array_count(&split->parts) - 1;
}

static bool is_same_sum(const struct part_sum *a, const struct part_sum *b)
{
    return a->bucket == b->bucket && a->part == b->part && a->owner == b->owner &&
           a->is_folded == b->is_folded;
}

static void add_figures(struct part_sum *total, const struct part_sum *more)
{
    total->samples += more->samples;
    total->weight += more->weight;
    total->cpu_usage += more->cpu_usage;
}

struct part_sum *split_start_sum(struct split *split, uint32_t part, uint32_t owner,
                                 uint16_t bucket)
{
    if (array_count(&split->sums) > split->merge_at + FEW_SUMS)
        split_merge(split);
    *(uint32_t *)array_reach(&split->latest, part) = (uint32_t)array_count(&split->sums);
    ARRAY_ADD(struct part_sum, &split->sums, ((struct part_sum){part, owner, bucket}));
    return (struct part_sum *)array_end(&split->sums) - 1;
}

/* A counting sort, in place. */
static void sort_by_bucket(UT_array *array)
{
    size_t buckets = 0;
    ARRAY_EACH (const struct part_sum, sum, array)
        buckets = MAX(buckets, sum->bucket + 1U);
    struct part_sum *sums = array_first(array);
    uint32_t *ends = memory_alloc(buckets, sizeof *ends);
    uint32_t *next = memory_alloc(buckets, sizeof *next);
    ARRAY_EACH (const struct part_sum, sum, array)
        ends[sum->bucket]++;
    for (size_t bucket = 1; bucket < buckets; bucket++)
        ends[bucket] += next[bucket] = ends[bucket - 1];
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        while (next[bucket] < ends[bucket]) {
            struct part_sum *at = &sums[next[bucket]];
            struct part_sum moved = *at;
            struct part_sum *home = &sums[next[moved.bucket]++];
            *at = *home;
            *home = moved;
        }
    }
    free(next);
    free(ends);
}

/* Adds up the equal sums of one bucket, and moves them to `kept`. Returns how many are left. */
static size_t merge_bucket(struct part_sum *kept, const struct part_sum *sums, size_t count)
{
    size_t size = 4 * count;
    uint32_t *slots = memory_alloc(size, sizeof *slots); /* a hash table of places, from 1 */
    uint32_t kept_count = 0;
    for (const struct part_sum *sum = sums; sum != sums + count; sum++) {
        size_t at = (uint64_t)map_hash_word((uint64_t)sum->owner << 32 | sum->part) * size >> 32;
        while (slots[at] && !is_same_sum(&kept[slots[at] - 1], sum))
            at = at + 1 < size ? at + 1 : 0;
        if (slots[at]) {
            add_figures(&kept[slots[at] - 1], sum);
        } else {
            kept[kept_count++] = *sum;
            slots[at] = kept_count;
        }
    }
    free(slots);
    return kept_count;
}

static void merge_sorted(struct split *split)
{
    struct part_sum *sums = array_first(&split->sums);
    size_t count = 0;
    for (size_t start = 0, end = 0; start < array_count(&split->sums); start = end) {
        while (end < array_count(&split->sums) && sums[end].bucket == sums[start].bucket)
            end++;
        count += merge_bucket(sums + count, sums + start, end - start);
    }
    array_truncate(&split->sums, count);
    split->merge_at = 2 * count;
}

void split_merge(struct split *split)
{
    sort_by_bucket(&split->sums);
    merge_sorted(split);
}

void split_halve_buckets(struct split *split)
{
    ARRAY_EACH (struct part_sum, sum, &split->sums)
        sum->bucket /= 2;
    merge_sorted(split);
}

void split_find_peaks(struct split *split)
{
    /* By part: what it has in the latest bucket in which it has anything. */
    struct part_sum *totals = memory_alloc(array_count(&split->parts), sizeof *totals);
    /* By part: its Weight in all the buckets so far. */
    int64_t *weights = memory_alloc(array_count(&split->parts), sizeof *weights);
    ARRAY_EACH (const struct part_sum, sum, &split->sums) {
        for (uint32_t index = sum->part; index != 0; index = split_part(split, index)->parent) {
            struct part *part = split_part(split, index);
            struct part_sum *total = &totals[index];
            if (total->bucket != sum->bucket)
                *total = (struct part_sum){.bucket = sum->bucket};
            add_figures(total, sum);
            part->peak = MAX(part->peak, MAX(total->weight, total->cpu_usage));
            if (part->kind == PART_CALL)
                part->peak = call_peak(part->peak, weights[index] += sum->weight);
        }
    }
    free(weights);
    free(totals);
}

uint32_t split_part_reaching(const struct split *split, uint32_t index, int64_t least_peak)
{
    while (index != 0 && split_part(split, index)->peak < least_peak)
        index = split_part(split, index)->parent;
    return index;
}

static void fold_below(struct split *split, int64_t least_peak)
{
    /* A parent comes first, so its answer is there already. */
    uint32_t *kept = memory_alloc(array_count(&split->parts), sizeof *kept);
    for (uint32_t index = 1; index < array_count(&split->parts); index++) {
        const struct part *part = split_part(split, index);
        kept[index] = part->peak >= least_peak ? index : kept[part->parent];
    }
    split->least_peak = least_peak;
    ARRAY_EACH (struct part_sum, sum, &split->sums) {
        sum->is_folded |= kept[sum->part] != sum->part;
        sum->part = kept[sum->part];
    }
    free(kept);
    merge_sorted(split);
}

/* Going by peaks and not by totals keeps a short burst, however little it is of the whole. */
void split_fold(struct split *split)
{
    int64_t lowest = INT64_MAX / 2;
    ARRAY_EACH (const struct part, part, &split->parts) {
        if (part->kind != PART_ROOT && part->peak >= split->least_peak)
            lowest = MIN(lowest, part->peak);
    }
    fold_below(split, lowest + lowest / 2 + 1);
}
