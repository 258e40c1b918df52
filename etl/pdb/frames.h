/* The work of pdb_find_frames(): joins line tables, inline sites and names, a module at a time. */
#pragma once

#include "etl/pdb/codeview.h"
#include "etl/pdb/pdb.h"

struct frame_query {
    const struct code_symbol *procedure; /* the one that pdb_find() gives */
    size_t index;                        /* for the visitor */
    uint32_t address;                    /* linked */
};

/* Reorders the array of struct frame_query. */
bool frames_find(const struct msf *msf, const struct layout *layout,
                 const struct code_symbols *symbols, UT_array *queries, pdb_frames_visitor *visit,
                 void *context, struct error *error);
