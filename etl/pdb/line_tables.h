/* A module's line tables. Inlined code has the line of its outermost call in them. */
#pragma once

#include "etl/pdb/scopes.h"
#include "etl/pdb/sources.h"

struct line_tables {
    UT_array tables;
    const struct line_table *decoded; /* the one whose entries these are */
    UT_array entries;
};

/* Borrows the module's subsections. Call line_tables_free() whether this succeeds or not. */
bool line_tables_list(const struct layout *layout, struct bytes subsections,
                      struct line_tables *lines, struct error *error);
void line_tables_free(struct line_tables *lines);

/* The line of an address in a block. If addresses do not decrease, no table is decoded twice. */
bool line_tables_find(struct line_tables *lines, const struct scope_block *block, uint32_t address,
                      struct source_line *source, struct error *error);
