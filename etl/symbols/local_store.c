#include "etl/symbols/local_store.h"

#include "base/paths.h"
#include "base/platform.h"
#include "etl/symbols/file_pointer.h"

enum {
    COPY_SIZE = 1 << 16
};

/* Windows ignores letter case, so a folder that came from there can be spelled in any. */
static char *find_file(const char *folder, const char *name)
{
    char *path = path_in_any_case(folder, name);
    if (!path || !platform_is_folder(path))
        return path;
    free(path);
    return NULL;
}

static bool try_name(const struct pdb_query *query, const char *folder, const char *name,
                     struct pdb_file *file)
{
    char *path = find_file(folder, name);
    bool is_found = path && pdb_file_from_path(query, path, file);
    free(path);
    return is_found;
}

static bool try_both_names(const struct pdb_query *query, const char *folder, struct pdb_file *file)
{
    return try_name(query, folder, query->name, file) ||
           try_name(query, folder, query->compressed_name, file);
}

static bool try_pointer(const struct pdb_query *query, const char *folder, bool is_trusted,
                        struct pdb_file *file)
{
    char *pointer = find_file(folder, "file.ptr");
    if (!pointer)
        return false;
    struct error error = {ERROR_UNSUPPORTED,
                          "it came with the trace; to follow it, add its store to the symbol path"};
    char *target = is_trusted ? file_pointer_follow(pointer, &error) : NULL;
    bool is_found =
        target ? pdb_file_from_path(query, target, file) : pdb_query_refuse(query, pointer, &error);
    free(target);
    free(pointer);
    return is_found;
}

/* Both layouts are tried, since a partial copy of a store can lack its TWO_TIER_MARKER. */
static bool try_folder(const struct pdb_query *query, const char *top, bool is_trusted,
                       struct pdb_file *file)
{
    int most_tiers = query->tier[0] != '\0' ? 2 : 1;
    bool is_found = false;
    for (int tiers = 1; tiers <= most_tiers && !is_found; tiers++) {
        char *relative = pdb_query_folder(query, tiers == 2);
        char *folder = path_in_any_case(top, relative);
        is_found = folder && (try_both_names(query, folder, file) ||
                              try_pointer(query, folder, is_trusted, file));
        free(folder);
        free(relative);
    }
    return is_found || try_both_names(query, top, file);
}

bool local_store_find(const struct pdb_query *query, const char *location, struct pdb_file *file)
{
    if (platform_is_folder(location))
        return try_folder(query, location, true, file);
    return pdb_query_names(query, location) && platform_exists(location) &&
           pdb_file_from_path(query, location, file);
}

char *ngen_folder_beside(const char *trace_path)
{
    /* gzip renames the trace, but not its folder. */
    const char *trace = text_base_name(trace_path);
    size_t length = strlen(trace) - (text_ends_with(trace, ".gz") ? strlen(".gz") : 0);
    char *name = text_format("%.*s" NGEN_FOLDER_SUFFIX, (int)length, trace);
    char *parent = trace == trace_path
                       ? text_copy(".")
                       : text_format("%.*s", (int)MAX(trace - trace_path - 1, 1), trace_path);
    char *folder = path_in_any_case(parent, name);
    free(parent);
    free(name);
    return folder;
}

bool ngen_folder_find(const struct pdb_query *query, const char *folder, struct pdb_file *file)
{
    return try_folder(query, folder, false, file);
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

char *local_store_add(const struct pdb_query *query, const char *store, const struct source *source)
{
    /* Debuggers that share the store look only where its marker says. */
    char *marker = text_format("%s/" TWO_TIER_MARKER, store);
    char *relative = pdb_query_folder(query, platform_exists(marker));
    char *folder = text_format("%s/%s", store, relative);
    char *path = text_format("%s/%s", folder, query->name);
    struct error error;
    if (!(platform_make_folders(folder) ? copy_to_file(source, path, &error)
                                        : error_from_errno(&error, "cannot make its folder"))) {
        diagnostics_add(query->diagnostics, DIAGNOSTIC_SYMBOL_CACHE,
                        "%s is not cached, so the next run must get it again: %s", path,
                        error.message);
        free(path);
        path = NULL;
    }
    free(folder);
    free(relative);
    free(marker);
    return path;
}
