#include "analysis/timing/worst.h"

void worst_insert(UT_array *list, size_t limit, const void *item, is_worse_than *is_worse)
{
    /* Every thread can have such a list, so a short one gets no room to spare. */
    if (array_count(list) == 0)
        array_reserve(list, MIN(limit, 8));
    if (array_count(list) < limit)
        array_extend(list, 1);
    size_t last = array_count(list) - 1;
    size_t at;
    FIND_FIRST(at, last, is_worse(item, array_at(list, at)));
    memmove(array_at(list, at + 1), array_at(list, at), (last - at) * list->icd.sz);
    memcpy(array_at(list, at), item, list->icd.sz);
}
