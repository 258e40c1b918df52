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

static int compare_sums(const void *left, const void *right)
{
    const struct part_sum *a = left;
    const struct part_sum *b = right;
    if (a->bucket != b->bucket)
        return COMPARE(a->bucket, b->bucket);
    if (a->owner != b->owner)
        return COMPARE(a->owner, b->owner);
    return a->part != b->part ? COMPARE(a->part, b->part) : COMPARE(a->is_folded, b->is_folded);
}

static void add_figures(struct part_sum *total, const struct part_sum *more)
{
    total->samples += more->samples;
    total->weight += more->weight;
    total->cpu_usage += more->cpu_usage;
}

/* Events come roughly in time order, so most belong to the sum that their part had last. */
void split_add(struct split *split, const struct part_sum *sum)
{
    uint32_t *latest = array_reach(&split->latest, sum->part);
    size_t count = array_count(&split->sums);
    if (*latest < count && compare_sums(array_at(&split->sums, *latest), sum) == 0) {
        add_figures(array_at(&split->sums, *latest), sum);
        return;
    }
    *latest = (uint32_t)count;
    array_append(&split->sums, sum, 1);
    if (count > split->merge_at + FEW_SUMS)
        split_merge(split);
}

void split_merge(struct split *split)
{
    struct part_sum *kept = array_first(&split->sums);
    size_t count = 0;
    array_sort(&split->sums, compare_sums);
    ARRAY_EACH (const struct part_sum, sum, &split->sums) {
        if (count > 0 && compare_sums(&kept[count - 1], sum) == 0)
            add_figures(&kept[count - 1], sum);
        else
            kept[count++] = *sum;
    }
    array_truncate(&split->sums, count);
    split->merge_at = 2 * count;
}

void split_halve_buckets(struct split *split)
{
    ARRAY_EACH (struct part_sum, sum, &split->sums)
        sum->bucket /= 2;
    split_merge(split);
}

void split_find_peaks(struct split *split)
{
    /* By part: what it has in the latest bucket in which it has anything. */
    struct part_sum *totals = memory_alloc(array_count(&split->parts), sizeof *totals);
    ARRAY_EACH (const struct part_sum, sum, &split->sums) {
        for (uint32_t index = sum->part; index != 0; index = split_part(split, index)->parent) {
            struct part *part = split_part(split, index);
            struct part_sum *total = &totals[index];
            if (total->bucket != sum->bucket)
                *total = (struct part_sum){.bucket = sum->bucket};
            add_figures(total, sum);
            part->peak = MAX(part->peak, MAX(total->weight, total->cpu_usage));
        }
    }
    free(totals);
}

uint32_t split_part_reaching(const struct split *split, uint32_t index, int64_t least_peak)
{
    while (index != 0 && split_part(split, index)->peak < least_peak)
        index = split_part(split, index)->parent;
    return index;
}

/* Going by peaks and not by totals keeps a short burst, however little it is of the whole. */
void split_fold(struct split *split)
{
    int64_t lowest = INT64_MAX / 2;
    ARRAY_EACH (const struct part, part, &split->parts) {
        if (part->kind != PART_ROOT && part->peak >= split->least_peak)
            lowest = MIN(lowest, part->peak);
    }
    split->least_peak = lowest + lowest / 2 + 1;
    ARRAY_EACH (struct part_sum, sum, &split->sums) {
        uint32_t kept = split_part_reaching(split, sum->part, split->least_peak);
        sum->is_folded |= kept != sum->part;
        sum->part = kept;
    }
    split_merge(split);
}
