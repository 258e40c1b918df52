/* PDBs on disk: in a symbol store of one or two tiers, loose in a folder, or named directly. */
#pragma once

#include "etl/symbols/pdb_file.h"

/* WPR puts the PDBs of precompiled .NET code in a store that is named as its trace, plus this. */
#define NGEN_FOLDER_SUFFIX ".NGENPDB"
/* A store has two tiers if this file is at its root. What it holds does not matter. */
#define TWO_TIER_MARKER "index2.txt"

bool local_store_find(const struct pdb_query *query, const char *location, struct pdb_file *file);

/* The store that WPR wrote beside the trace, or NULL. The caller frees it. */
char *ngen_folder_beside(const char *trace_path);
/* That folder came with the trace, so its file.ptr files are not trusted to name other places. */
bool ngen_folder_find(const struct pdb_query *query, const char *folder, struct pdb_file *file);

/* Copies a plain PDB into a store. Returns its path there, which the caller frees, or NULL. */
char *local_store_add(const struct pdb_query *query, const char *store,
                      const struct source *source);
