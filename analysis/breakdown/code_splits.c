/* Turns the sums of a profile's stacks into the splits by stack and by function. */
#include "analysis/breakdown/breakdown.h"

/* The parts in which one stack ends. */
struct stack_ends {
    uint32_t call;
    uint32_t function;
};

/* `parts` is by the function's number, and is 0 for one that has no part yet. */
static uint32_t part_of(struct split *split, uint32_t *parts, const struct function *function,
                        uint32_t parent)
{
    if (!parts[function->number])
        parts[function->number] =
            split_add_part(split, (struct part){PART_FUNCTION, parent, {.function = function}});
    return parts[function->number];
}

static struct stack_ends *add_parts(struct breakdown *breakdown, const struct profile *profile)
{
    struct split *functions = &breakdown->splits[SPLIT_BY_FUNCTION];
    struct stack_ends *ends = memory_alloc(array_count(&profile->stacks), sizeof *ends);
    uint32_t *parts = memory_alloc(frame_table_function_count(&profile->frames) + 1, sizeof *parts);
    breakdown->calls = call_tree_create(false, GROUP_UNNAMED, true);
    UT_array leaves =
        call_tree_add_unscaled(breakdown->calls, profile, breakdown->timeline->summary->usage);
    /* A node's number is then its part's index. */
    MAP_EACH (const struct tree_node, node, &breakdown->calls->nodes)
        split_add_part(&breakdown->splits[SPLIT_BY_STACK],
                       (struct part){PART_CALL, (uint32_t)node->parent->number, {.call = node}});
    ARRAY_EACH (const struct tree_leaf, leaf, &leaves) {
        const struct function *function = stack_leaf(leaf->stack)->frame->function;
        uint32_t module = part_of(functions, parts, function->whole_module, 0);
        ends[leaf->stack->index] = (struct stack_ends){(uint32_t)leaf->node->number,
                                                       part_of(functions, parts, function, module)};
    }
    array_free(&leaves);
    free(parts);
    return ends;
}

void breakdown_name_code(struct breakdown *breakdown, const struct profile *profile)
{
    struct split *stacks = &breakdown->splits[SPLIT_BY_STACK];
    struct split *functions = &breakdown->splits[SPLIT_BY_FUNCTION];
    struct stack_ends *ends = add_parts(breakdown, profile);
    ARRAY_EACH (struct part_sum, sum, &stacks->sums) {
        struct part_sum sampled = *sum;
        sampled.part = ends[sum->part].function;
        split_add(functions, &sampled);
        sum->part = ends[sum->part].call;
    }
    split_merge(stacks);
    split_merge(functions);
    free(ends);
}
