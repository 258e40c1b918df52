#include "analysis/stacks/stack_parts.h"

enum {
    UNUSED_BYTES = 4 << 20
};

struct stack_parts stack_parts_create(void)
{
    return (struct stack_parts){
        MAP_OF(struct logged_part), .open_keys = MAP_OF(struct logged_part *),
        .scratch = ARRAY_OF(char), .kept_keys = ARRAY_OF(struct logged_part *)};
}

void stack_parts_rewind(struct stack_parts *parts)
{
    MAP_EACH (struct logged_part *, key, &parts->open_keys)
        part_release(*key);
    map_free(&parts->open_keys);
    parts->next_key = 0;
}

void stack_parts_free(struct stack_parts *parts)
{
    stack_parts_rewind(parts);
    ARRAY_EACH_POINTER (struct logged_part, key, &parts->kept_keys)
        part_release(key);
    array_free(&parts->kept_keys);
    MAP_EACH (struct logged_part, part, &parts->logged)
        array_free(&part->sites);
    map_free(&parts->logged);
    array_free(&parts->scratch);
}

static void append_text(UT_array *bytes, struct raw_text text)
{
    array_append(bytes, text.bytes, text.size);
    array_push(bytes);
}

static size_t size_of(const struct logged_part *part)
{
    return sizeof *part + map_key_size(part);
}

static bool is_unused(const void *part)
{
    return ((const struct logged_part *)part)->references == 0;
}

static void remove_unused(struct stack_parts *parts)
{
    parts->kept_size = 0;
    MAP_EACH (struct logged_part, part, &parts->logged) {
        if (is_unused(part))
            array_free(&part->sites);
        else
            parts->kept_size += size_of(part);
    }
    map_remove_if(&parts->logged, is_unused);
    parts->logged_size = parts->kept_size;
}

/* A part's key in the map is its addresses, and then any names, each with a NUL. */
static struct logged_part *intern(struct stack_parts *parts, const struct stack_event *stack)
{
    size_t depth = MIN(stack->frame_count, TRACE_MAX_STACK_DEPTH);
    struct bytes key = {(const uint8_t *)stack->frames, depth * sizeof *stack->frames};
    if (depth == 0)
        return NULL;
    parts->cut_count += depth < stack->frame_count;
    if (stack->frame_names) {
        array_truncate(&parts->scratch, 0);
        array_append(&parts->scratch, key.data, key.size);
        for (size_t i = 0; i < depth; i++) {
            append_text(&parts->scratch, stack->frame_names[i].module);
            append_text(&parts->scratch, stack->frame_names[i].function);
        }
        key = (struct bytes){array_first(&parts->scratch), array_count(&parts->scratch)};
    }
    if (parts->logged_size > 2 * parts->kept_size + UNUSED_BYTES)
        remove_unused(parts);
    struct logged_part *part = map_get(&parts->logged, key.data, key.size);
    if (!part->serial) {
        *part = (struct logged_part){
            .depth = depth, .serial = ++parts->last_serial, .sites = ARRAY_OF(uint8_t)};
        parts->logged_size += size_of(part);
    }
    return part_share(part);
}

bool part_names(const struct logged_part *part, struct code_name *names)
{
    struct cursor in = cursor_at((struct bytes){map_key(part), map_key_size(part)},
                                 part->depth * sizeof(uint64_t));
    if (!cursor_has(&in, 1))
        return false;
    for (size_t i = 0; i < part->depth; i++) {
        names[i] = (struct code_name){cursor_text(&in)};
        names[i].function = cursor_text(&in);
    }
    return true;
}

/* For the first use of a key since it was last defined. */
static struct logged_part *open_key(struct stack_parts *parts)
{
    if (parts->next_key < array_count(&parts->kept_keys))
        return part_share(*(struct logged_part **)array_at(&parts->kept_keys, parts->next_key++));
    struct logged_part *key = NEW(struct logged_part, true, 1, .serial = ++parts->last_serial);
    if (parts->keeps_keys) {
        *(struct logged_part **)array_push(&parts->kept_keys) = part_share(key);
        parts->next_key++;
    }
    return key;
}

struct logged_part *stack_parts_acquire(struct stack_parts *parts, const struct stack_event *stack)
{
    if (stack->part == STACK_FRAMES)
        return intern(parts, stack);
    struct logged_part **key = map_get(&parts->open_keys, &stack->key, sizeof stack->key);
    if (!*key)
        *key = open_key(parts);
    return part_share(*key);
}

void stack_parts_define(struct stack_parts *parts, const struct stack_event *definition)
{
    struct logged_part **key =
        map_find(&parts->open_keys, &definition->key, sizeof definition->key);
    if (!key || !*key)
        return;
    /* If only the table refers to it, nobody needs the frames. */
    if ((*key)->references > 1)
        (*key)->definition = intern(parts, definition);
    part_release(*key);
    *key = NULL;
}

struct logged_part *part_share(struct logged_part *part)
{
    if (part)
        part->references++;
    return part;
}

void part_release(struct logged_part *part)
{
    if (!part || --part->references > 0 || !part->is_key)
        return;
    if (part->definition)
        part->definition->references--;
    free(part);
}

bool part_resolve(struct logged_part **part)
{
    struct logged_part *definition = *part ? (*part)->definition : NULL;
    if (definition) {
        part_share(definition);
        part_release(*part);
        *part = definition;
    }
    return !*part || !(*part)->is_key;
}
