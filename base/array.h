/* Growing arrays: uthash's utarray behind functions. Growing may move the items. */
#pragma once

#include "base/memory.h"

#define utarray_oom() memory_exhausted()
#include <utarray.h>

#define ARRAY_OF(type) ((UT_array){.icd = {.sz = sizeof(type)}})

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration. */
#define ARRAY_EACH(type, item, array) \
    for (type *item = array_first(array); item != array_end(array); item++)
/* For an array of `type *`: `item` is each pointer itself. */
#define ARRAY_EACH_POINTER(type, item, array)           \
    for (type * item, **item##_at = array_first(array); \
         item##_at != array_end(array) && (item = *item##_at, 1); item##_at++)
/* NOLINTEND(bugprone-macro-parentheses) */

/*
 * Binary search: sets `index` to the first below `count` at which `condition`, an expression in
 * `index`, holds, or else to `count`. The condition must hold at every later index too.
 */
#define FIND_FIRST(index, count, condition)                                    \
    do {                                                                       \
        (index) = (count);                                                     \
        for (size_t low_ = 0, high_ = (index); low_ < high_; (index) = low_) { \
            (index) = low_ + (high_ - low_) / 2;                               \
            if (condition)                                                     \
                high_ = (index);                                               \
            else                                                               \
                low_ = (index) + 1;                                            \
        }                                                                      \
    } while (0)

/* Removes the items for which `condition`, an expression in the pointer `item`, is false. */
#define ARRAY_KEEP_IF(type, item, array, condition)                       \
    do {                                                                  \
        size_t kept_ = 0;                                                 \
        ARRAY_EACH (type, item, array) {                                  \
            if (condition)                                                \
                memmove(array_at(array, kept_++), item, (array)->icd.sz); \
        }                                                                 \
        array_truncate(array, kept_);                                     \
    } while (0)

static inline size_t array_count(const UT_array *array)
{
    return utarray_len(array);
}

/* `index` must be below the count. */
static inline void *array_at(const UT_array *array, size_t index)
{
    return array->d + index * array->icd.sz;
}

static inline void *array_first(const UT_array *array)
{
    return array->d;
}

static inline void *array_end(const UT_array *array)
{
    return array->d ? array_at(array, array_count(array)) : NULL;
}

void array_make_room(UT_array *array, size_t count);

/* Appends at least one item, and returns the first. The caller must set them. */
__attribute__((returns_nonnull)) static inline void *array_extend(UT_array *array, size_t count)
{
    if (count > array->n - array->i)
        array_make_room(array, count);
    array->i += (unsigned)count;
    return array_at(array, array->i - count);
}

/* Appends one item without a call, for a loop that runs for every frame or event. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): the first argument is a type. */
#define ARRAY_ADD(type, array, item) (*(type *)array_extend(array, 1) = (item))

/* Appends one zero-filled item and returns it. */
void *array_push(UT_array *array) __attribute__((returns_nonnull));

/* The item at `index`, after adding zero-filled ones up to it. */
__attribute__((returns_nonnull)) static inline void *array_reach(UT_array *array, size_t index)
{
    while (array_count(array) <= index)
        array_push(array);
    return array_at(array, index);
}

void array_append(UT_array *array, const void *items, size_t count);
/* Makes room for `count` items in all, without the spare room that appending adds. */
void array_reserve(UT_array *array, size_t count);
void array_truncate(UT_array *array, size_t count);
/* Not stable: `compare` must break every tie that could show in the output. */
void array_sort(UT_array *array, int (*compare)(const void *, const void *));
/* Also keeps only one of the items that compare as equal. */
void array_sort_distinct(UT_array *array, int (*compare)(const void *, const void *));
/* Leaves an empty array of the same type. */
void array_free(UT_array *array);
