/* A program database: the functions and source lines of one build of one image. */
#pragma once

#include "etl/container/source.h"

/* What ties a PDB to its image. */
struct pdb_identity {
    uint8_t guid[GUID_SIZE];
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

enum checksum_kind {
    CHECKSUM_NONE,
    CHECKSUM_MD5,
    CHECKSUM_SHA1,
    CHECKSUM_SHA256,
};

/* Of a source file's bytes, as the compiler read them. */
struct source_checksum {
    enum checksum_kind kind;
    uint8_t digest[32]; /* padded with zeros */
};

/* A procedure or a function inlined in it, and the line that it is at. */
struct pdb_frame {
    /*
     * UTF-8, as namespace::Class::name. NULL for the outermost frame, which pdb_find() names.
     * Compilers record an inlined function without its own template arguments.
     */
    const char *function;
    const char *file; /* UTF-8, as the compiler recorded it; NULL if unknown */
    struct source_checksum checksum;
    uint32_t line; /* 0 if unknown, or if the compiler says that the code is of no line */
};

enum {
    /* The most frames at one address, with the outermost. */
    PDB_MAX_INLINE_DEPTH = 1024
};

/*
 * `index` is the RVA's place in the caller's array. Frames come outermost first: the first has the
 * procedure's own line, which for inlined code is that of the outermost call, and each later one
 * is inlined in the one before. They last only for the call.
 */
typedef void pdb_frames_visitor(void *context, size_t index, const struct pdb_frame *frames,
                                size_t count);

/*
 * Visits, once each and in any order, the RVAs for which a file or an inlined function is known.
 * They may be unsorted, and repeat. Each call reads the modules that hold them, so ask for all at
 * once. It fails on damage, and with ERROR_UNSUPPORTED if an RVA has more than PDB_MAX_INLINE_DEPTH
 * frames. Some RVAs may have been visited by then, and pdb_find() still works.
 */
bool pdb_find_frames(const struct pdb *pdb, const uint32_t *rvas, size_t count,
                     pdb_frames_visitor *visit, void *context, struct error *error);
