#include "etl/symbols/pdb_file.h"

#include "etl/container/archive.h"
#include "etl/pdb/msf.h"

bool pdb_file_check_head(struct bytes head, struct error *error)
{
    return archive_is_cab(head) || msf_check_signature(head, error);
}

/* A symbol store's CAB file holds one file, whose name does not matter. */
static struct source *unpack_cab(const struct source *cab, struct unpack_limit *limit,
                                 struct error *error)
{
    struct archive_iter *iter = archive_iter_start(cab, limit);
    struct source *plain = NULL;
    struct bytes head;
    if (archive_iter_next(iter)) {
        if (archive_iter_peek(iter, &head, error) && msf_check_signature(head, error))
            plain = archive_iter_unpack(iter, NULL, error);
    } else if (archive_iter_error(iter)) {
        *error = *archive_iter_error(iter);
    } else {
        error_set(error, ERROR_MALFORMED, "it is an empty CAB file");
    }
    archive_iter_free(iter);
    return plain;
}

/* If the file's source is a CAB file, replaces it with what that holds, or with NULL. */
static bool expand(struct pdb_file *file, struct unpack_limit *limit, struct error *error)
{
    uint8_t space[8];
    struct bytes head;
    if (!source_read(file->source, 0, space, sizeof space, &head, error))
        return false;
    file->was_compressed = archive_is_cab(head);
    if (file->was_compressed) {
        struct source *cab = file->source;
        file->source = unpack_cab(cab, limit, error);
        source_close(cab);
    }
    return file->source != NULL;
}

static bool is_wanted(const struct pdb_query *query, const struct source *source, const char *where)
{
    struct error error;
    struct pdb_identity identity;
    if (!pdb_read_identity(source, &identity, &error))
        return pdb_query_refuse(query, where, &error);
    struct pdb_key key = pdb_key(&identity);
    if (strcmp(key.text, query->key.text) == 0)
        return true;
    diagnostics_add(query->diagnostics, DIAGNOSTIC_PDB_MISMATCH,
                    "%s is not used: it is from another build (its GUID and age are %s, and "
                    "the trace needs %s)",
                    where, key.text, query->key.text);
    return false;
}

bool pdb_file_from_source(const struct pdb_query *query, struct source *source, const char *where,
                          struct unpack_limit *limit, struct pdb_file *file)
{
    struct unpack_limit own_limit = unpack_limit_for(source_size(source), query->progress);
    struct pdb_file opened = {.source = source};
    struct error error;
    bool is_plain = expand(&opened, limit ? limit : &own_limit, &error) ||
                    pdb_query_refuse(query, where, &error);
    if (!is_plain || !is_wanted(query, opened.source, where)) {
        source_close(opened.source);
        return false;
    }
    opened.pdb = pdb_open(opened.source, &error);
    if (!opened.pdb)
        return pdb_query_refuse(query, where, &error);
    *file = opened;
    return true;
}

bool pdb_file_from_path(const struct pdb_query *query, const char *path, struct pdb_file *file)
{
    struct error error;
    struct source *source = source_from_path(path, &error);
    if (!source)
        return pdb_query_refuse(query, path, &error);
    if (!pdb_file_from_source(query, source, path, NULL, file))
        return false;
    file->path = text_copy(path);
    return true;
}
