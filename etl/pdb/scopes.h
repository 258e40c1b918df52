/* A module's blocks of code, and the tree of the inline sites in each. */
#pragma once

#include "etl/pdb/codeview.h"

#define NO_SITE UINT32_MAX

struct scope_block {
    struct code_block code;
    uint32_t procedure; /* the index of the block that it was separated from, or else its own */
    /* The linker folds identical blocks into one. This is number `fold_index` of the module's. */
    uint32_t fold_index;
    uint32_t fold_count;
};

/* One inlined call. */
struct inline_site {
    struct bytes annotations;
    uint32_t inlinee; /* the id of the function that was called */
    uint32_t block;
    uint32_t parent; /* the site that it lies in, or NO_SITE */
    uint32_t depth;  /* 1 if it has no parent */
};

struct scopes {
    UT_array blocks; /* struct scope_block, in the records' order */
    UT_array sites;  /* struct inline_site, likewise */
    UT_array starts;
};

/* Borrows the module's symbol records. Call scopes_free() whether this succeeds or not. */
bool scopes_decode(const struct layout *layout, struct bytes symbols, struct scopes *scopes,
                   struct error *error);
void scopes_free(struct scopes *scopes);

/* The index of the first block with that start and that name. */
bool scopes_find_block(const struct scopes *scopes, uint32_t start, const char *name,
                       uint32_t *index);
