/* PDBs in the archive that a trace came in, in any of its folders. */
#pragma once

#include "base/map.h"
#include "etl/symbols/pdb_file.h"

struct archive_store {
    const struct source *archive;
    bool is_listed;   /* by the first search, so that later ones can skip the archive */
    struct map names; /* bool: whether it has a file of that name */
};

/* Borrows the archive, which may be NULL. */
struct archive_store archive_store_create(const struct source *archive);
void archive_store_free(struct archive_store *store);

bool archive_store_find(struct archive_store *store, const struct pdb_query *query,
                        struct pdb_file *file);
