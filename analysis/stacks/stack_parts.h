/*
 * The kernel and user parts of stacks as they were logged, and the one resolver of stack keys.
 * Equal parts are one object. One that nobody refers to is kept for a while, in case it recurs.
 *
 * To save room, Windows can log a key in place of a part's frames. The key's definition comes
 * later, and holds for every use since that key was last defined. Until then the part is
 * unresolved.
 */
#pragma once

#include "base/map.h"
#include "etl/trace.h"

struct logged_part {
    bool is_key;
    size_t references;
    struct logged_part *definition; /* of a key; NULL while it is unresolved */
    size_t depth;
    uint64_t serial; /* from 1, to sort by */
    /* For the caller: the addresses' sites, packed, and in which process and when those hold. */
    UT_array sites;
    const struct process *process;
    struct span valid;
};

struct stack_parts {
    struct map logged;
    size_t logged_size;   /* in bytes */
    size_t kept_size;     /* the same, when the unused were last removed */
    struct map open_keys; /* struct logged_part *, by key */
    UT_array scratch;
    uint64_t last_serial;
    uint64_t cut_count; /* parts past the limit of depth */

    /* Set this to go through the same stacks twice, and have every key resolved the second time. */
    bool keeps_keys;
    UT_array kept_keys; /* struct logged_part *, in order of first use */
    size_t next_key;
};

struct stack_parts stack_parts_create(void);
void stack_parts_free(struct stack_parts *parts);

/* These two take stacks in time order. The first returns NULL if there are no frames. */
struct logged_part *stack_parts_acquire(struct stack_parts *parts, const struct stack_event *stack);
void stack_parts_define(struct stack_parts *parts, const struct stack_event *definition);
/* With `keeps_keys`, call this between the two passes. */
void stack_parts_rewind(struct stack_parts *parts);

/* These accept NULL. Release each part that was acquired or shared. */
struct logged_part *part_share(struct logged_part *part);
void part_release(struct logged_part *part);
/* Replaces a key that has been defined with its frames. False if it is still unresolved. */
bool part_resolve(struct logged_part **part);

/* These are for a part that is not a key. Its addresses come leaf first. */
static inline const uint64_t *part_addresses(const struct logged_part *part)
{
    return map_key(part);
}

/* Fills in a name for each frame, if the part is from a text export. */
bool part_names(const struct logged_part *part, struct code_name *names);
