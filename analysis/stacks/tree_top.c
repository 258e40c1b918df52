#include "analysis/stacks/tree_top.h"

/* Each round opens the nodes that are at least this share of the largest that is still closed. */
#define ROUND_SHARE 0.75

struct growth {
    struct call_tree *tree;
    node_measure *measure;
    void *context;
    struct tree_top top;
    UT_array closed; /* uint32_t: the indexes of the nodes with a size */
};

/* `size` is 0 unless it is known already. */
static void add_node(struct growth *growth, const struct tree_node *node, uint32_t parent,
                     double size)
{
    uint32_t index = (uint32_t)array_count(&growth->top.nodes);
    if (!node->has_children)
        size = 0;
    else if (size == 0)
        size = growth->measure(growth->context, node);
    array_append(&growth->top.nodes, &(struct top_node){*node, parent, size}, 1);
    if (size > 0)
        array_append(&growth->closed, &index, 1);
}

static void open_node(struct growth *growth, uint32_t index)
{
    struct top_node *parent = tree_top_node(&growth->top, index);
    UT_array children = call_tree_children(growth->tree, &parent->node);
    /* Most nodes hand all their stacks to one child, which is then as large. */
    bool is_chain = array_count(&children) == 1 && parent->node.first_stack == NO_TREE_STACK;
    double size = is_chain ? parent->size : 0;
    parent->size = 0;
    ARRAY_EACH (const struct tree_node, child, &children)
        add_node(growth, child, index, size);
    array_free(&children);
}

/* Also drops from `closed` the nodes that have been opened. */
static double find_largest_closed(struct growth *growth)
{
    double largest = 0;
    ARRAY_KEEP_IF(uint32_t, index, &growth->closed, tree_top_node(&growth->top, *index)->size > 0);
    ARRAY_EACH (const uint32_t, index, &growth->closed)
        largest = MAX(largest, tree_top_node(&growth->top, *index)->size);
    return largest;
}

struct tree_top tree_top_create(struct call_tree *tree, size_t most_nodes, node_measure *measure,
                                void *context)
{
    struct growth growth = {
        tree, measure, context, {ARRAY_OF(struct top_node)}, ARRAY_OF(uint32_t)};
    struct tree_top *top = &growth.top;
    struct tree_node root = call_tree_root(tree);
    add_node(&growth, &root, 0, 0);
    while ((top->largest_cut = find_largest_closed(&growth)) > 0 &&
           array_count(&top->nodes) < most_nodes) {
        for (size_t i = 0; i < array_count(&growth.closed) && array_count(&top->nodes) < most_nodes;
             i++) {
            uint32_t index = *(uint32_t *)array_at(&growth.closed, i);
            if (tree_top_node(top, index)->size >= ROUND_SHARE * top->largest_cut)
                open_node(&growth, index);
        }
    }
    array_free(&growth.closed);
    return *top;
}

void tree_top_free(struct tree_top *top)
{
    array_free(&top->nodes);
}
