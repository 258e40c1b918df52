/*
 * Packs stacks, as lists of numbers, into about half a byte a frame. Most code has only a few
 * callers and callees, so a number is stored as its place among those seen after the one before it.
 * Equal lists give equal bytes.
 */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    PACKED_FOLLOWERS = 8
};

/* The first few numbers that were seen after one number. */
struct followers {
    uint32_t numbers[PACKED_FOLLOWERS];
    uint32_t count;
};

struct packer {
    UT_array followers; /* by the number before; 0 is the start */
};

#define NEW_PACKER ((struct packer){ARRAY_OF(struct followers)})

/* Appends to an array of uint8_t. No number is 0, and they should be dense, as indexes are. */
void packer_pack(struct packer *packer, const uint32_t *numbers, size_t count, UT_array *bytes);
void packer_free(struct packer *packer);

/* A place in a packed list. It starts zeroed. */
struct unpacking {
    uint32_t nibble;
    uint32_t number; /* the one that was read last */
};

/* Returns the next number, or 0 at the end of the list, after which it must not be called. */
static inline uint32_t packer_next(const struct packer *packer, const uint8_t *bytes,
                                   struct unpacking *at)
{
    uint64_t code = 0;
    for (unsigned shift = 0, nibble = 8; nibble & 8; shift += 3, at->nibble++) {
        nibble = bytes[at->nibble / 2] >> at->nibble % 2 * 4;
        code |= (uint64_t)(nibble & 7) << shift;
    }
    const struct followers *all = array_first(&packer->followers);
    at->number = code < PACKED_FOLLOWERS ? all[at->number].numbers[code]
                                         : (uint32_t)(code - PACKED_FOLLOWERS);
    return at->number;
}

/* From the end of one list, the start of the one that was packed after it. */
static inline struct unpacking unpacking_of_next_list(struct unpacking end)
{
    return (struct unpacking){end.nibble + end.nibble % 2};
}
