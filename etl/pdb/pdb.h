/* A program database: the names of the functions in one build of one image. */
#pragma once

#include "etl/container/source.h"

/* What ties a PDB to its image. */
struct pdb_identity {
    uint8_t guid[16];
    uint32_t age;
};

/* The name of a symbol store's folder for an identity. Equal identities have equal keys. */
struct pdb_key {
    char text[32 + 8 + 1];
};

struct pdb_key pdb_key(const struct pdb_identity *identity);
/* Reads little of the file. Portable PDBs are ERROR_UNSUPPORTED, damaged ones ERROR_MALFORMED. */
bool pdb_read_identity(const struct source *source, struct pdb_identity *identity,
                       struct error *error);

struct pdb;

/* Takes over the source, even if it fails. */
struct pdb *pdb_open(struct source *source, struct error *error);
void pdb_close(struct pdb *pdb);

struct pdb_symbol {
    const char *name; /* the file's own bytes; lasts as long as the PDB */
    uint32_t start;   /* the RVA that the linker gave it */
    bool is_public;
};

/*
 * The procedure that covers an RVA, or else the public symbol that does. Of the names that share
 * one piece of code, it gives the first in byte order.
 */
bool pdb_find(const struct pdb *pdb, uint32_t rva, struct pdb_symbol *symbol);
/* The name without the compiler's decoration, as UTF-8. The caller frees it. */
char *pdb_readable_name(const struct pdb *pdb, const struct pdb_symbol *symbol);
