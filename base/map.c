#include "base/map.h"

#include "base/pattern.h"

#define uthash_fatal(message) memory_exhausted()
#include <uthash.h>

/* Each step along a bucket's chain is a cache miss, so tables grow at 5 items a bucket, not 10. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

/* One allocation holds this header, then the value, then the key. */
struct map_entry {
    UT_hash_handle hh;
};

/* Takes 8 bytes at a time. Keys are mostly 64-bit words, and uthash's hashes go byte by byte. */
uint32_t map_hash(const void *bytes, size_t size)
{
    const uint8_t *key = bytes;
    uint64_t hash = size;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, key += sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ word ^ hash >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *key++;
    return (uint32_t)((hash ^ word ^ hash >> 29) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

static void *value_of(struct map_entry *entry)
{
    return entry ? entry + 1 : NULL;
}

static const struct map_entry *entry_of(const void *value)
{
    return (const struct map_entry *)value - 1;
}

static struct map_entry *find(const struct map *map, const void *key, size_t key_size,
                              unsigned hash)
{
    struct map_entry *entry;
    HASH_FIND_BYHASHVALUE(hh, map->entries, key, key_size, hash, entry);
    return entry;
}

void *map_find(const struct map *map, const void *key, size_t key_size)
{
    return value_of(find(map, key, key_size, map_hash(key, key_size)));
}

void *map_find_text(const struct map *map, const char *key)
{
    return map_find(map, key, strlen(key));
}

void *map_get(struct map *map, const void *key, size_t key_size)
{
    unsigned hash = map_hash(key, key_size);
    struct map_entry *entry = find(map, key, key_size, hash);
    if (!entry) {
        size_t key_offset = sizeof *entry + (map->value_size + 7) / 8 * 8;
        entry = memory_alloc(1, key_offset + key_size + 1);
        void *copy = memcpy((char *)entry + key_offset, key, key_size);
        /* In a large table some bucket is long by chance, which is no reason to grow it further. */
        UT_hash_table *table = map->entries ? map->entries->hh.tbl : NULL;
        if (table)
            table->noexpand = table->num_buckets / 2 > table->num_items;
        HASH_ADD_KEYPTR_BYHASHVALUE(hh, map->entries, copy, key_size, hash, entry);
    }
    return entry + 1;
}

void *map_get_text(struct map *map, const char *key)
{
    return map_get(map, key, strlen(key));
}

void *map_get_name(struct map *map, const char *name)
{
    char *folded = pattern_fold(name);
    void *value = map_get_text(map, folded);
    free(folded);
    return value;
}

const void *map_key(const void *value)
{
    return entry_of(value)->hh.key;
}

size_t map_key_size(const void *value)
{
    return entry_of(value)->hh.keylen;
}

size_t map_count(const struct map *map)
{
    return HASH_COUNT(map->entries);
}

void *map_first(const struct map *map)
{
    return value_of(map->entries);
}

void *map_next(const void *value)
{
    return value_of(entry_of(value)->hh.next);
}

void map_free(struct map *map)
{
    struct map_entry *entry = map->entries;
    HASH_CLEAR(hh, map->entries);
    for (struct map_entry *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
}
