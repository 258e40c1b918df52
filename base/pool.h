/*
 * A hash map from byte strings to values of one size, which start zeroed. The map owns copies of
 * its keys, and its values. Pointers to either stay valid until it is freed.
 */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include <stddef.h>

struct pool {
    size_t value_size;
    struct pool_entry *entries;
};

#define POOL_OF(type) ((struct pool){sizeof(type)})

/* Visits the values in the order in which they were added. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration. */
#define POOL_EACH(type, value, pool) \
    for (type *value = pool_first(pool); value; value = pool_next(value))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns the key's value, adding it if it is new. A key that is a struct must have no padding. */
void *pool_get(struct pool *pool, const void *key, size_t key_size)
    __attribute__((returns_nonnull));
void *pool_get_text(struct pool *pool, const char *key) __attribute__((returns_nonnull));
/* Returns NULL if the key is absent. */
void *pool_find(const struct pool *pool, const void *key, size_t key_size);

/* A value's key, aligned for any pointer or integer, and followed by a NUL. */
const void *pool_key(const void *value);
size_t pool_key_size(const void *value);

size_t pool_count(const struct pool *pool);
void *pool_first(const struct pool *pool);
void *pool_next(const void *value);
void pool_free(struct pool *pool);

#endif
