/*
 * A hash map from byte strings to values of one size, which start zeroed. The map owns copies of
 * its keys, and its values. Pointers to either stay valid until they are removed or it is freed.
 */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct map {
    size_t value_size;
    uint32_t count;
    uint32_t slot_count; /* 0, or a power of two */
    struct map_entry **slots;
    struct map_entry *first;
    struct map_entry *last;
};

#define MAP_OF(type) ((struct map){sizeof(type)})

/* Visits the values in the order in which they were added. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration. */
#define MAP_EACH(type, value, map) \
    for (type *value = map_first(map); value; value = map_next(value))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns the key's value, adding it if it is new. A key that is a struct must have no padding. */
void *map_get(struct map *map, const void *key, size_t key_size) __attribute__((returns_nonnull));
void *map_get_text(struct map *map, const char *key) __attribute__((returns_nonnull));
/* The same for a name that Windows takes in any letter case. */
void *map_get_name(struct map *map, const char *name) __attribute__((returns_nonnull));
/* Returns NULL if the key is absent. */
void *map_find(const struct map *map, const void *key, size_t key_size);
void *map_find_text(const struct map *map, const char *key);

/* A value's key, aligned for any pointer or integer, and followed by a NUL. */
const void *map_key(const void *value);
size_t map_key_size(const void *value);

static inline size_t map_count(const struct map *map)
{
    return map->count;
}

void *map_first(const struct map *map);
void *map_next(const void *value);
void map_remove_if(struct map *map, bool (*is_unwanted)(const void *value));
void map_free(struct map *map);

/* The hash that a map uses. It can differ between platforms, so it is never saved. */
uint32_t map_hash(const void *bytes, size_t size);

/* Its last step, which is enough for one word if only the result's high bits are used. */
static inline uint32_t map_hash_word(uint64_t word)
{
    return (uint32_t)(word * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}
