/* Opens a file that may be the wanted PDB, either plain or compressed as a CAB file. */
#pragma once

#include "etl/container/spool.h"
#include "etl/symbols/query.h"

struct pdb_file {
    struct pdb *pdb;
    struct source *source; /* its plain bytes, which `pdb` owns */
    bool was_compressed;
    char *path; /* NULL if it is from an archive or a server */
};

/* Whether a file that starts so can be a PDB or a compressed one. `error` says what else it is. */
bool pdb_file_check_head(struct bytes head, struct error *error);

/*
 * Both fill in `file` if it is the wanted PDB, and otherwise add a note. The first takes over the
 * source, and calls it `where`. Its `limit` is that of the archive that the source came out of, or
 * NULL.
 */
bool pdb_file_from_source(const struct pdb_query *query, struct source *source, const char *where,
                          struct unpack_limit *limit, struct pdb_file *file);
bool pdb_file_from_path(const struct pdb_query *query, const char *path, struct pdb_file *file);
