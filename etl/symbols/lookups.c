#include "etl/symbols/lookups.h"

#include "base/map.h"
#include "etl/symbols/local_store.h"
#include "etl/symbols/server.h"

#include <pthread.h>

struct lookup {
    pthread_mutex_t lock; /* held while it is in progress; after that nothing here changes */
    bool is_done;
    struct diagnostics notes;
    UT_array given_up;       /* const struct symbol_server * */
    char *path;              /* of the file that was found */
    struct source *download; /* in place of that, if the cache could not take it */
};

struct symbol_lookups {
    struct download_limits limits;
    pthread_mutex_t lock; /* guards the maps, but not their values */
    struct map lookups;   /* struct lookup, by "NAME/KEY" */
    struct map servers;   /* struct symbol_server *, by URL */
};

struct symbol_lookups *symbol_lookups_new(struct download_limits limits)
{
    struct symbol_lookups *lookups =
        NEW(struct symbol_lookups, limits, .lookups = MAP_OF(struct lookup),
            .servers = MAP_OF(struct symbol_server *));
    pthread_mutex_init(&lookups->lock, NULL);
    return lookups;
}

void symbol_lookups_free(struct symbol_lookups *lookups)
{
    if (!lookups)
        return;
    MAP_EACH (struct lookup, lookup, &lookups->lookups) {
        pthread_mutex_destroy(&lookup->lock);
        diagnostics_free(&lookup->notes);
        array_free(&lookup->given_up);
        free(lookup->path);
        source_close(lookup->download);
    }
    MAP_EACH (struct symbol_server *, server, &lookups->servers)
        symbol_server_free(*server);
    map_free(&lookups->lookups);
    map_free(&lookups->servers);
    pthread_mutex_destroy(&lookups->lock);
    free(lookups);
}

static struct lookup *get_lookup(struct symbol_lookups *lookups, const struct pdb_query *query)
{
    char *key = pdb_query_folder(query, false);
    pthread_mutex_lock(&lookups->lock);
    struct lookup *lookup = map_find_text(&lookups->lookups, key);
    if (!lookup) {
        lookup = map_get_text(&lookups->lookups, key);
        lookup->notes = NO_DIAGNOSTICS;
        lookup->given_up = ARRAY_OF(const struct symbol_server *);
        pthread_mutex_init(&lookup->lock, NULL);
    }
    pthread_mutex_unlock(&lookups->lock);
    free(key);
    return lookup;
}

static struct symbol_server *get_server(struct symbol_lookups *lookups, const char *url)
{
    pthread_mutex_lock(&lookups->lock);
    struct symbol_server **server = map_get_text(&lookups->servers, url);
    if (!*server)
        *server = symbol_server_new(url, lookups->limits);
    pthread_mutex_unlock(&lookups->lock);
    return *server;
}

/* Any copy with the right identity will do, so all local places come before any server. */
static const struct symbol_place *find_place(struct symbol_lookups *lookups, struct lookup *lookup,
                                             const struct symbol_path *path,
                                             const struct pdb_query *query, struct pdb_file *file)
{
    ARRAY_EACH (const struct symbol_place, place, &path->places) {
        if (place->kind != PLACE_SERVER && local_store_find(query, place->location, file))
            return place;
    }
    ARRAY_EACH (const struct symbol_place, place, &path->places) {
        if (place->kind != PLACE_SERVER)
            continue;
        struct symbol_server *server = get_server(lookups, place->location);
        enum server_answer answer = symbol_server_find(server, query, file);
        if (answer == SERVER_FOUND)
            return place;
        if (answer == SERVER_GIVEN_UP)
            array_append(&lookup->given_up, &server, 1);
    }
    return NULL;
}

static struct pdb *look_up(struct symbol_lookups *lookups, struct lookup *lookup,
                           const struct symbol_path *path, struct pdb_query query)
{
    struct pdb_file file;
    query.diagnostics = &lookup->notes;
    const struct symbol_place *place = find_place(lookups, lookup, path, &query, &file);
    if (!place)
        return NULL;
    if (place->cache && (place->kind == PLACE_SERVER || file.was_compressed))
        lookup->path = local_store_add(&query, place->cache, file.source);
    if (!lookup->path)
        lookup->path = text_copy(file.path);
    if (!lookup->path)
        lookup->download = source_share(file.source);
    free(file.path);
    return file.pdb;
}

static struct pdb *open_again(const struct lookup *lookup, const struct pdb_query *query)
{
    struct pdb_file file = {0};
    if (lookup->path)
        pdb_file_from_path(query, lookup->path, &file);
    else if (lookup->download)
        pdb_file_from_source(query, source_share(lookup->download), query->name, NULL, &file);
    free(file.path);
    return file.pdb;
}

struct pdb *symbol_lookups_find(struct symbol_lookups *lookups, const struct symbol_path *path,
                                const struct pdb_query *query, UT_array *given_up)
{
    struct lookup *lookup = get_lookup(lookups, query);
    pthread_mutex_lock(&lookup->lock);
    bool is_first = !lookup->is_done;
    struct pdb *pdb = is_first ? look_up(lookups, lookup, path, *query) : NULL;
    lookup->is_done = true;
    pthread_mutex_unlock(&lookup->lock);

    diagnostics_add_all(query->diagnostics, &lookup->notes);
    array_append(given_up, array_first(&lookup->given_up), array_count(&lookup->given_up));
    return is_first ? pdb : open_again(lookup, query);
}
