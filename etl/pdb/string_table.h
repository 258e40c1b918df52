/* The stream "/names", which holds the names of source files and of modules. */
#pragma once

#include "etl/pdb/msf.h"

struct string_table {
    struct bytes stream; /* owned */
    struct bytes strings;
};

/*
 * A PDB without the stream has an empty table. Pass `table->stream` to msf_release() whether this
 * succeeds or not.
 */
bool string_table_read(const struct msf *msf, struct string_table *table, struct error *error);
/* Fails unless a string of a path's length is at that offset. */
bool string_table_get(const struct string_table *table, uint32_t offset, struct raw_text *text,
                      struct error *error);
