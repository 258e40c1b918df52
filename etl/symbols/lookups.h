/*
 * The lookups along one symbol path, which all the inputs of a command share, on any thread. Each
 * PDB is looked up once, and whoever wants it later gets the same file and the same notes. So
 * neither depends on which input came first, and filled the cache.
 */
#pragma once

#include "etl/symbols/download.h"
#include "etl/symbols/query.h"
#include "etl/symbols/symbol_path.h"

struct symbol_lookups;

struct symbol_lookups *symbol_lookups_new(struct download_limits limits);
/* The PDBs that it gave out can stay open. NULL is allowed. */
void symbol_lookups_free(struct symbol_lookups *lookups);

/*
 * The PDB, which the caller closes, or NULL. Every call must give an equal path. Appends to
 * `given_up` each const struct symbol_server * that could not be asked.
 */
struct pdb *symbol_lookups_find(struct symbol_lookups *lookups, const struct symbol_path *path,
                                const struct pdb_query *query, UT_array *given_up);
