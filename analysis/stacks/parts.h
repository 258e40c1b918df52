/* The kernel and user parts of stacks, each kept once, and the keys that stand for them. */
#ifndef ANALYSIS_STACKS_PARTS_H
#define ANALYSIS_STACKS_PARTS_H

#include "analysis/stacks/code_map.h"

/* Frames as they were logged or, until its key is defined, a promise of them. */
struct part {
    bool is_promise;
    size_t holders;          /* of a promise */
    struct part *definition; /* NULL while it is a promise that has not been kept */
    size_t depth;
    uint64_t serial; /* from 1, to sort by */
};

/* The sites of a part in one process, leaf first. Equal ones are the same object. */
struct path {
    size_t depth;
    struct site *const *sites;
};

struct parts {
    struct code_map *map;
    struct pool logged;
    struct pool keys;
    struct pool placements;
    struct pool *paths;
    UT_array scratch;
    uint64_t last_serial;
    uint64_t cut_count; /* parts past the limit of depth */
};

/* Borrows both. The paths go in the pool. */
struct parts parts_create(struct code_map *map, struct pool *paths);
void parts_free(struct parts *parts);

/* NULL for a stack without frames. Release it. */
struct part *parts_hold(struct parts *parts, const struct stack_event *stack);
void parts_define(struct parts *parts, const struct stack_event *definition);

/* Both accept NULL. */
struct part *part_share(struct part *part);
void part_release(struct part *part);
/* Trades a promise that has been kept for its frames. False if it is still open. */
bool part_settle(struct part **part);

/* The first address of a part that is no promise. */
static inline uint64_t part_leaf(const struct part *part)
{
    return *(const uint64_t *)pool_key(part);
}

/* NULL for none, or for an open promise. */
const struct path *parts_locate(struct parts *parts, const struct part *part,
                                const struct process *process, int64_t time);

#endif
