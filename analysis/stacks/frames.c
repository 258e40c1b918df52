#include "analysis/stacks/frames.h"

#include "base/text.h"

#include <inttypes.h>

void frame_table_free(struct frame_table *table)
{
    map_free(&table->functions);
    map_free(&table->modules);
    map_free(&table->frames);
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
        *function = (struct function){map_key(function), module, whole,
                                      (uint32_t)frame_table_function_count(table), name != NULL};
    free(text);
    return function;
}

const struct source_file *frame_table_file(struct frame_table *table, const char *path,
                                           const struct source_checksum *checksum)
{
    /* Two builds can have different files at one path, so the key is the checksum and the path. */
    size_t size = sizeof *checksum + strlen(path);
    char *key = memory_alloc(size + 1, 1);
    memcpy(key, checksum, sizeof *checksum);
    memcpy(key + sizeof *checksum, path, strlen(path) + 1);
    struct source_file *file = map_get(&table->files, key, size);
    *file = (struct source_file){(const char *)map_key(file) + sizeof *checksum, *checksum};
    free(key);
    return file;
}

const struct frame *frame_table_frame(struct frame_table *table, struct frame frame)
{
    struct frame *kept = map_get(&table->frames, &frame, offsetof(struct frame, number));
    if (kept->number == 0) {
        *kept = frame;
        kept->number = (uint32_t)map_count(&table->frames);
    }
    return kept;
}
