#include "analysis/strays.h"

enum {
    FEW_STRAYS = 64
};

static int compare_strays(const void *left, const void *right)
{
    return COMPARE((uintptr_t)((const struct stray *)left)->account,
                   (uintptr_t)((const struct stray *)right)->account);
}

static void merge(struct strays *strays)
{
    array_sort(&strays->items, compare_strays);
    struct stray *items = array_first(&strays->items);
    size_t last = 0;
    for (size_t i = 1; i < array_count(&strays->items); i++) {
        if (items[i].account != items[last].account) {
            items[++last] = items[i];
        } else {
            items[last].weight += items[i].weight;
            items[last].well_inside += items[i].well_inside;
        }
    }
    array_truncate(&strays->items, last + 1);
    strays->merge_at = 2 * last;
}

void strays_add(struct strays *strays, struct stray stray)
{
    array_append(&strays->items, &stray, 1);
    if (array_count(&strays->items) > strays->merge_at + FEW_STRAYS)
        merge(strays);
}
