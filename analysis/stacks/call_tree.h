/*
 * Profiles as a call tree. A whole tree can have a node for every frame of every stack, so none is
 * built: the tree holds its stacks packed, and works out a node's children when they are asked for.
 * It copies its names, so it can add up the profiles of several traces, and outlive them.
 */
#pragma once

#include "analysis/stacks/function_list.h"
#include "analysis/usage/programs.h"

enum {
    TREE_SERIES = 2 /* enough to compare one set of profiles with another */
};

#define NO_TREE_STACK UINT32_MAX

struct tree_node {
    const char *name;              /* NULL for the root, whose children are processes */
    const char *module;            /* NULL for a process */
    const struct process *process; /* NULL for a function, and with `merges_processes` */
    uint64_t count;
    int64_t amount;
    uint64_t own_count; /* of the stacks whose leaf is here */
    int64_t own_amount;
    double estimate;            /* of CPU time, from each thread's CPU Usage */
    double scaled[TREE_SERIES]; /* the amount, with each profile's own factor */
    double own_scaled[TREE_SERIES];
    uint32_t first_stack; /* see TREE_EACH_STACK */
    bool has_children;
};

/* The tree's stacks are numbered from 0, in the order of the profiles and of their `stacks`. */
struct tree_stack {
    size_t start;        /* in the tree's `packed` */
    struct unpacking at; /* has just read the label below its node; 0 if it ends there */
    uint32_t next;       /* of the same node */
    uint32_t profile;
    uint64_t count;
    int64_t amount;
    double estimate;
};

struct call_tree {
    bool is_bottom_up;
    enum grouping grouping;
    bool merges_processes;  /* all those of one name, in any number of traces */
    struct merging merging; /* otherwise only these; it starts empty */

    UT_array stacks;
    UT_array factors; /* of each profile */
    UT_array packed;  /* each stack's labels, from the root's child down */
    struct packer packer;
    UT_array labels;
    struct map label_numbers;
    struct map names;
};

struct call_tree *call_tree_create(bool is_bottom_up, enum grouping grouping,
                                   bool merges_processes);
/* Frees most of its memory. Its nodes keep their names and figures. */
void call_tree_drop_stacks(struct call_tree *tree);
void call_tree_free(struct call_tree *tree);

/* Idle counts only if the selection names it. */
void call_tree_add(struct call_tree *tree, const struct profile *profile,
                   const struct usage *usage);
/* Profiles are numbered from 0. Each starts in the first series, with a factor of 1. */
void call_tree_scale(struct call_tree *tree, size_t profile, size_t series, double factor);

/* Starts again from the top. Nodes from before then keep their figures, but have no stacks. */
struct tree_node call_tree_root(struct call_tree *tree);
/*
 * Returns an array of struct tree_node, largest first, which the caller frees. Call it once for a
 * node: its stacks move on to the children, but for those that end in it.
 */
UT_array call_tree_children(struct call_tree *tree, struct tree_node *node);

static inline struct tree_stack *call_tree_stack(const struct call_tree *tree, uint32_t number)
{
    return (struct tree_stack *)array_first(&tree->stacks) + number;
}

/* Goes through the numbers of a node's stacks. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments form a declaration. */
#define TREE_EACH_STACK(number, tree, node)                              \
    for (uint32_t number = (node)->first_stack; number != NO_TREE_STACK; \
         number = call_tree_stack(tree, number)->next)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Adds to all but the scaled figures. */
void tree_node_add(struct tree_node *node, const struct tree_stack *stack, bool is_own);
/* Sorts an array of nodes, largest first and then by `first_stack`. */
void tree_nodes_sort(UT_array *nodes);

static inline double tree_node_size(const struct tree_node *node)
{
    return node->scaled[0] + node->scaled[1];
}
