#include "analysis/stacks/frames.h"

#include "base/text.h"

#include <inttypes.h>

void frame_table_free(struct frame_table *table)
{
    map_free(&table->functions);
    map_free(&table->modules);
    map_free(&table->frames);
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

const struct frame *frame_table_frame(struct frame_table *table, struct frame frame)
{
    struct frame *kept = map_get(&table->frames, &frame, sizeof frame);
    *kept = frame;
    return kept;
}
