#include "base/pool.h"

#include "base/hash.h"

/* One allocation holds this header, then the value, then the key. */
struct pool_entry {
    UT_hash_handle hh;
};

/* Hashes 8 bytes at a time. Keys are mostly 64-bit words, and uthash's hashes go byte by byte. */
static unsigned hash_of(const uint8_t *key, size_t size)
{
    uint64_t hash = size;
    uint64_t word = 0;
    for (; size >= sizeof word; size -= sizeof word, key += sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ word ^ hash >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *key++;
    return hash_integer(hash ^ word ^ hash >> 29);
}

static void *value_of(struct pool_entry *entry)
{
    return entry ? entry + 1 : NULL;
}

static const struct pool_entry *entry_of(const void *value)
{
    return (const struct pool_entry *)value - 1;
}

static struct pool_entry *find(const struct pool *pool, const void *key, size_t key_size,
                               unsigned hash)
{
    struct pool_entry *entry;
    HASH_FIND_BYHASHVALUE(hh, pool->entries, key, key_size, hash, entry);
    return entry;
}

void *pool_find(const struct pool *pool, const void *key, size_t key_size)
{
    return value_of(find(pool, key, key_size, hash_of(key, key_size)));
}

void *pool_get(struct pool *pool, const void *key, size_t key_size)
{
    unsigned hash = hash_of(key, key_size);
    struct pool_entry *entry = find(pool, key, key_size, hash);
    if (!entry) {
        size_t key_offset = sizeof *entry + (pool->value_size + 7) / 8 * 8;
        entry = memory_alloc(1, key_offset + key_size + 1);
        void *copy = memcpy((char *)entry + key_offset, key, key_size);
        HASH_ADD_KEYPTR_BYHASHVALUE(hh, pool->entries, copy, key_size, hash, entry);
    }
    return entry + 1;
}

void *pool_get_text(struct pool *pool, const char *key)
{
    return pool_get(pool, key, strlen(key));
}

const void *pool_key(const void *value)
{
    return entry_of(value)->hh.key;
}

size_t pool_key_size(const void *value)
{
    return entry_of(value)->hh.keylen;
}

size_t pool_count(const struct pool *pool)
{
    return HASH_COUNT(pool->entries);
}

void *pool_first(const struct pool *pool)
{
    return value_of(pool->entries);
}

void *pool_next(const void *value)
{
    return value_of(entry_of(value)->hh.next);
}

void pool_free(struct pool *pool)
{
    HASH_FREE_ALL(struct pool_entry, pool->entries, free);
}
