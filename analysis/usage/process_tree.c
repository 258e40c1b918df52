#include "analysis/usage/process_tree.h"

#include <strings.h>

void tree_sum_add(struct tree_sum *total, const struct tree_sum *part)
{
    total->processes += part->processes;
    for (enum measure measure = 0; measure < MEASURES; measure++)
        total->times[measure] += part->times[measure];
}

/* Reused IDs can make processes seem to be each other's parents. Such a circle is cut. */
static void link_parents(struct process_node *nodes, const struct machine *machine)
{
    const struct process **reached_from =
        memory_alloc(machine_process_count(machine), sizeof(const struct process *));
    EACH_PROCESS (start, machine) {
        for (const struct process *at = start; at && !reached_from[at->life.index];) {
            const struct process *parent = process_parent(at);
            reached_from[at->life.index] = start;
            if (parent && (!process_exists(parent) || reached_from[parent->life.index] == start))
                parent = NULL;
            nodes[at->life.index].parent = parent ? &nodes[parent->life.index] : NULL;
            at = parent;
        }
    }
    free(reached_from);
}

/* By process index, each one's children. The last array has the processes without a parent. */
static UT_array *list_children(struct process_node *nodes, const struct machine *machine)
{
    size_t count = machine_process_count(machine);
    UT_array *children = memory_alloc(count + 1, sizeof *children);
    for (size_t i = 0; i <= count; i++)
        children[i] = ARRAY_OF(struct process_node *);
    for (struct process_node *node = nodes; node < nodes + count; node++) {
        if (process_exists(node->process))
            array_append(&children[node->parent ? (size_t)(node->parent - nodes) : count], &node,
                         1);
    }
    return children;
}

/* Without recursion, since a chain of processes can be very long. */
static UT_array depth_first(const UT_array *tops, const UT_array *children)
{
    UT_array order = ARRAY_OF(struct process_node *);
    UT_array pending = ARRAY_OF(struct process_node *);
    for (const UT_array *next = tops;;) {
        for (size_t i = array_count(next); i-- > 0;)
            array_append(&pending, array_at(next, i), 1);
        if (array_count(&pending) == 0)
            break;
        struct process_node *node =
            *(struct process_node **)array_at(&pending, array_count(&pending) - 1);
        array_truncate(&pending, array_count(&pending) - 1);
        node->depth = node->parent ? node->parent->depth + 1 : 0;
        array_append(&order, &node, 1);
        next = &children[node->process->life.index];
    }
    array_free(&pending);
    return order;
}

/* The selected processes that have no selected ancestor. It cuts them off from their parents. */
static UT_array find_tops(const UT_array *order, const struct selection *selection)
{
    UT_array tops = ARRAY_OF(struct process_node *);
    size_t top_depth = SIZE_MAX; /* of the top whose descendants are being passed */
    ARRAY_EACH_POINTER (struct process_node, node, order) {
        if (node->depth > top_depth)
            continue;
        top_depth = SIZE_MAX;
        if (selection_has_process(selection, node->process) && node->subtree.processes > 0 &&
            (selection->narrows || !process_is_idle(node->process))) {
            top_depth = node->depth;
            node->parent = NULL;
            node->depth = 0;
            array_append(&tops, &node, 1);
        }
    }
    return tops;
}

struct process_tree process_tree_create(const struct summary *summary)
{
    const struct machine *machine = summary->scope.machine;
    size_t count = machine_process_count(machine);
    struct process_node *nodes = memory_alloc(count, sizeof *nodes);
    EACH_PROCESS (process, machine) {
        const struct figures *figures = whole_process_figures(summary->usage, process);
        const struct range *range = &summary->usage->request.range;
        bool is_in_range = range_overlap(range, process->alive) > 0 ||
                           range_holds(range, process->alive.start) ||
                           figures_show_activity(figures);
        struct tree_sum own = {
            is_in_range,
            {[MEASURE_CPU_USAGE] = figures->cpu_usage, [MEASURE_WEIGHT] = figures->weight}};
        nodes[process->life.index] = (struct process_node){process, .own = own, .subtree = own};
    }
    link_parents(nodes, machine);
    UT_array *children = list_children(nodes, machine);
    UT_array all = depth_first(&children[count], children);
    for (size_t i = array_count(&all); i-- > 0;) {
        struct process_node *node = *(struct process_node **)array_at(&all, i);
        ARRAY_KEEP_IF(struct process_node *, child, &children[node - nodes],
                      (*child)->subtree.processes > 0);
        if (node->parent)
            tree_sum_add(&nodes[node->parent - nodes].subtree, &node->subtree);
    }
    UT_array tops = find_tops(&all, summary->scope.selection);
    array_free(&all);
    return (struct process_tree){nodes, count, tops, children, depth_first(&tops, children)};
}

void process_tree_free(struct process_tree *tree)
{
    for (size_t i = 0; i <= tree->node_count; i++)
        array_free(&tree->children[i]);
    free(tree->children);
    free(tree->nodes);
    array_free(&tree->tops);
    array_free(&tree->order);
}

static const struct process_node *node_at(const void *item)
{
    return *(const struct process_node *const *)item;
}

/* The largest subtree first, and a parent before its child. */
static int compare_ranks(const void *left, const void *right)
{
    const struct process_node *a = node_at(left);
    const struct process_node *b = node_at(right);
    if (a->rank != b->rank)
        return COMPARE(b->rank, a->rank);
    return a->depth != b->depth ? COMPARE(a->depth, b->depth)
                                : lifetime_compare(&a->process->life, &b->process->life);
}

/* `order` is what the sort's own key says of the two. */
static int compare_siblings(const void *left, const void *right, int order)
{
    if (node_at(left)->is_left_out != node_at(right)->is_left_out)
        return node_at(left)->is_left_out ? 1 : -1;
    return order ? order : compare_ranks(left, right);
}

static int compare_starts(const void *left, const void *right)
{
    return compare_siblings(
        left, right,
        COMPARE(node_at(left)->process->alive.start, node_at(right)->process->alive.start));
}

static int compare_names(const void *left, const void *right)
{
    return compare_siblings(
        left, right, strcasecmp(node_at(left)->process->name, node_at(right)->process->name));
}

static int compare_pids(const void *left, const void *right)
{
    return compare_siblings(
        left, right,
        lifetime_compare(&node_at(left)->process->life, &node_at(right)->process->life));
}

static void leave_out_smallest(const struct process_tree *tree, enum tree_order size, size_t limit)
{
    UT_array ranked = ARRAY_OF(struct process_node *);
    ARRAY_EACH_POINTER (struct process_node, node, &tree->order) {
        node->rank =
            size == TREE_BY_PROCESSES
                ? (int64_t)node->subtree.processes
                : node->subtree.times[size == TREE_BY_WEIGHT ? MEASURE_WEIGHT : MEASURE_CPU_USAGE];
        array_append(&ranked, &node, 1);
    }
    array_sort(&ranked, compare_ranks);
    size_t place = 0;
    ARRAY_EACH_POINTER (struct process_node, node, &ranked)
        node->is_left_out = place++ >= limit;
    array_free(&ranked);
}

void process_tree_arrange(struct process_tree *tree, enum tree_order size, size_t limit,
                          enum tree_order order)
{
    int (*compare)(const void *, const void *) = order == TREE_BY_START  ? compare_starts
                                                 : order == TREE_BY_NAME ? compare_names
                                                 : order == TREE_BY_PID  ? compare_pids
                                                                         : compare_ranks;
    leave_out_smallest(tree, size, limit);
    array_sort(&tree->tops, compare);
    for (size_t i = 0; i < tree->node_count; i++)
        array_sort(&tree->children[i], compare);
    array_free(&tree->order);
    tree->order = depth_first(&tree->tops, tree->children);
}
