/* As much of a call tree as a flame graph has room for, from the root down. */
#pragma once

#include "analysis/stacks/call_tree.h"

struct top_node {
    struct tree_node node; /* its stacks are those that go on to no node of the top */
    uint32_t parent;
    double size; /* as it was measured; 0 unless it has children that the top lacks */
};

struct tree_top {
    UT_array nodes;     /* struct top_node; the root is first, and each comes after its parent */
    double largest_cut; /* the size of the largest node whose children are left out, or 0 */
};

/* It goes by the node's stacks alone, and no node may measure more than its parent. */
typedef double node_measure(void *context, const struct tree_node *node);

/*
 * Adds the children of the largest nodes first, until there are about `most_nodes`. A node that
 * measures 0 gets no children. The top borrows the tree's names.
 */
struct tree_top tree_top_create(struct call_tree *tree, size_t most_nodes, node_measure *measure,
                                void *context);
void tree_top_free(struct tree_top *top);

static inline struct top_node *tree_top_node(const struct tree_top *top, size_t index)
{
    return array_at(&top->nodes, index);
}
