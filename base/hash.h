/* Include uthash through this header, so that a failed allocation calls memory_exhausted(). */
#ifndef BASE_HASH_H
#define BASE_HASH_H

#include "base/memory.h"

#include <stdint.h>

#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

/* Each step along a bucket's chain is a cache miss, so tables grow at 5 items a bucket, not 10. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

/* A cheap hash for uthash's _BYHASHVALUE macros, on hot paths where its default is too slow. */
static inline unsigned hash_integer(uint64_t key)
{
    return (unsigned)(key * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

/* Empties a table whose handle is `hh`, and calls `release` on each item. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration. */
#define HASH_FREE_ALL(type, table, release) \
    do {                                    \
        type *item_ = (table);              \
        HASH_CLEAR(hh, table);              \
        while (item_) {                     \
            type *next_ = item_->hh.next;   \
            release(item_);                 \
            item_ = next_;                  \
        }                                   \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
