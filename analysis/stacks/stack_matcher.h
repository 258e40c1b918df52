/*
 * Matches samples and waits with their stacks. A stack's kernel part follows its event at once. Its
 * user part can come much later and serve several events. Either can be a key, defined later still.
 */
#pragma once

#include "analysis/model/machine.h"
#include "analysis/stacks/stack_parts.h"

/* A sample or a wait whose stack is still being read, or several with the same frames so far. */
struct pending {
    const struct thread *thread;
    int64_t time;
    uint64_t address; /* of a sample */
    uint64_t count;
    int64_t amount;
    struct logged_part *kernel; /* either may be NULL */
    struct logged_part *user;
    bool reaches_user_mode;
    /* The rest is the caller's. Events that differ in their tags or labels are not merged. */
    bool merges_any_label;
    uint32_t tag;
    uint64_t label;
};

typedef void match_handler(void *context, const struct pending *matched);
/* For events that are merged though their labels differ. */
typedef void merge_handler(void *context, uint64_t kept_label, uint64_t merged_label);

struct stack_matcher;

/* Borrows the parts. Every event reaches `handler` in the end, with as much of a stack as was
 * found. */
struct stack_matcher *stack_matcher_create(struct stack_parts *parts, const struct trace_info *info,
                                           match_handler *handler, merge_handler *merge,
                                           void *context);
/* Hands over the events that are left, and frees the matcher. */
void stack_matcher_finish(struct stack_matcher *matcher);

/* Both must come in time order. */
void stack_matcher_add_event(struct stack_matcher *matcher, uint16_t cpu, struct pending event);
void stack_matcher_add_stack(struct stack_matcher *matcher, const struct thread *thread,
                             uint16_t cpu, const struct stack_event *stack);
