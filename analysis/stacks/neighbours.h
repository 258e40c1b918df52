/* One function's callers and callees. The function can be a whole module. */
#pragma once

#include "analysis/stacks/call_tree.h"

/*
 * Each figure counts a stack once, however often a function recurs in it. The nodes borrow the
 * profile's names, and belong to no tree.
 */
struct neighbours {
    struct tree_node function;
    UT_array callers; /* struct tree_node, largest first */
    UT_array callees;
};

struct neighbours neighbours_find(const struct profile *profile, const struct usage *usage,
                                  const struct function *function, enum grouping grouping);
void neighbours_free(struct neighbours *neighbours);
