/* The CodeView records of a PDB that name code. */
#pragma once

#include "etl/pdb/layout.h"

struct code_symbol {
    struct extent extent; /* a public symbol has no size, so it runs to its contribution's end */
    size_t name;          /* an offset into code_symbols.names */
};

struct code_symbols {
    UT_array procedures; /* struct code_symbol, in no order; with thunks and separated code */
    UT_array publics;
    UT_array names; /* terminated strings, in the file's own bytes */
};

/* Call codeview_free() whether this succeeds or not. */
bool codeview_read(const struct msf *msf, const struct dbi *dbi, const struct layout *layout,
                   struct code_symbols *symbols, struct error *error);
void codeview_free(struct code_symbols *symbols);
