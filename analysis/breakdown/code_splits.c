/* Turns the sums of a profile's stacks into the splits by stack and by function. */
#include "analysis/breakdown/breakdown.h"

/* The little that a peak needs of a struct part_sum. It is read for each frame of its stack. */
struct short_sum {
    uint32_t bucket;
    int64_t weight;
};

/* For the peak of a node of the call tree, before the node is a part. */
struct peak_finder {
    const struct call_tree *tree;
    struct short_sum *sums; /* sorted by their stacks' numbers in the tree */
    uint32_t *first_sums;   /* by a stack's number, and one more for the end */
    int64_t *totals;        /* by bucket; all 0 between uses */
    size_t bucket_count;
};

static double peak_of(void *context, const struct tree_node *node)
{
    const struct peak_finder *finder = context;
    int64_t highest = 0;
    TREE_EACH_STACK (number, finder->tree, node) {
        const struct short_sum *end = finder->sums + finder->first_sums[number + 1];
        for (const struct short_sum *sum = finder->sums + finder->first_sums[number]; sum != end;
             sum++) {
            finder->totals[sum->bucket] += sum->weight;
            highest = MAX(highest, finder->totals[sum->bucket]);
        }
    }
    memset(finder->totals, 0, finder->bucket_count * sizeof *finder->totals);
    /* Even samples without Weight need their frames. */
    return (double)MAX(call_peak(highest, node->amount), 1);
}

/* Fills in `sums` and `first_sums`. A sum names its stack by index, and the tree by number. */
static void sort_by_stack(struct peak_finder *finder, const UT_array *sums,
                          const struct profile *profile, size_t stride)
{
    uint32_t *places = memory_alloc(array_count(&profile->stacks), sizeof *places);
    ARRAY_EACH (const struct part_sum, sum, sums)
        places[sum->part]++;
    uint32_t *first = finder->first_sums;
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        first[1] = first[0] + places[stack->index];
        places[stack->index] = *first++;
    }
    ARRAY_EACH (const struct part_sum, sum, sums)
        finder->sums[places[sum->part]++] =
            (struct short_sum){(uint32_t)(sum->bucket / stride), sum->weight};
    free(places);
}

/* The stride is not yet chosen, so this goes by the widest, which gives the highest peaks. */
static void find_top(struct breakdown *breakdown, const struct profile *profile, size_t most_frames,
                     size_t widest_stride)
{
    const UT_array *sums = &breakdown->splits[SPLIT_BY_STACK].sums;
    size_t bucket_count = breakdown->timeline->count / widest_stride + 1;
    struct peak_finder finder = {breakdown->calls,
                                 memory_alloc(array_count(sums), sizeof(struct short_sum)),
                                 memory_alloc(array_count(&profile->stacks) + 1, sizeof(uint32_t)),
                                 memory_alloc(bucket_count, sizeof(int64_t)), bucket_count};
    sort_by_stack(&finder, sums, profile, widest_stride);
    breakdown->top = tree_top_create(breakdown->calls, most_frames, peak_of, &finder);
    free(finder.sums);
    free(finder.first_sums);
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
