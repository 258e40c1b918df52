/* The CodeView records of a PDB that name code. */
#pragma once

#include "etl/pdb/layout.h"
#include "etl/pdb/record.h"

struct code_symbol {
    struct extent extent; /* a public symbol has no size, so it runs to its contribution's end */
    uint32_t name;        /* an offset into code_symbols.names */
    uint32_t module;      /* for a procedure, the index of the module that holds its record */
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

/*
 * The code that one record describes: a procedure, a thunk, or "separated code", which is a rarely
 * run part of a procedure that profile-guided optimisation moved away.
 */
struct code_block {
    struct extent extent; /* empty if the linker discarded the code */
    struct raw_text name; /* separated code has its procedure's; empty if there is none */
    bool is_separated;
};

/* Starts zeroed but for the layout, and serves one module's records in their order. */
struct block_decoder {
    const struct layout *layout;
    /* The latest procedure, whose separated code follows it. */
    uint32_t procedure_offset;
    uint16_t procedure_section;
    struct raw_text procedure_name;
};

/* False for a record of any other kind. Damage shows as an overrun of the record's body. */
bool codeview_decode_block(struct block_decoder *decoder, struct record *record,
                           struct code_block *block);
