/* What code lay at each address of one process, and when. */
#pragma once

#include "base/map.h"
#include "etl/event.h"
#include "etl/pdb/pdb.h"

#define CODE_FACTS                                                          \
    (WANT_FACT(FACT_IMAGE) | WANT_FACT(FACT_PDB) | WANT_FACT(FACT_METHOD) | \
     WANT_FACT(FACT_MANAGED_MODULE) | WANT_FACT(FACT_SYMBOL))

#define UNKNOWN_MODULE "Unknown"

/* What all of a machine's maps share. */
struct code_store {
    /* If false, a map keeps only enough to name its process and its threads' start addresses. */
    bool keeps_history;
    struct map texts;     /* each name once; a module's has its usual spelling as its value */
    struct map spellings; /* each module's first spelling, by its name in lower case */
    struct map pdbs;      /* struct pdb_record, as keys */
};

#define CODE_STORE(keeps_history) \
    ((struct code_store){keeps_history, MAP_OF(const char *), MAP_OF(const char *), MAP_OF(char)})

void code_store_free(struct code_store *store);
/*
 * Windows spells one file's name in several letter cases. This gives the spelling that came first,
 * in `store` or else in `earlier`, which may be NULL. Equal names give the same pointer.
 */
const char *code_store_module(struct code_store *store, const struct code_store *earlier,
                              const char *path);
/* A copy that lasts as long as the store. Equal texts give the same pointer. */
const char *code_store_text(struct code_store *store, const char *text);

struct pdb_record {
    const char *name;
    struct pdb_identity identity;
    uint32_t no_padding; /* it is a key in a map */
};

/* Where regions overlap, the later kind says more. */
enum region_kind {
    REGION_IMAGE,
    REGION_METHOD, /* JIT-compiled */
    REGION_SYMBOL, /* one address that a text export names */
    REGION_KINDS
};

struct region {
    uint64_t base;
    uint64_t size;
    struct span loaded;
    const char *module;           /* NULL for a method */
    const char *name;             /* of an image's file as its record spells it, or of a function */
    const struct pdb_record *pdb; /* may be NULL */
    uint64_t module_id;           /* of a method */
    uint32_t order;               /* of its record */
    uint32_t first_at_base;       /* the index of the first region with the same base */
    uint64_t max_end;             /* the highest end of this and the regions sorted before it */
};

/* A map is a pointer that starts as NULL, which is the empty map. */
struct address_map;

/*
 * Takes one of CODE_FACTS; they must come in time order. If it is of an image that is new to the
 * map, this returns the file's name, and otherwise NULL.
 */
const char *address_map_apply(struct address_map **map, struct code_store *store,
                              const struct fact *fact);
/* Only before the map is finished: the image that was seen last at this address, or NULL. */
const struct region *address_map_last_image(const struct address_map *map, uint64_t address);
void address_map_finish(struct address_map *map);
void address_map_free(struct address_map **map);

/*
 * Only after the map is finished. For each kind, it sets `found` to the region that held the
 * address at that time. If `found` already has a region that was loaded later, that stays. It
 * narrows `*valid` to the time for which the answer holds.
 */
void address_map_find(const struct address_map *map, uint64_t address, int64_t time,
                      const struct region *found[REGION_KINDS], struct span *valid);
/* The name of a method's module, or NULL. */
const char *address_map_managed_module(const struct address_map *map, uint64_t module_id);
