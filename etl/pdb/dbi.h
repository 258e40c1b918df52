/* The debug information (DBI) stream, which says where everything else in a PDB is. */
#pragma once

#include "etl/pdb/msf.h"

struct dbi {
    struct bytes stream; /* owned; the three below are parts of it */
    struct bytes modules;
    struct bytes contributions;
    struct bytes section_map;
    bool is_x86;
    /* Stream numbers, or MSF_NO_STREAM. */
    uint16_t publics;
    uint16_t records;
    uint16_t section_headers;
    uint16_t linked_section_headers; /* before a tool rearranged the image */
    uint16_t omap_to_linked;
};

/* Pass `dbi->stream` to msf_release() whether this succeeds or not. */
bool dbi_read(const struct msf *msf, struct dbi *dbi, struct error *error);
/* Reads only the stream's header. `*age` is 0 if that holds no age. */
bool dbi_read_age(const struct msf *msf, uint32_t *age, struct error *error);

/* An object file. */
struct dbi_module {
    uint16_t stream;
    /* The sizes of its stream's parts, in their order. */
    uint32_t symbol_bytes;
    uint32_t old_line_bytes; /* in the C11 format of Visual C++ 6, which is not read */
    uint32_t line_bytes;     /* in the C13 format */
    struct raw_text name;
};

/* Takes the next entry of dbi.modules. */
struct dbi_module dbi_take_module(struct cursor *in);
