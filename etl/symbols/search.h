/* Finds the PDB that was built with an image, along a symbol path. */
#pragma once

#include "etl/pdb/pdb.h"
#include "etl/symbols/symbol_path.h"
#include "etl/trace.h"

struct search_options {
    const struct symbol_path *path; /* may be NULL */
    const struct source *archive;   /* the archive that the trace came in, or NULL */
    struct progress progress;
};

struct symbol_search;

/*
 * Borrows the path, the archive and `diagnostics`, which gets an entry for each file or place that
 * cannot be used.
 */
struct symbol_search *symbol_search_new(const struct search_options *options,
                                        struct diagnostics *diagnostics);
void symbol_search_free(struct symbol_search *search);

/*
 * The first PDB with this identity, or NULL. The caller closes it. `recorded_name` is untrusted,
 * and may be a Windows path: only its last part is used.
 */
struct pdb *symbol_search_find(struct symbol_search *search, const char *recorded_name,
                               const struct pdb_identity *identity);

/* The file's path within a symbol store: "NAME/KEY/NAME". The caller frees it. */
char *symbol_store_key(const char *recorded_name, const struct pdb_identity *identity);
