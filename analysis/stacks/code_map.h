/* What code lay at each address of each process, and when. */
#ifndef ANALYSIS_STACKS_CODE_MAP_H
#define ANALYSIS_STACKS_CODE_MAP_H

#include "analysis/roster.h"
#include "base/pool.h"
#include "etl/pdb/pdb.h"
#include "etl/trace.h"

#define CODE_FACTS                                                          \
    (WANT_FACT(FACT_IMAGE) | WANT_FACT(FACT_PDB) | WANT_FACT(FACT_METHOD) | \
     WANT_FACT(FACT_MANAGED_MODULE) | WANT_FACT(FACT_SYMBOL))

/* One build of one image. */
struct binary {
    const char *name;     /* without its folder */
    const char *pdb_name; /* NULL if the trace does not identify one */
    struct pdb_identity identity;
    UT_array sites;  /* struct site * */
    bool has_frames; /* otherwise its PDB is not worth looking for */
    bool has_symbols;
};

/* A place in some code. Equal places are the same object. */
struct site {
    const char *module;
    const char *name;          /* of its function; NULL while only the offset is known */
    struct binary *binary;     /* may be NULL */
    uint64_t offset;           /* in the binary, or else the address */
    struct function *function; /* set by functions_name() */
};

#define UNKNOWN_MODULE "Unknown"

struct code_map;

struct code_map *code_map_create(void);
void code_map_free(struct code_map *map);

/* In time order, after the roster has had the fact. */
void code_map_apply(struct code_map *map, struct roster *roster, const struct fact *fact);

/*
 * Only after the last fact. Narrows `*valid`, if given, to when the answer holds. `name` is an
 * export's "module!function" for the address, or empty.
 */
struct site *code_map_locate(struct code_map *map, const struct process *process, uint64_t address,
                             struct code_name name, int64_t time, struct span *valid);

/* Their values are struct binary and struct site. */
const struct pool *code_map_binaries(const struct code_map *map);
const struct pool *code_map_sites(const struct code_map *map);

#endif
