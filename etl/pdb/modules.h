/*
 * A PDB's modules by their index, and the ids that they take from each other. With link-time code
 * generation, MSVC names a function inlined from another module by an entry in a list of imports.
 * That gives a module's name and an id local to it, which that module's exports turn into a real
 * id.
 */
#pragma once

#include "base/map.h"
#include "etl/pdb/dbi.h"
#include "etl/pdb/string_table.h"

struct modules {
    const struct msf *msf;
    const struct string_table *strings;
    UT_array list;
    struct map by_name;
};

/* Borrows the string table. Call modules_free() whether this succeeds or not. */
bool modules_read(const struct msf *msf, const struct string_table *strings,
                  struct modules *modules, struct error *error);
void modules_free(struct modules *modules);

struct module_data {
    struct bytes symbols;
    struct bytes subsections;
    UT_array imports;
};

/* Call module_data_free() whether this succeeds or not. */
bool modules_read_data(const struct modules *modules, uint32_t index, struct module_data *data,
                       struct error *error);
void module_data_free(struct module_data *data);

/* Turns an id that a module uses into an index of the IPI stream. Most are that already. */
bool modules_resolve_id(struct modules *modules, const struct module_data *user, uint32_t *id,
                        struct error *error);
