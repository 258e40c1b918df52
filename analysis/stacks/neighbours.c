#include "analysis/stacks/neighbours.h"

/* Where one function is among the callers or the callees. */
struct neighbour {
    uint32_t node;              /* from 1; 0 if it is not there */
    const struct stack *latest; /* the last that was added to it */
};

static void add_once(UT_array *nodes, struct neighbour *places, const struct function *function,
                     const struct stack *stack, const struct tree_stack *figures, bool is_own)
{
    struct neighbour *place = &places[function->number];
    if (place->latest == stack)
        return;
    if (!place->node) {
        /* Equal ones then stay in the order in which they were found. */
        uint32_t order = (uint32_t)array_count(nodes);
        *(struct tree_node *)array_push(nodes) =
            (struct tree_node){function->name, function->module, .first_stack = order};
        place->node = order + 1;
    }
    place->latest = stack;
    struct tree_node *node = array_at(nodes, place->node - 1);
    tree_node_add(node, figures, is_own);
    node->scaled[0] = (double)node->amount;
}

struct neighbours neighbours_find(const struct profile *profile, const struct usage *usage,
                                  const struct function *function, enum grouping grouping)
{
    struct neighbours found = {
        {function->name, function->module}, ARRAY_OF(struct tree_node), ARRAY_OF(struct tree_node)};
    size_t function_count = frame_table_function_count(&profile->frames) + 1;
    struct neighbour *callers = memory_alloc(function_count, sizeof *callers);
    struct neighbour *callees = memory_alloc(function_count, sizeof *callees);
    struct function_list list = function_list_create(grouping);
    list.focus = function;
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        struct tree_stack figures = {.count = stack->count,
                                     .amount = stack->amount,
                                     .estimate =
                                         usage_estimate(usage, stack->thread, stack->count)};
        size_t depth;
        const struct function *const *frames = function_list_fill(&list, stack, &depth);
        for (size_t i = 0, times = 0; i < depth; i++) {
            if (frames[i] != function)
                continue;
            if (times++ == 0)
                tree_node_add(&found.function, &figures, i == 0);
            if (i + 1 < depth)
                add_once(&found.callers, callers, frames[i + 1], stack, &figures, false);
            if (i > 0)
                add_once(&found.callees, callees, frames[i - 1], stack, &figures, i == 1);
        }
    }
    tree_nodes_sort(&found.callers);
    tree_nodes_sort(&found.callees);
    function_list_free(&list);
    free(callers);
    free(callees);
    return found;
}

void neighbours_free(struct neighbours *neighbours)
{
    array_free(&neighbours->callers);
    array_free(&neighbours->callees);
}
