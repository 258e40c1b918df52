/* The PDB that is being looked for, under the names that a symbol store gives it. */
#pragma once

#include "etl/pdb/pdb.h"
#include "etl/trace.h"

enum {
    MAX_PDB_NAME_SIZE = 255
};

struct pdb_query {
    char name[MAX_PDB_NAME_SIZE + 1];            /* "app.pdb" */
    char compressed_name[MAX_PDB_NAME_SIZE + 1]; /* "app.pd_" */
    char tier[2 * 4 + 1]; /* "ap", its folder in a two-tier store; empty if it can have none */
    struct pdb_key key;
    struct progress progress;
    struct diagnostics *diagnostics; /* gets a note for each file that cannot be used */
};

/* Sets the three names. It fails, with a note, unless `name` is a plain file name. */
bool pdb_query_set_name(struct pdb_query *query, const char *name);
/* Whether the last part of the path is its name or its compressed name, in any letter case. */
bool pdb_query_names(const struct pdb_query *query, const char *path);
/* Its folder within a store: "NAME/KEY" or "TIER/NAME/KEY". The caller frees it. */
char *pdb_query_folder(const struct pdb_query *query, bool is_two_tier);

/* Notes why the file at `where` is not used, and returns false. */
bool pdb_query_refuse(const struct pdb_query *query, const char *where, const struct error *error);
