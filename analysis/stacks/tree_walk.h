/* A call tree as lines, depth first. Only the branches that are still to come are in memory. */
#pragma once

#include "analysis/stacks/call_tree.h"

struct tree_line {
    struct tree_node node;
    size_t depth;   /* 0 for a process */
    size_t indent;  /* it grows only where the tree forks, so that deep stacks fit */
    bool is_branch; /* it begins one */
};

struct tree_walk {
    size_t count;    /* of lines */
    uint64_t pruned; /* the branches that are left out */

    struct call_tree *tree;
    int64_t least;
    UT_array pending; /* struct tree_line; the last is next */
    struct tree_line line;
    size_t lines_taken;
};

/* Borrows the tree. Leaves out the nodes with less than `least`, and all after `most_lines`. */
struct tree_walk *tree_walk_create(struct call_tree *tree, int64_t least, size_t most_lines);
void tree_walk_free(struct tree_walk *walk);

/* The line is valid until the next call. Going back means starting again, so ask in order. */
const struct tree_line *tree_walk_line(struct tree_walk *walk, size_t index);
