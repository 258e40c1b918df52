/* Turns the sums of a profile's stacks into the splits by stack and by function. */
#include "analysis/breakdown/breakdown.h"

/* For the peak of a node of the call tree, before the node is a part. */
struct peak_finder {
    const struct call_tree *tree;
    struct stack *const *stacks; /* by their numbers in the tree */
    const struct part_sum *sums;
    uint32_t *first_sums; /* by a stack's index; these two count from 1 */
    uint32_t *next_sums;  /* of the same stack */
    size_t stride;
    int64_t *totals; /* by bucket at that stride; all 0 between uses */
};

/* Adds each of the node's sums to its bucket, times `sign`. Returns the highest total. */
static int64_t add_to_totals(const struct peak_finder *finder, const struct tree_node *node,
                             int sign)
{
    int64_t highest = 0;
    TREE_EACH_STACK (number, finder->tree, node) {
        for (uint32_t at = finder->first_sums[finder->stacks[number]->index]; at != 0;
             at = finder->next_sums[at - 1]) {
            const struct part_sum *sum = &finder->sums[at - 1];
            int64_t *total = &finder->totals[sum->bucket / finder->stride];
            *total += sign * sum->weight;
            highest = MAX(highest, *total);
        }
    }
    return highest;
}

static double peak_of(void *context, const struct tree_node *node)
{
    int64_t peak = call_peak(add_to_totals(context, node, 1), node->amount);
    add_to_totals(context, node, -1);
    return (double)MAX(peak, 1); /* even samples without Weight need their frames */
}

/* The stride is not yet chosen, so this goes by the widest, which gives the highest peaks. */
static void find_top(struct breakdown *breakdown, const struct profile *profile, size_t most_frames,
                     size_t widest_stride)
{
    const UT_array *sums = &breakdown->splits[SPLIT_BY_STACK].sums;
    struct peak_finder finder = {breakdown->calls,
                                 array_first(&profile->stacks),
                                 array_first(sums),
                                 memory_alloc(array_count(&profile->stacks), sizeof(uint32_t)),
                                 memory_alloc(array_count(sums), sizeof(uint32_t)),
                                 widest_stride,
                                 memory_alloc(breakdown->timeline->count, sizeof(int64_t))};
    for (uint32_t at = 0; at < array_count(sums); at++) {
        finder.next_sums[at] = finder.first_sums[finder.sums[at].part];
        finder.first_sums[finder.sums[at].part] = at + 1;
    }
    breakdown->top = tree_top_create(breakdown->calls, most_frames, peak_of, &finder);
    free(finder.first_sums);
    free(finder.next_sums);
    free(finder.totals);
}

/* The parts in which one stack ends. */
struct stack_ends {
    uint32_t call;
    bool is_folded; /* it goes on below that part */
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

/* The result is by a stack's index. */
static struct stack_ends *add_parts(struct breakdown *breakdown, const struct profile *profile)
{
    struct split *functions = &breakdown->splits[SPLIT_BY_FUNCTION];
    struct stack *const *stacks = array_first(&profile->stacks);
    struct stack_ends *ends = memory_alloc(array_count(&profile->stacks), sizeof *ends);
    uint32_t *parts = memory_alloc(frame_table_function_count(&profile->frames) + 1, sizeof *parts);
    for (uint32_t call = 1; call < array_count(&breakdown->top.nodes); call++) {
        const struct top_node *at = tree_top_node(&breakdown->top, call);
        split_add_part(&breakdown->splits[SPLIT_BY_STACK], (struct part){PART_CALL, at->parent});
        TREE_EACH_STACK (number, breakdown->calls, &at->node) {
            const struct function *function = stack_leaf(stacks[number])->frame->function;
            uint32_t module = part_of(functions, parts, function->whole_module, 0);
            ends[stacks[number]->index] =
                (struct stack_ends){call, call_tree_stack(breakdown->calls, number)->at.number != 0,
                                    part_of(functions, parts, function, module)};
        }
    }
    free(parts);
    return ends;
}

void breakdown_name_code(struct breakdown *breakdown, const struct profile *profile,
                         size_t most_frames, size_t widest_stride)
{
    struct split *stacks = &breakdown->splits[SPLIT_BY_STACK];
    struct split *functions = &breakdown->splits[SPLIT_BY_FUNCTION];
    breakdown->calls = call_tree_create(false, GROUP_UNNAMED, true);
    call_tree_add(breakdown->calls, profile, breakdown->timeline->summary->usage);
    find_top(breakdown, profile, most_frames, widest_stride);
    struct stack_ends *ends = add_parts(breakdown, profile);
    call_tree_drop_stacks(breakdown->calls);
    ARRAY_EACH (struct part_sum, sum, &stacks->sums) {
        struct part_sum *sampled =
            split_sum(functions, ends[sum->part].function, sum->owner, sum->bucket);
        sampled->samples += sum->samples;
        sampled->weight += sum->weight;
        sum->is_folded = ends[sum->part].is_folded;
        sum->part = ends[sum->part].call;
    }
    split_merge(stacks);
    split_merge(functions);
    free(ends);
}
