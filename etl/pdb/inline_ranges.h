/* Finds the inlined calls at each of a module's wanted addresses, in one pass over them. */
#pragma once

#include "etl/pdb/scopes.h"
#include "etl/pdb/sources.h"

struct inline_ranges {
    const struct scopes *scopes;
    UT_array ranges; /* by their start */
    size_t started;  /* how many start at or before the latest address */
    UT_array latest; /* for each depth, the range that started last, or NULL */
};

struct inline_call {
    uint32_t inlinee;
    struct source_line source; /* in the inlinee */
};

/*
 * `wanted` has an extent for each block, from its first wanted address to just after its last.
 * These must not overlap. Call inline_ranges_free() whether this succeeds or not.
 */
bool inline_ranges_decode(const struct scopes *scopes, const struct sources *sources,
                          const struct extent *wanted, struct inline_ranges *inlines,
                          struct error *error);
void inline_ranges_free(struct inline_ranges *inlines);

/* Fills an array of struct inline_call, outermost first. Addresses must not decrease. */
void inline_ranges_find(struct inline_ranges *inlines, uint32_t address, UT_array *calls);
