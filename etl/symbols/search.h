/* Finds the PDB that was built with an image: with its trace, or along a symbol path. */
#pragma once

#include "etl/symbols/lookups.h"

/* Any pointer may be NULL. */
struct search_options {
    const struct symbol_path *path;
    const struct source *archive; /* that the trace came in */
    struct progress progress;
    const char *trace_path;         /* for the folder of PDBs that WPR writes beside it */
    struct symbol_lookups *lookups; /* if other searches along the same path are to share them */
};

struct symbol_search;

/*
 * Borrows all that the options point to, and `diagnostics`, which gets an entry for each file or
 * place that cannot be used.
 */
struct symbol_search *symbol_search_new(const struct search_options *options,
                                        struct diagnostics *diagnostics);
void symbol_search_free(struct symbol_search *search);

/*
 * The first PDB with this identity, or NULL. The caller closes it, before or after the search is
 * freed. `recorded_name` is untrusted, and may be a Windows path: only its last part is used.
 */
struct pdb *symbol_search_find(struct symbol_search *search, const char *recorded_name,
                               const struct pdb_identity *identity);
/* Whether it can find the PDB that symbol_store_key() gave this text for. The text is untrusted. */
bool symbol_search_has(struct symbol_search *search, const char *store_key);

/* The file's path within a symbol store: "NAME/KEY/NAME". The caller frees it. */
char *symbol_store_key(const char *recorded_name, const struct pdb_identity *identity);
