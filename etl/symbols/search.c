#include "etl/symbols/search.h"

#include "base/platform.h"
#include "etl/symbols/archive_store.h"
#include "etl/symbols/local_store.h"
#include "etl/symbols/server.h"

#include <assert.h>
#include <errno.h>

struct symbol_search {
    struct search_options options;
    struct diagnostics *diagnostics;
    struct archive_store archive;
    struct map noted_servers;           /* bool, by the server's address in memory */
    char *ngen_folder;                  /* may be NULL */
    struct symbol_lookups *own_lookups; /* NULL if it was given some */
};

static void note_missing_places(const struct symbol_path *path, struct diagnostics *diagnostics)
{
    ARRAY_EACH (const struct symbol_place, place, &path->places) {
        struct file_status status;
        if (place->kind == PLACE_FILES && !platform_path_status(place->location, &status))
            diagnostics_add(diagnostics, DIAGNOSTIC_SYMBOL_PATH,
                            "cannot look for symbols in %s: %s", place->location, strerror(errno));
    }
}

struct symbol_search *symbol_search_new(const struct search_options *options,
                                        struct diagnostics *diagnostics)
{
    struct symbol_search *search = NEW(struct symbol_search, *options, diagnostics,
                                       archive_store_create(options->archive), MAP_OF(bool));
    if (options->trace_path)
        search->ngen_folder = ngen_folder_beside(options->trace_path);
    if (!options->lookups)
        search->options.lookups = search->own_lookups = symbol_lookups_new(USUAL_DOWNLOAD_LIMITS);
    if (options->path)
        note_missing_places(options->path, diagnostics);
    return search;
}

void symbol_search_free(struct symbol_search *search)
{
    if (!search)
        return;
    archive_store_free(&search->archive);
    map_free(&search->noted_servers);
    free(search->ngen_folder);
    symbol_lookups_free(search->own_lookups);
    free(search);
}

/* A server that was given up gets one note, however many PDBs were wanted from it. */
static struct pdb *find_along_path(struct symbol_search *search, const struct pdb_query *query)
{
    UT_array given_up = ARRAY_OF(const struct symbol_server *);
    struct pdb *pdb =
        symbol_lookups_find(search->options.lookups, search->options.path, query, &given_up);
    ARRAY_EACH_POINTER (const struct symbol_server, server, &given_up) {
        bool *is_noted = map_get(&search->noted_servers, &server, sizeof(void *));
        if (!*is_noted)
            symbol_server_note_given_up(server, search->diagnostics);
        *is_noted = true;
    }
    array_free(&given_up);
    return pdb;
}

static struct pdb *find(struct symbol_search *search, const char *name, struct pdb_key key)
{
    struct pdb_query query = {
        .key = key, .progress = search->options.progress, .diagnostics = search->diagnostics};
    struct pdb_file file;
    if (!pdb_query_set_name(&query, name))
        return NULL;
    if (archive_store_find(&search->archive, &query, &file) ||
        (search->ngen_folder && ngen_folder_find(&query, search->ngen_folder, &file))) {
        free(file.path);
        return file.pdb;
    }
    return search->options.path ? find_along_path(search, &query) : NULL;
}

struct pdb *symbol_search_find(struct symbol_search *search, const char *recorded_name,
                               const struct pdb_identity *identity)
{
    return find(search, text_base_name(recorded_name), pdb_key(identity));
}

bool symbol_search_has(struct symbol_search *search, const char *store_key)
{
    struct pdb_key key;
    static_assert(sizeof key.text == 40 + 1, "the width in the format");
    struct pdb *pdb = sscanf(store_key, "%*[^/]/%40[0-9A-F]", key.text) == 1
                          ? find(search, text_base_name(store_key), key)
                          : NULL;
    bool is_found = pdb != NULL;
    pdb_close(pdb);
    return is_found;
}

char *symbol_store_key(const char *recorded_name, const struct pdb_identity *identity)
{
    const char *name = text_base_name(recorded_name);
    return text_format("%s/%s/%s", name, pdb_key(identity).text, name);
}
