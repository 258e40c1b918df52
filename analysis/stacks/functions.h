/* Gives sites their functions' names, from PDB files where those can be found. */
#pragma once

#include "analysis/model/sites.h"
#include "etl/symbols/search.h"

/* Equal names are the same object. */
struct function {
    const char *name; /* "module!function" or "module!0xRVA" */
    const char *module;
    uint32_t number; /* from 1 */
    bool is_named;
};

/*
 * Sets `function` in every site so far, adding to `functions`, a map of them. `search` may be
 * NULL.
 */
void functions_name(struct map *functions, struct site_table *sites, struct symbol_search *search);
