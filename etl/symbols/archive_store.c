#include "etl/symbols/archive_store.h"

#include "etl/container/archive.h"

struct archive_store archive_store_create(const struct source *archive)
{
    return (struct archive_store){archive, .names = MAP_OF(bool)};
}

void archive_store_free(struct archive_store *store)
{
    map_free(&store->names);
}

static bool *has_name(struct archive_store *store, const char *name)
{
    return map_get_name(&store->names, name);
}

static bool may_hold(struct archive_store *store, const struct pdb_query *query)
{
    return store->archive && (!store->is_listed || *has_name(store, query->name) ||
                              *has_name(store, query->compressed_name));
}

static bool try_member(const struct pdb_query *query, struct archive_iter *iter, const char *member,
                       struct unpack_limit *limit, struct pdb_file *file)
{
    struct error error;
    struct source *source = archive_iter_unpack(iter, NULL, &error);
    return source ? pdb_file_from_source(query, source, member, limit, file)
                  : pdb_query_refuse(query, member, &error);
}

bool archive_store_find(struct archive_store *store, const struct pdb_query *query,
                        struct pdb_file *file)
{
    if (!may_hold(store, query))
        return false;
    /* It can hold several builds of a PDB. The others are worth a note only if none matches. */
    struct diagnostics refusals = NO_DIAGNOSTICS;
    struct pdb_query attempt = *query;
    attempt.diagnostics = &refusals;
    /* Each search gets a fresh limit, so that a later one can read as far as the first did. */
    struct unpack_limit limit = unpack_limit_for(source_size(store->archive), query->progress);
    struct archive_iter *iter = archive_iter_start(store->archive, &limit);
    bool is_found = false;
    for (const char *member;
         !(is_found && store->is_listed) && (member = archive_iter_next(iter));) {
        *has_name(store, text_base_name(member)) = true;
        if (!is_found && pdb_query_names(query, member))
            is_found = try_member(&attempt, iter, member, &limit, file);
    }
    if (!is_found)
        diagnostics_add_all(query->diagnostics, &refusals);
    if (archive_iter_error(iter) && !store->is_listed)
        pdb_query_refuse(query, "the rest of the archive", archive_iter_error(iter));
    store->is_listed = true;
    archive_iter_free(iter);
    diagnostics_free(&refusals);
    return is_found;
}
