/*
 * Profiles as a call tree, or as one function's callers and callees. A tree copies its names, so it
 * can add up the profiles of several traces, and outlive them.
 */
#pragma once

#include "analysis/stacks/function_list.h"
#include "analysis/usage/programs.h"

enum {
    TREE_SERIES = 2 /* enough to compare one set of profiles with another */
};

struct tree_node {
    struct tree_node *parent; /* NULL for the root, whose children are processes */
    const char *name;
    const char *module;            /* NULL for a process */
    const struct process *process; /* NULL for a function, and with `merges_processes` */
    size_t number;                 /* from 1, in order of creation; the root's is 0 */
    uint64_t count;
    int64_t amount;
    uint64_t own_count; /* of the stacks that end here */
    int64_t own_amount;
    double estimate;            /* of CPU time, from each thread's CPU Usage */
    double scaled[TREE_SERIES]; /* the amount, with each profile's own factor */

    struct tree_node *first_child;
    struct tree_node *next_sibling;
    const struct stack *latest; /* the last that was added to it */
};

struct call_tree {
    bool is_bottom_up;
    enum grouping grouping;
    bool merges_processes;  /* all those of one name, in any number of traces */
    struct merging merging; /* otherwise only these; it starts empty */
    struct tree_node root;
    struct map nodes;
    struct map names;
};

struct call_tree *call_tree_create(bool is_bottom_up, enum grouping grouping,
                                   bool merges_processes);
void call_tree_free(struct call_tree *tree);

/* Adds the profile to the first series. Idle counts only if the selection names it. */
void call_tree_add(struct call_tree *tree, const struct profile *profile,
                   const struct usage *usage);

/* What one profile has at the ends of its stacks. */
struct tree_leaf {
    struct tree_node *node;
    int64_t amount;
    const struct stack *stack; /* valid only as long as the profile */
};

/*
 * For a profile whose series or factor is not yet known: it is in no series until its leaves are
 * given to call_tree_scale(). The caller frees the array.
 */
UT_array call_tree_add_unscaled(struct call_tree *tree, const struct profile *profile,
                                const struct usage *usage);
void call_tree_scale(const UT_array *leaves, size_t series, double scale);

/*
 * The root is the stacks that hold the function, and its children are the callers or the callees.
 * Each of those counts once for a stack, however often it recurs there. The function can
 * be a whole module.
 */
struct call_tree *call_tree_of_neighbours(const struct profile *profile, const struct usage *usage,
                                          const struct function *function, enum grouping grouping,
                                          bool wants_callers);

/* Both return an array of struct tree_node *, largest first, which the caller frees. */
UT_array tree_node_children(const struct tree_node *node);
/* Every node but the root. A parent comes before its children. */
UT_array call_tree_nodes(const struct call_tree *tree);
