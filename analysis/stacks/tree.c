#include "analysis/stacks/tree.h"

static struct tree *tree_start(void)
{
    struct tree *tree = memory_alloc(1, sizeof *tree);
    tree->root.children = ARRAY_OF(struct tree_node *);
    tree->nodes = POOL_OF(struct tree_node);
    return tree;
}

static struct tree_node *child_of(struct tree *tree, struct tree_node *parent, const void *subject,
                                  const char *name)
{
    const void *key[] = {parent, subject};
    struct tree_node *node = pool_get(&tree->nodes, key, sizeof key);
    if (!node->parent) {
        *node = (struct tree_node){parent, subject, name, .order = pool_count(&tree->nodes),
                                   .children = ARRAY_OF(struct tree_node *)};
        array_append(&parent->children, &node, 1);
    }
    return node;
}

static struct tree_node *credit(struct tree_node *node, const struct stack *stack, bool is_own)
{
    if (node->latest == stack)
        return node;
    node->latest = stack;
    node->count += stack->count;
    node->amount += stack->amount;
    node->own_count += is_own ? stack->count : 0;
    node->own_amount += is_own ? stack->amount : 0;
    node->estimate += stack_estimate(stack);
    return node;
}

static int compare_nodes(const void *left, const void *right)
{
    const struct tree_node *a = *(const struct tree_node *const *)left;
    const struct tree_node *b = *(const struct tree_node *const *)right;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount) : COMPARE(a->order, b->order);
}

static struct tree *tree_finish(struct tree *tree)
{
    array_sort(&tree->root.children, compare_nodes);
    POOL_EACH (struct tree_node, node, &tree->nodes)
        array_sort(&node->children, compare_nodes);
    return tree;
}

struct tree *tree_create(const struct profile *profile, bool is_bottom_up)
{
    const struct function *frames[PROFILE_MAX_DEPTH];
    struct tree *tree = tree_start();
    ARRAY_EACH (struct stack *, entry, &profile->stacks) {
        const struct stack *stack = *entry;
        const struct process *process = stack->thread->process;
        struct tree_node *node = credit(&tree->root, stack, false);
        node = credit(child_of(tree, node, process, process->name), stack, false);
        for (size_t i = 0, depth = stack_frames(stack, frames); i < depth; i++) {
            size_t frame = is_bottom_up ? i : depth - 1 - i;
            node =
                credit(child_of(tree, node, frames[frame], frames[frame]->name), stack, frame == 0);
        }
    }
    return tree_finish(tree);
}

struct tree *tree_of_neighbours(const struct profile *profile, const struct function *function,
                                bool wants_callers)
{
    const struct function *frames[PROFILE_MAX_DEPTH];
    struct tree *tree = tree_start();
    tree->root.name = function->name;
    ARRAY_EACH (struct stack *, stack, &profile->stacks) {
        for (size_t i = 0, depth = stack_frames(*stack, frames); i < depth; i++) {
            size_t neighbour = wants_callers ? i + 1 : i - 1;
            if (frames[i] != function)
                continue;
            credit(&tree->root, *stack, i == 0);
            if (neighbour < depth)
                credit(child_of(tree, &tree->root, frames[neighbour], frames[neighbour]->name),
                       *stack, neighbour == 0);
        }
    }
    return tree_finish(tree);
}

void tree_free(struct tree *tree)
{
    if (!tree)
        return;
    POOL_EACH (struct tree_node, node, &tree->nodes)
        array_free(&node->children);
    array_free(&tree->root.children);
    pool_free(&tree->nodes);
    free(tree);
}
