#include "etl/symbols/query.h"

#include "base/paths.h"
#include "base/pattern.h"
#include "base/unicode.h"

#include <stdio.h>

/* The size in bytes of the first `count` characters, or of all if there are fewer. */
static int size_of_first(const char *text, size_t count)
{
    const char *end = text;
    for (size_t i = 0; i < count && *end; i++)
        unicode_next(&end);
    return (int)(end - text);
}

bool pdb_query_set_name(struct pdb_query *query, const char *name)
{
    if (!path_is_plain_name(name) || strlen(name) > MAX_PDB_NAME_SIZE) {
        diagnostics_add(query->diagnostics, DIAGNOSTIC_PDB_NAME,
                        "the trace names a PDB \"%.80s\", which is not a file's name", name);
        return false;
    }
    snprintf(query->name, sizeof query->name, "%s", name);
    snprintf(query->compressed_name, sizeof query->compressed_name, "%.*s_", (int)strlen(name) - 1,
             name);
    snprintf(query->tier, sizeof query->tier, "%.*s", size_of_first(name, 2), name);
    if (!path_is_plain_name(query->tier))
        query->tier[0] = '\0';
    return true;
}

bool pdb_query_names(const struct pdb_query *query, const char *path)
{
    const char *name = text_base_name(path);
    return pattern_equals(name, query->name) || pattern_equals(name, query->compressed_name);
}

char *pdb_query_folder(const struct pdb_query *query, bool is_two_tier)
{
    return is_two_tier && query->tier[0] != '\0'
               ? text_format("%s/%s/%s", query->tier, query->name, query->key.text)
               : text_format("%s/%s", query->name, query->key.text);
}

bool pdb_query_refuse(const struct pdb_query *query, const char *where, const struct error *error)
{
    diagnostics_add(query->diagnostics, DIAGNOSTIC_PDB_UNUSABLE, "%s is not used: %s", where,
                    error->message);
    return false;
}
