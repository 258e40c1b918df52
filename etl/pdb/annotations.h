/* An inline site's "binary annotations": a small program that gives its code and their lines. */
#pragma once

#include "etl/pdb/sources.h"

#define SITE_BLOCK UINT32_MAX

/* Code of one line. It includes the code of the calls that were inlined at that line. */
struct annotated_range {
    /* 0 for the procedure's main block, n for its nth separated one, or else SITE_BLOCK. */
    uint32_t block;
    uint64_t start; /* from the start of that block */
    uint64_t end;
    struct source_line source;
};

/* Appends to an array of struct annotated_range. `start` is the inlinee's. False for damage. */
bool annotations_decode(struct bytes annotations, struct source_line start, UT_array *ranges);
