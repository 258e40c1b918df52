#include "cli/saved/manifest.h"

#include "base/text.h"
#include "cli/output/delivery.h"
#include "cli/saved/fields.h"
#include "etl/container/container.h"

bool manifest_has_name(const char *path)
{
    return strncmp(text_base_name(path), "etlcmp-", strlen("etlcmp-")) == 0 &&
           text_ends_with(path, MANIFEST_SUFFIX);
}

static json_object *parse_file(const char *path, struct error *error)
{
    struct container *container = trace_unpack(path, &(struct trace_options){0}, error);
    json_object *root = container ? saved_parse(container->source, error) : NULL;
    container_close(container);
    return root;
}

static void read_entries(struct saved_reader *in, json_object *root, const char *key,
                         UT_array *entries)
{
    json_object *list = saved_member(in, root, key, json_type_array);
    if (!list)
        in->faulty_key = key;
    for (size_t i = 0; i < saved_length(list); i++) {
        json_object *item = json_object_array_get_idx(list, i);
        struct manifest_entry *entry = array_push(entries);
        entry->file = text_copy(saved_text(in, item, "file"));
        entry->summary = text_copy(saved_text(in, item, "summary"));
        entry->stamp = text_copy(saved_text(in, item, "stamp"));
        if (!entry->file)
            in->faulty_key = "file";
    }
}

bool manifest_read(struct manifest *manifest, const char *path, struct error *error)
{
    struct saved_reader in = {0};
    *manifest = NO_MANIFEST;
    manifest->path = text_copy(path);
    json_object *root = parse_file(path, error);
    if (!root)
        return false;
    saved_number(&in, root, "schema_version", 1, SCHEMA_VERSION);
    double parts = saved_number(&in, root, "shards", 1, INT32_MAX);
    manifest->shard =
        (struct shard){(long long)saved_number(&in, root, "shard", 1, parts), (long long)parts};
    manifest->is_finished = saved_flag(&in, root, "is_finished");
    manifest->root = text_copy(saved_text(&in, root, "root"));
    if (!manifest->root)
        in.faulty_key = "root";
    read_entries(&in, root, "traces", &manifest->own);
    read_entries(&in, root, "other_traces", &manifest->others);
    json_object_put(root);
    return !in.faulty_key ||
           error_set(error, ERROR_MALFORMED, "its \"%s\" is missing or not valid", in.faulty_key);
}

static void add_entries(struct document *document, const char *key, const UT_array *entries)
{
    struct table *table = document_table(document, table_create(key));
    TABLE_COLUMNS(table, {NULL, "file", COLUMN_TEXT}, {NULL, "summary", COLUMN_TEXT},
                  {NULL, "stamp", COLUMN_TEXT});
    ARRAY_EACH (const struct manifest_entry, entry, entries)
        TABLE_CELLS(table, cell_text(entry->file), cell_text(entry->summary),
                    cell_text(entry->stamp));
}

bool manifest_write(const struct manifest *manifest, struct error *error)
{
    struct document *document = document_create(NULL);
    struct table *record = document_table(document, record_create(""));
    record_add(record, NULL, "root", COLUMN_TEXT, cell_text(manifest->root));
    record_add(record, NULL, "shard", COLUMN_COUNT, cell_integer(manifest->shard.part));
    record_add(record, NULL, "shards", COLUMN_COUNT, cell_integer(manifest->shard.parts));
    record_add(record, NULL, "is_finished", COLUMN_FLAG, cell_integer(manifest->is_finished));
    add_entries(document, "traces", &manifest->own);
    add_entries(document, "other_traces", &manifest->others);
    bool is_saved = document_save(document, render_json, manifest->path, error);
    document_free(document);
    return is_saved;
}

static void free_entries(UT_array *entries)
{
    ARRAY_EACH (struct manifest_entry, entry, entries) {
        free(entry->file);
        free(entry->summary);
        free(entry->stamp);
    }
    array_free(entries);
}

void manifest_free(struct manifest *manifest)
{
    free(manifest->path);
    free(manifest->root);
    free_entries(&manifest->own);
    free_entries(&manifest->others);
}

bool manifest_entry_matches(const struct manifest_entry *entry, const char *path)
{
    struct error ignored; /* whoever opens the summary for its figures reports it */
    json_object *root = parse_file(path, &ignored);
    const char *stamp = saved_text(&(struct saved_reader){0}, root, "source.stamp");
    bool matches = stamp && entry->stamp && strcmp(stamp, entry->stamp) == 0;
    json_object_put(root);
    return matches;
}
