#include "analysis/stacks/functions.h"

#include <inttypes.h>

static void name_site(struct map *functions, struct site *site, const char *name)
{
    char *whole = name ? text_format("%s!%s", site->module, name)
                       : text_format("%s!0x%" PRIx64, site->module, site->offset);
    struct function *function = map_get_text(functions, whole);
    if (!function->name)
        *function = (struct function){map_key(function), site->module,
                                      (uint32_t)map_count(functions), name != NULL};
    site->function = function;
    free(whole);
}

static void name_from_pdb(struct map *functions, const struct binary *binary, const struct pdb *pdb)
{
    ARRAY_EACH_POINTER (struct site, site, &binary->sites) {
        struct pdb_symbol symbol;
        if (site->offset > UINT32_MAX || !pdb_find(pdb, (uint32_t)site->offset, &symbol))
            continue;
        char *name = pdb_readable_name(pdb, &symbol);
        name_site(functions, site, name);
        free(name);
    }
}

void functions_name(struct map *functions, struct site_table *sites, struct symbol_search *search)
{
    MAP_EACH (struct binary, binary, &sites->binaries) {
        struct pdb *pdb = search && binary->pdb ? symbol_search_find(search, binary->pdb->name,
                                                                     &binary->pdb->identity)
                                                : NULL;
        binary->has_symbols = pdb != NULL;
        if (pdb)
            name_from_pdb(functions, binary, pdb);
        pdb_close(pdb);
    }
    MAP_EACH (struct site, site, &sites->sites) {
        if (!site->function)
            name_site(functions, site, site->name);
    }
}
