#include "analysis/usage/foreign_samples.h"

#include "base/macros.h"

enum {
    FEW_SAMPLES = 64
};

static int compare_accounts(const void *left, const void *right)
{
    return COMPARE(((const struct foreign_sample *)left)->account,
                   ((const struct foreign_sample *)right)->account);
}

static void merge(struct foreign_samples *samples)
{
    array_sort(&samples->items, compare_accounts);
    struct foreign_sample *items = array_first(&samples->items);
    size_t last = 0;
    for (size_t i = 1; i < array_count(&samples->items); i++) {
        if (items[i].account != items[last].account) {
            items[++last] = items[i];
        } else {
            items[last].weight += items[i].weight;
            items[last].well_inside += items[i].well_inside;
        }
    }
    array_truncate(&samples->items, last + 1);
    samples->merge_at = 2 * last;
}

void foreign_samples_add(struct foreign_samples *samples, struct foreign_sample sample)
{
    array_append(&samples->items, &sample, 1);
    if (array_count(&samples->items) > samples->merge_at + FEW_SAMPLES)
        merge(samples);
}
