#include "analysis/stacks/functions.h"

static void name_site(struct frame_table *frames, struct site *site, const char *name)
{
    site->frame = site->call_frame =
        &frame_table_function(frames, site->module, name, site->offset)->frame;
}

/* The addresses of one binary whose lines are wanted, and where each answer goes. */
struct line_lookup {
    struct frame_table *frames;
    struct frame_detail detail;
    UT_array rvas;    /* uint32_t */
    UT_array answers; /* const struct frame **, each of which has its procedure so far */
};

static void add_lookup(struct line_lookup *lookup, uint32_t rva, const struct frame **answer)
{
    array_append(&lookup->rvas, &rva, 1);
    array_append(&lookup->answers, &answer, 1);
}

static void add_lookups(struct line_lookup *lookup, struct site *site, const struct pdb *pdb,
                        const struct pdb_symbol *symbol)
{
    uint32_t rva = (uint32_t)site->offset;
    struct pdb_symbol before;
    if (site->uses & SITE_INTERRUPTED)
        add_lookup(lookup, rva, &site->frame);
    if (!(site->uses & SITE_RETURNED_TO))
        return;
    /* A return address can be on the next line already. The byte before it is in the call. */
    bool follows_call = pdb_find(pdb, rva - 1, &before) && before.name == symbol->name;
    add_lookup(lookup, follows_call ? rva - 1 : rva, &site->call_frame);
}

static void take_frames(void *context, size_t index, const struct pdb_frame *found, size_t count)
{
    const struct line_lookup *lookup = context;
    const struct frame **answer = *(const struct frame ***)array_at(&lookup->answers, index);
    const struct function *procedure = (*answer)->function;
    if (!lookup->detail.has_inlines)
        count = 1;
    struct frame *chain = frame_table_add_chain(lookup->frames, count);
    for (size_t i = 0; i < count; i++) {
        chain[i].function =
            i == 0 ? procedure
                   : frame_table_function(lookup->frames, procedure->module, found[i].function, 0);
        chain[i].caller = i == 0 ? NULL : &chain[i - 1];
        if (lookup->detail.has_lines && found[i].file) {
            chain[i].file = frame_table_file(lookup->frames, found[i].file, &found[i].checksum);
            chain[i].line = found[i].line;
        }
    }
    *answer = &chain[count - 1];
}

static void name_from_pdb(struct frame_table *frames, const struct binary *binary,
                          const struct pdb *pdb, struct frame_detail detail,
                          struct diagnostics *diagnostics)
{
    struct line_lookup lookup = {frames, detail, ARRAY_OF(uint32_t),
                                 ARRAY_OF(const struct frame **)};
    ARRAY_EACH_POINTER (struct site, site, &binary->sites) {
        struct pdb_symbol symbol;
        if (site->offset > UINT32_MAX || !pdb_find(pdb, (uint32_t)site->offset, &symbol))
            continue;
        char *name = pdb_readable_name(pdb, &symbol);
        name_site(frames, site, name);
        free(name);
        if (detail.has_lines || detail.has_inlines)
            add_lookups(&lookup, site, pdb, &symbol);
    }
    struct error error;
    size_t count = array_count(&lookup.rvas);
    if (count > 0 &&
        !pdb_find_frames(pdb, array_first(&lookup.rvas), count, take_frames, &lookup, &error))
        diagnostics_add(diagnostics, DIAGNOSTIC_PDB_LINES,
                        "some lines and inlined functions of %s are unknown: %s", binary->name,
                        error.message);
    array_free(&lookup.rvas);
    array_free(&lookup.answers);
}

void functions_name(struct frame_table *frames, struct site_table *sites,
                    struct symbol_search *search, struct frame_detail detail,
                    struct diagnostics *diagnostics)
{
    MAP_EACH (struct binary, binary, &sites->binaries) {
        struct pdb *pdb = search && binary->pdb ? symbol_search_find(search, binary->pdb->name,
                                                                     &binary->pdb->identity)
                                                : NULL;
        binary->has_symbols = pdb != NULL;
        if (pdb)
            name_from_pdb(frames, binary, pdb, detail, diagnostics);
        pdb_close(pdb);
    }
    MAP_EACH (struct site, site, &sites->sites) {
        if (!site->frame)
            name_site(frames, site, site->name);
    }
}
