#include "base/array.h"

#include <limits.h>

void array_make_room(UT_array *array, size_t count)
{
    /* utarray counts in unsigned ints, and would loop for ever once doubling wraps. */
    if (count > INT_MAX - array_count(array))
        memory_exhausted();
    utarray_reserve(array, (unsigned)count);
}

void *array_push(UT_array *array)
{
    return memset(array_extend(array, 1), 0, array->icd.sz);
}

void array_append(UT_array *array, const void *items, size_t count)
{
    if (count > 0)
        memcpy(array_extend(array, count), items, count * array->icd.sz);
}

void array_reserve(UT_array *array, size_t count)
{
    if (count <= array->n)
        return;
    array->d = memory_resize(array->d, count, array->icd.sz);
    array->n = (unsigned)count;
}

void array_truncate(UT_array *array, size_t count)
{
    if (count < array_count(array))
        array->i = (unsigned)count;
}

void array_sort(UT_array *array, int (*compare)(const void *, const void *))
{
    if (array_count(array) > 1)
        utarray_sort(array, compare);
}

void array_sort_distinct(UT_array *array, int (*compare)(const void *, const void *))
{
    size_t count = 0;
    array_sort(array, compare);
    for (size_t i = 0; i < array_count(array); i++) {
        if (count == 0 || compare(array_at(array, count - 1), array_at(array, i)) != 0)
            memmove(array_at(array, count++), array_at(array, i), array->icd.sz);
    }
    array_truncate(array, count);
}

void array_free(UT_array *array)
{
    utarray_done(array);
    *array = (UT_array){.icd = array->icd};
}
