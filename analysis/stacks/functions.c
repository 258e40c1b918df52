#include "analysis/stacks/functions.h"

static void name_site(struct frame_table *frames, struct site *site, const char *name)
{
    const struct function *function =
        frame_table_function(frames, site->module, name, site->offset);
    site->frame = site->call_frame = frame_table_frame(frames, (struct frame){function});
}

static void name_from_pdb(struct frame_table *frames, const struct binary *binary,
                          const struct pdb *pdb)
{
    ARRAY_EACH_POINTER (struct site, site, &binary->sites) {
        struct pdb_symbol symbol;
        if (site->offset > UINT32_MAX || !pdb_find(pdb, (uint32_t)site->offset, &symbol))
            continue;
        char *name = pdb_readable_name(pdb, &symbol);
        name_site(frames, site, name);
        free(name);
    }
}

void functions_name(struct frame_table *frames, struct site_table *sites,
                    struct symbol_search *search)
{
    MAP_EACH (struct binary, binary, &sites->binaries) {
        struct pdb *pdb = search && binary->pdb ? symbol_search_find(search, binary->pdb->name,
                                                                     &binary->pdb->identity)
                                                : NULL;
        binary->has_symbols = pdb != NULL;
        if (pdb)
            name_from_pdb(frames, binary, pdb);
        pdb_close(pdb);
    }
    MAP_EACH (struct site, site, &sites->sites) {
        if (!site->frame)
            name_site(frames, site, site->name);
    }
}
