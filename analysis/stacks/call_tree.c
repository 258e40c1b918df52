#include "analysis/stacks/call_tree.h"

/* One profile, while it is being added to a tree. */
struct addition {
    struct call_tree *tree;
    const struct usage *usage;
    UT_array *leaves;   /* NULL to add to the first series at once */
    const char **names; /* the tree's copy of each function's name, by the function's number */
    struct function_list list; /* of the latest stack */
};

struct call_tree *call_tree_create(bool is_bottom_up, enum grouping grouping, bool merges_processes)
{
    return NEW(struct call_tree, is_bottom_up, grouping, merges_processes,
               .nodes = MAP_OF(struct tree_node), .names = MAP_OF(char));
}

void call_tree_free(struct call_tree *tree)
{
    if (!tree)
        return;
    map_free(&tree->nodes);
    map_free(&tree->names);
    free(tree);
}

static const char *copy_name(struct call_tree *tree, const char *name)
{
    return map_key(map_get_text(&tree->names, name));
}

static struct addition begin_addition(struct call_tree *tree, const struct profile *profile,
                                      const struct usage *usage, UT_array *leaves)
{
    return (struct addition){
        tree, usage, leaves,
        memory_alloc(frame_table_function_count(&profile->frames) + 1, sizeof(const char *)),
        function_list_create(tree->grouping)};
}

static void end_addition(struct addition *addition)
{
    free(addition->names);
    function_list_free(&addition->list);
}

static struct tree_node *child_of(struct call_tree *tree, struct tree_node *parent,
                                  const char *name, const struct process *process)
{
    const void *key[] = {parent, process ? (const void *)process : name};
    struct tree_node *node = map_get(&tree->nodes, key, sizeof key);
    if (!node->parent) {
        *node = (struct tree_node){parent,
                                   name,
                                   NULL,
                                   process,
                                   map_count(&tree->nodes),
                                   .next_sibling = parent->first_child};
        parent->first_child = node;
    }
    return node;
}

static struct tree_node *function_child(const struct addition *addition, struct tree_node *parent,
                                        const struct function *function)
{
    const char **name = &addition->names[function->number];
    if (!*name)
        *name = copy_name(addition->tree, function->name);
    struct tree_node *node = child_of(addition->tree, parent, *name, NULL);
    if (!node->module)
        node->module = copy_name(addition->tree, function->module);
    return node;
}

static void add_stack(const struct addition *addition, struct tree_node *node,
                      const struct stack *stack, bool is_own)
{
    node->latest = stack;
    node->count += stack->count;
    node->amount += stack->amount;
    if (is_own) {
        node->own_count += stack->count;
        node->own_amount += stack->amount;
    }
    node->estimate += usage_estimate(addition->usage, stack->thread, stack->count);
    if (!addition->leaves)
        node->scaled[0] += (double)stack->amount;
}

static void add_profile(struct call_tree *tree, const struct profile *profile,
                        const struct usage *usage, UT_array *leaves)
{
    struct addition addition = begin_addition(tree, profile, usage, leaves);
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        const struct process *process = merged_process(&tree->merging, stack->thread->process);
        if (process_is_idle(process) && !profile->scope.selection->narrows)
            continue;
        struct tree_node *node = child_of(tree, &tree->root, copy_name(tree, process->name),
                                          tree->merges_processes ? NULL : process);
        add_stack(&addition, node, stack, false);
        size_t depth;
        const struct function *const *frames = function_list_fill(&addition.list, stack, &depth);
        for (size_t i = 0; i < depth; i++) {
            size_t frame = tree->is_bottom_up ? i : depth - 1 - i;
            node = function_child(&addition, node, frames[frame]);
            add_stack(&addition, node, stack, frame == 0);
        }
        if (leaves)
            *(struct tree_leaf *)array_push(leaves) =
                (struct tree_leaf){node, stack->amount, stack};
    }
    end_addition(&addition);
}

void call_tree_add(struct call_tree *tree, const struct profile *profile, const struct usage *usage)
{
    add_profile(tree, profile, usage, NULL);
}

UT_array call_tree_add_unscaled(struct call_tree *tree, const struct profile *profile,
                                const struct usage *usage)
{
    UT_array leaves = ARRAY_OF(struct tree_leaf);
    add_profile(tree, profile, usage, &leaves);
    return leaves;
}

void call_tree_scale(const UT_array *leaves, size_t series, double scale)
{
    ARRAY_EACH (const struct tree_leaf, leaf, leaves) {
        for (struct tree_node *node = leaf->node; node->parent; node = node->parent)
            node->scaled[series] += scale * (double)leaf->amount;
    }
}

static void add_stack_once(const struct addition *addition, struct tree_node *node,
                           const struct stack *stack, bool is_own)
{
    if (node->latest != stack)
        add_stack(addition, node, stack, is_own);
}

struct call_tree *call_tree_of_neighbours(const struct profile *profile, const struct usage *usage,
                                          const struct function *function, enum grouping grouping,
                                          bool wants_callers)
{
    struct call_tree *tree = call_tree_create(wants_callers, grouping, false);
    struct addition addition = begin_addition(tree, profile, usage, NULL);
    addition.list.focus = function;
    tree->root.name = copy_name(tree, function->name);
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        size_t depth;
        const struct function *const *frames = function_list_fill(&addition.list, stack, &depth);
        for (size_t i = 0; i < depth; i++) {
            size_t neighbour = wants_callers ? i + 1 : i - 1; /* wraps for a leaf's callee */
            if (frames[i] != function)
                continue;
            add_stack_once(&addition, &tree->root, stack, i == 0);
            if (neighbour < depth)
                add_stack_once(&addition, function_child(&addition, &tree->root, frames[neighbour]),
                               stack, neighbour == 0);
        }
    }
    end_addition(&addition);
    return tree;
}

static int compare_nodes(const void *left, const void *right)
{
    const struct tree_node *a = *(const struct tree_node *const *)left;
    const struct tree_node *b = *(const struct tree_node *const *)right;
    int order = COMPARE(b->scaled[0] + b->scaled[1], a->scaled[0] + a->scaled[1]);
    return order ? order : COMPARE(a->number, b->number);
}

UT_array tree_node_children(const struct tree_node *node)
{
    UT_array children = ARRAY_OF(struct tree_node *);
    for (const struct tree_node *child = node->first_child; child; child = child->next_sibling)
        array_append(&children, &child, 1);
    array_sort(&children, compare_nodes);
    return children;
}

UT_array call_tree_nodes(const struct call_tree *tree)
{
    UT_array nodes = ARRAY_OF(struct tree_node *);
    MAP_EACH (const struct tree_node, node, &tree->nodes)
        array_append(&nodes, &node, 1);
    array_sort(&nodes, compare_nodes);
    return nodes;
}
