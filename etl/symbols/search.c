#include "etl/symbols/search.h"

#include "base/map.h"
#include "base/paths.h"
#include "base/pattern.h"
#include "base/platform.h"
#include "etl/container/archive.h"
#include "etl/symbols/download.h"

#include <errno.h>

enum {
    MAX_NAME_SIZE = 255,
    COPY_SIZE = 1 << 16,
};

struct symbol_search {
    struct search_options options;
    struct diagnostics *diagnostics;
    size_t place_count;
    bool *is_unreachable; /* for each place */
    bool is_archive_listed;
    struct map archive_names; /* whether the archive has a file of that name */
};

struct wanted {
    const char *name;
    struct pdb_key key;
};

static const struct symbol_place *place_at(const struct symbol_search *search, size_t index)
{
    return array_at(&search->options.path->places, index);
}

struct symbol_search *symbol_search_new(const struct search_options *options,
                                        struct diagnostics *diagnostics)
{
    struct symbol_search *search =
        NEW(struct symbol_search, *options, diagnostics, .archive_names = MAP_OF(bool));
    search->place_count = options->path ? array_count(&options->path->places) : 0;
    search->is_unreachable = memory_alloc(search->place_count + 1, sizeof *search->is_unreachable);
    for (size_t i = 0; i < search->place_count; i++) {
        const struct symbol_place *place = place_at(search, i);
        struct file_status status;
        if (place->kind == PLACE_FILES && !platform_path_status(place->location, &status))
            diagnostics_add(diagnostics, DIAGNOSTIC_SYMBOL_PATH,
                            "cannot look for symbols in %s: %s", place->location, strerror(errno));
    }
    return search;
}

void symbol_search_free(struct symbol_search *search)
{
    if (!search)
        return;
    map_free(&search->archive_names);
    free(search->is_unreachable);
    free(search);
}

char *symbol_store_key(const char *recorded_name, const struct pdb_identity *identity)
{
    const char *name = text_base_name(recorded_name);
    return text_format("%s/%s/%s", name, pdb_key(identity).text, name);
}

/* Whether the name is a plain file name on every system, and so cannot lead out of a folder. */
static bool is_plain_name(const char *name)
{
    for (const char *at = name; *at != '\0'; at++)
        if ((unsigned char)*at < ' ' || *at == ':')
            return false;
    return name[strspn(name, ". ")] != '\0' && strlen(name) <= MAX_NAME_SIZE;
}

static void note_unusable(struct symbol_search *search, const char *where,
                          const struct error *error)
{
    diagnostics_add(search->diagnostics, DIAGNOSTIC_PDB_UNUSABLE, "%s is not used: %s", where,
                    error->message);
}

static bool is_wanted(struct symbol_search *search, const struct wanted *wanted,
                      const struct source *source, const char *where)
{
    struct error error;
    struct pdb_identity identity;
    if (!pdb_read_identity(source, &identity, &error)) {
        note_unusable(search, where, &error);
        return false;
    }
    struct pdb_key key = pdb_key(&identity);
    if (strcmp(key.text, wanted->key.text) == 0)
        return true;
    diagnostics_add(search->diagnostics, DIAGNOSTIC_PDB_MISMATCH,
                    "%s is not used: it is from another build (its GUID and age are %s, and "
                    "the trace needs %s)",
                    where, key.text, wanted->key.text);
    return false;
}

/* Takes over the source. It stays open for as long as the PDB does. */
static struct pdb *try_source(struct symbol_search *search, const struct wanted *wanted,
                              struct source *source, const char *where)
{
    if (!is_wanted(search, wanted, source, where)) {
        source_close(source);
        return NULL;
    }
    struct error error;
    struct pdb *pdb = pdb_open(source, &error);
    if (!pdb)
        note_unusable(search, where, &error);
    return pdb;
}

static bool is_file(const char *path, struct file_status *status)
{
    return platform_path_status(path, status) && status->kind == FILE_REGULAR;
}

static struct pdb *try_file(struct symbol_search *search, const struct wanted *wanted,
                            const char *path)
{
    struct file_status status;
    if (!is_file(path, &status))
        return NULL;
    int file = platform_open(path);
    if (file < 0) {
        struct error error;
        error_from_errno(&error, "cannot open it");
        note_unusable(search, path, &error);
        return NULL;
    }
    return try_source(search, wanted, source_from_file(file, status.size), path);
}

/* Windows ignores letter case, so a folder that came from there can be spelled in any. */
static struct pdb *try_in_any_case(struct symbol_search *search, const struct wanted *wanted,
                                   const char *folder, const char *relative)
{
    char *path = path_in_any_case(folder, relative);
    struct pdb *pdb = path ? try_file(search, wanted, path) : NULL;
    free(path);
    return pdb;
}

static struct pdb *try_files(struct symbol_search *search, const struct wanted *wanted,
                             const char *location)
{
    const char *name = wanted->name;
    struct file_status status;
    if (is_file(location, &status))
        return pattern_equals(text_base_name(location), name) ? try_file(search, wanted, location)
                                                              : NULL;
    /* A two-tier symbol store adds a folder level, named by the file's first two characters. */
    char *in_store = text_format("%s/%s/%s", name, wanted->key.text, name);
    char *in_large_store = text_format("%.2s/%s", name, in_store);
    struct pdb *pdb = try_in_any_case(search, wanted, location, in_store);
    if (!pdb && strncmp(name, "..", 2) != 0)
        pdb = try_in_any_case(search, wanted, location, in_large_store);
    if (!pdb)
        pdb = try_in_any_case(search, wanted, location, name);
    free(in_store);
    free(in_large_store);
    return pdb;
}

static bool copy_to_file(const struct source *source, const char *path, struct error *error)
{
    struct atomic_file *copy = atomic_file_open(path);
    if (!copy)
        return error_from_errno(error, "cannot write it");
    uint8_t *buffer = memory_alloc(COPY_SIZE, 1);
    bool is_read = true;
    for (uint64_t offset = 0; is_read && offset < source_size(source); offset += COPY_SIZE) {
        struct bytes read;
        is_read = source_read(source, offset, buffer, COPY_SIZE, &read, error);
        fwrite(read.data, 1, read.size, atomic_file_stream(copy));
    }
    free(buffer);
    if (is_read)
        return atomic_file_commit(copy) || error_from_errno(error, "cannot write it");
    atomic_file_discard(copy);
    return false;
}

static void keep_in_cache(struct symbol_search *search, const struct wanted *wanted,
                          const struct source *source, const char *cache)
{
    char *folder = text_format("%s/%s/%s", cache, wanted->name, wanted->key.text);
    char *path = text_format("%s/%s", folder, wanted->name);
    struct error error;
    if (!(platform_make_folders(folder) ? copy_to_file(source, path, &error)
                                        : error_from_errno(&error, "cannot make its folder")))
        diagnostics_add(search->diagnostics, DIAGNOSTIC_SYMBOL_CACHE,
                        "%s is not cached, and will be fetched again: %s", path, error.message);
    free(folder);
    free(path);
}

/*
 * Returns only the host, for messages, because a URL can hold a password or a token. The caller
 * frees it.
 */
static char *server_host(const char *url)
{
    const char *host = url + strcspn(url, "/");
    host += strspn(host, "/");
    const char *end = host + strcspn(host, "/?#");
    for (const char *at = host; at < end; at++)
        if (*at == '@')
            host = at + 1;
    return text_format("%.*s", (int)(end - host), host);
}

static struct pdb *try_server(struct symbol_search *search, const struct wanted *wanted,
                              size_t place_index)
{
    const struct symbol_place *server = place_at(search, place_index);
    struct download download = {server->location, wanted->name, wanted->key.text,
                                search->options.progress};
    char *host = server_host(server->location);
    char *where = text_format("%s from %s", wanted->name, host);
    struct source *source = NULL;
    struct pdb *pdb = NULL;
    struct error error;
    switch (download_pdb(&download, &source, &error)) {
    case DOWNLOAD_DONE:
        pdb = try_source(search, wanted, source, where);
        if (pdb)
            keep_in_cache(search, wanted, source, server->cache);
        break;
    case DOWNLOAD_ABSENT:
        break;
    case DOWNLOAD_FAILED:
        diagnostics_add(search->diagnostics, DIAGNOSTIC_SYMBOL_SERVER, "cannot fetch %s: %s", where,
                        error.message);
        break;
    case DOWNLOAD_UNREACHABLE:
        diagnostics_add(search->diagnostics, DIAGNOSTIC_SYMBOL_SERVER,
                        "cannot fetch %s, so nothing more is asked of it: %s", where,
                        error.message);
        search->is_unreachable[place_index] = true;
        break;
    }
    free(where);
    free(host);
    return pdb;
}

/*
 * Looks in the archive that the trace came in. The first call records the names in it, so that
 * later calls can skip an archive that lacks the PDB.
 */
static struct pdb *try_archive(struct symbol_search *search, const struct wanted *wanted)
{
    const struct source *archive = search->options.archive;
    bool may_hold_it =
        !search->is_archive_listed || *(bool *)map_get_name(&search->archive_names, wanted->name);
    /* Each search gets a fresh limit, so that a later one can read as far as the first did. */
    struct unpack_limit limit =
        unpack_limit_for(archive ? source_size(archive) : 0, search->options.progress);
    struct archive_iter *iter = archive && may_hold_it ? archive_iter_start(archive, &limit) : NULL;
    struct pdb *pdb = NULL;
    for (const char *member;
         iter && !(pdb && search->is_archive_listed) && (member = archive_iter_next(iter));) {
        *(bool *)map_get_name(&search->archive_names, text_base_name(member)) = true;
        if (!pdb && pattern_equals(text_base_name(member), wanted->name)) {
            /* These diagnostics are dropped, because the PDB reader also reports truncation. */
            struct diagnostics cut = NO_DIAGNOSTICS;
            struct error error;
            struct source *source = archive_iter_unpack(iter, &cut, &error);
            if (source)
                pdb = try_source(search, wanted, source, member);
            else
                note_unusable(search, member, &error);
            diagnostics_free(&cut);
        }
    }
    if (iter && archive_iter_error(iter) && !search->is_archive_listed)
        note_unusable(search, "the rest of the archive", archive_iter_error(iter));
    archive_iter_free(iter);
    search->is_archive_listed = true;

    return pdb;
}

struct pdb *symbol_search_find(struct symbol_search *search, const char *recorded_name,
                               const struct pdb_identity *identity)
{
    struct wanted wanted = {text_base_name(recorded_name), pdb_key(identity)};
    if (!is_plain_name(wanted.name)) {
        diagnostics_add(search->diagnostics, DIAGNOSTIC_PDB_NAME,
                        "the trace names a PDB \"%.80s\", which is not a file's name", wanted.name);
        return NULL;
    }
    /* Any copy with the right identity will do, so try all local places before any server. */
    struct pdb *pdb = try_archive(search, &wanted);
    for (size_t i = 0; !pdb && i < search->place_count; i++)
        if (place_at(search, i)->kind != PLACE_SERVER)
            pdb = try_files(search, &wanted, place_at(search, i)->location);
    for (size_t i = 0; !pdb && i < search->place_count; i++)
        if (place_at(search, i)->kind == PLACE_SERVER && !search->is_unreachable[i])
            pdb = try_server(search, &wanted, i);
    return pdb;
}
