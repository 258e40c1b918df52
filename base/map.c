/*
 * Open addressing, with linear probing. A profile keeps an entry of about 100 bytes for each
 * distinct stack, of which the header here takes 16. uthash's would take 56.
 */
#include "base/map.h"

#include "base/macros.h"
#include "base/pattern.h"

/* One allocation holds the key, then this header, then the value. */
struct map_entry {
    struct map_entry *next; /* in the order of adding */
    uint32_t hash;
    uint32_t key_size;
};

static uint64_t mix(uint64_t hash, uint64_t word)
{
    return (hash ^ word ^ hash >> 29) * UINT64_C(0xBF58476D1CE4E5B9);
}

/* Takes 8 bytes at a time, since keys are mostly 64-bit words. */
uint32_t map_hash(const void *bytes, size_t size)
{
    const uint8_t *key = bytes;
    uint64_t hash = size;
    uint64_t word = 0;
    /* For long keys, such as stacks: the CPU can mix two pairs of words at the same time. */
    for (uint64_t words[4]; size >= sizeof words; size -= sizeof words, key += sizeof words) {
        memcpy(words, key, sizeof words);
        hash = mix(hash, mix(mix(0, words[0]), words[1]) + 3 * mix(mix(1, words[2]), words[3]));
    }
    for (; size >= sizeof word; size -= sizeof word, key += sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = mix(hash, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | *key++;
    return map_hash_word(hash ^ word ^ hash >> 29);
}

static void *value_of(struct map_entry *entry)
{
    return entry ? entry + 1 : NULL;
}

static const struct map_entry *entry_of(const void *value)
{
    return (const struct map_entry *)value - 1;
}

/* With its NUL and padding. */
static size_t key_room(size_t key_size)
{
    return key_size / 8 * 8 + 8;
}

static void free_entry(struct map_entry *entry)
{
    free((char *)entry - key_room(entry->key_size));
}

ALWAYS_INLINE struct map_entry *find(const struct map *map, const void *key, size_t key_size,
                                     uint32_t hash)
{
    if (map->count == 0)
        return NULL;
    for (uint32_t at = hash;; at++) {
        struct map_entry *entry = map->slots[at & (map->slot_count - 1)];
        if (!entry || (entry->hash == hash && entry->key_size == key_size &&
                       memcmp((char *)entry - key_room(key_size), key, key_size) == 0))
            return entry;
    }
}

static void put_in_slot(struct map *map, struct map_entry *entry)
{
    uint32_t at = entry->hash;
    while (map->slots[at & (map->slot_count - 1)])
        at++;
    map->slots[at & (map->slot_count - 1)] = entry;
}

static void rebuild_slots(struct map *map, uint32_t slot_count)
{
    free(map->slots);
    map->slots = memory_alloc(slot_count, sizeof(struct map_entry *));
    map->slot_count = slot_count;
    for (struct map_entry *entry = map->first; entry; entry = entry->next)
        put_in_slot(map, entry);
}

static struct map_entry *add(struct map *map, const void *key, size_t key_size, uint32_t hash)
{
    if (key_size > INT32_MAX || map->count >= INT32_MAX / 2)
        memory_exhausted();
    if (map->count >= map->slot_count / 2)
        rebuild_slots(map, MAX(2 * map->slot_count, 8));
    char *block = memory_alloc(1, key_room(key_size) + sizeof(struct map_entry) + map->value_size);
    struct map_entry *entry = (void *)((char *)memcpy(block, key, key_size) + key_room(key_size));
    *entry = (struct map_entry){NULL, hash, (uint32_t)key_size};
    *(map->last ? &map->last->next : &map->first) = entry;
    map->last = entry;
    map->count++;
    put_in_slot(map, entry);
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
    uint32_t hash = map_hash(key, key_size);
    struct map_entry *entry = find(map, key, key_size, hash);
    return (entry ? entry : add(map, key, key_size, hash)) + 1;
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
    return (const char *)entry_of(value) - key_room(map_key_size(value));
}

size_t map_key_size(const void *value)
{
    return entry_of(value)->key_size;
}

void *map_first(const struct map *map)
{
    return value_of(map->first);
}

void *map_next(const void *value)
{
    return value_of(entry_of(value)->next);
}

void map_remove_if(struct map *map, bool (*is_unwanted)(const void *value))
{
    map->last = NULL;
    for (struct map_entry **link = &map->first, *entry; (entry = *link);) {
        if (is_unwanted(value_of(entry))) {
            *link = entry->next;
            map->count--;
            free_entry(entry);
        } else {
            map->last = entry;
            link = &entry->next;
        }
    }
    rebuild_slots(map, map->slot_count);
}

void map_free(struct map *map)
{
    for (struct map_entry *entry = map->first, *next; entry; entry = next) {
        next = entry->next;
        free_entry(entry);
    }
    free(map->slots);
    *map = (struct map){map->value_size};
}
