#include "analysis/stacks/frames.h"

#include "base/text.h"

#include <inttypes.h>

/* Two builds can have different files at one path. */
struct file_version {
    struct source_file file;
    struct file_version *next;
};

struct frame_table frame_table_create(void)
{
    return (struct frame_table){MAP_OF(struct function), MAP_OF(struct function),
                                MAP_OF(struct file_version *), ARRAY_OF(struct frame *)};
}

void frame_table_free(struct frame_table *table)
{
    MAP_EACH (struct file_version *, first, &table->files) {
        for (struct file_version *version = *first, *next; version; version = next) {
            next = version->next;
            free(version);
        }
    }
    ARRAY_EACH_POINTER (struct frame, chain, &table->chains)
        free(chain);
    array_free(&table->chains);
    map_free(&table->functions);
    map_free(&table->modules);
    map_free(&table->files);
}

static const struct function *whole_module(struct frame_table *table, const char *module)
{
    struct function *whole = map_get_text(&table->modules, module);
    if (!whole->name)
        *whole = (struct function){module, module, whole,
                                   (uint32_t)frame_table_function_count(table), true};
    return whole;
}

const struct function *frame_table_function(struct frame_table *table, const char *module,
                                            const char *name, uint64_t offset)
{
    const struct function *whole = whole_module(table, module);
    char *text =
        name ? text_format("%s!%s", module, name) : text_format("%s!0x%" PRIx64, module, offset);
    struct function *function = map_get_text(&table->functions, text);
    if (!function->name)
        *function = (struct function){
            map_key(function), module,    whole, (uint32_t)frame_table_function_count(table),
            name != NULL,      {function}};
    free(text);
    return function;
}

const struct source_file *frame_table_file(struct frame_table *table, const char *path,
                                           const struct source_checksum *checksum)
{
    struct file_version **version = map_get_text(&table->files, path);
    const char *kept_path = map_key(version);
    while (*version && memcmp(&(*version)->file.checksum, checksum, sizeof *checksum) != 0)
        version = &(*version)->next;
    if (!*version)
        *version = NEW(struct file_version, {kept_path, *checksum});
    return &(*version)->file;
}

struct frame *frame_table_add_chain(struct frame_table *table, size_t count)
{
    struct frame *chain = memory_alloc(count, sizeof *chain);
    array_append(&table->chains, &chain, 1);
    return chain;
}
