/* A profile as a call tree, and as one function's callers and callees. */
#ifndef ANALYSIS_STACKS_TREE_H
#define ANALYSIS_STACKS_TREE_H

#include "analysis/stacks/profile.h"

struct tree_node {
    struct tree_node *parent;
    const void *subject; /* a struct function or, right under the root, a struct process */
    const char *name;
    uint64_t count;
    int64_t amount;
    uint64_t own_count; /* of the stacks that end here */
    int64_t own_amount;
    double estimate;   /* of CPU time, from each thread's CPU Usage */
    UT_array children; /* struct tree_node *, largest first */

    size_t order;
    const struct stack *latest;
};

struct tree {
    struct tree_node root;
    struct pool nodes;
};

struct tree *tree_create(const struct profile *profile, bool is_bottom_up);
/*
 * The root is the stacks that hold the function, and its children are the callers or the callees.
 * Each of those counts once for a stack, however often it recurs there.
 */
struct tree *tree_of_neighbours(const struct profile *profile, const struct function *function,
                                bool wants_callers);
void tree_free(struct tree *tree);

#endif
