#include "analysis/stacks/parts.h"

struct placement {
    const struct path *path;
    struct span valid;
};

struct parts parts_create(struct code_map *map, struct pool *paths)
{
    return (struct parts){
        map,   POOL_OF(struct part), POOL_OF(struct part *), POOL_OF(struct placement),
        paths, ARRAY_OF(char)};
}

void parts_free(struct parts *parts)
{
    POOL_EACH (struct part *, promise, &parts->keys)
        part_release(*promise);
    pool_free(&parts->logged);
    pool_free(&parts->keys);
    pool_free(&parts->placements);
    array_free(&parts->scratch);
}

/* Its key is its addresses, and then any names, each with a NUL. */
static struct part *intern(struct parts *parts, const struct stack_event *stack)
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
            const struct code_name *name = &stack->frame_names[i];
            array_append(&parts->scratch, name->module.bytes, name->module.size);
            array_push(&parts->scratch);
            array_append(&parts->scratch, name->function.bytes, name->function.size);
            array_push(&parts->scratch);
        }
        key = (struct bytes){array_first(&parts->scratch), array_count(&parts->scratch)};
    }
    struct part *part = pool_get(&parts->logged, key.data, key.size);
    if (!part->serial)
        *part = (struct part){.depth = depth, .serial = ++parts->last_serial};
    return part;
}

struct part *parts_hold(struct parts *parts, const struct stack_event *stack)
{
    if (stack->part == STACK_FRAMES)
        return intern(parts, stack);
    struct part **promise = pool_get(&parts->keys, &stack->key, sizeof stack->key);
    if (!*promise) {
        *promise = memory_alloc(1, sizeof **promise);
        **promise = (struct part){true, 1, .serial = ++parts->last_serial};
    }
    return part_share(*promise);
}

void parts_define(struct parts *parts, const struct stack_event *definition)
{
    struct part **promise = pool_find(&parts->keys, &definition->key, sizeof definition->key);
    if (!promise || !*promise)
        return;
    (*promise)->definition = (*promise)->holders > 1 ? intern(parts, definition) : NULL;
    part_release(*promise);
    *promise = NULL;
}

struct part *part_share(struct part *part)
{
    if (part && part->is_promise)
        part->holders++;
    return part;
}

void part_release(struct part *part)
{
    if (part && part->is_promise && --part->holders == 0)
        free(part);
}

bool part_settle(struct part **part)
{
    struct part *definition = *part ? (*part)->definition : NULL;
    if (definition) {
        part_release(*part);
        *part = definition;
    }
    return !*part || !(*part)->is_promise;
}

static void place(struct parts *parts, const struct part *part, const struct process *process,
                  int64_t time, struct placement *placement)
{
    struct site *sites[TRACE_MAX_STACK_DEPTH];
    const uint64_t *addresses = pool_key(part);
    const char *name = (const char *)(addresses + part->depth);
    bool has_names = pool_key_size(part) > part->depth * sizeof *addresses;
    placement->valid = ALL_TIME;
    for (size_t i = 0; i < part->depth; i++) {
        struct code_name stated = {0};
        if (has_names) {
            stated.module = text_as_raw(name);
            stated.function = text_as_raw(name + stated.module.size + 1);
            name += stated.module.size + stated.function.size + 2;
        }
        sites[i] =
            code_map_locate(parts->map, process, addresses[i], stated, time, &placement->valid);
    }
    struct path *path = pool_get(parts->paths, sites, part->depth * sizeof(struct site *));
    *path = (struct path){part->depth, pool_key(path)};
    placement->path = path;
}

const struct path *parts_locate(struct parts *parts, const struct part *part,
                                const struct process *process, int64_t time)
{
    if (!part || part->is_promise)
        return NULL;
    const void *key[] = {part, process};
    struct placement *placement = pool_get(&parts->placements, key, sizeof key);
    if (!span_holds(placement->valid, time))
        place(parts, part, process, time, placement);
    return placement->path;
}
