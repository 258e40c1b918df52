/* The selected processes and all their descendants, each under the one that started it. */
#pragma once

#include "analysis/usage/summary.h"

/* Of one process, or of several. */
struct tree_sum {
    uint64_t processes;
    int64_t times[MEASURES];
};

struct process_node {
    const struct process *process;
    const struct process_node *parent; /* NULL at the top */
    size_t depth;
    struct tree_sum own;
    struct tree_sum subtree; /* its own included */
    int64_t rank;            /* these two are from process_tree_arrange() */
    bool is_left_out;
};

struct process_tree {
    struct process_node *nodes; /* by process index */
    size_t node_count;
    /* These hold struct process_node *. */
    UT_array tops;
    UT_array *children; /* by process index */
    UT_array order;     /* depth first */
};

/* The first three are figures of a subtree. */
enum tree_order {
    TREE_BY_CPU_USAGE,
    TREE_BY_WEIGHT,
    TREE_BY_PROCESSES,
    TREE_BY_START,
    TREE_BY_NAME,
    TREE_BY_PID,
};

struct process_tree process_tree_create(const struct summary *summary);
void process_tree_free(struct process_tree *tree);

/*
 * Keeps the `limit` subtrees that are largest by `size`, one of the first three orders. They
 * include their own ancestors. Then sorts each process's children, with those that are left out
 * last.
 */
void process_tree_arrange(struct process_tree *tree, enum tree_order size, size_t limit,
                          enum tree_order order);

void tree_sum_add(struct tree_sum *total, const struct tree_sum *part);
