#include "analysis/stacks/call_tree.h"

/* What a node stands for: a process or a function. Labels are numbered from 1. */
struct label {
    const char *name;
    const char *module;
    const struct process *process;
    /* While a node's children are being found: its child with this label, and that one's last
     * stack. */
    uint32_t child; /* from 1 */
    uint32_t last_stack;
};

struct factor {
    size_t series;
    double value;
};

struct call_tree *call_tree_create(bool is_bottom_up, enum grouping grouping, bool merges_processes)
{
    return NEW(struct call_tree, is_bottom_up, grouping, merges_processes,
               .stacks = ARRAY_OF(struct tree_stack), .factors = ARRAY_OF(struct factor),
               .packed = ARRAY_OF(uint8_t), .packer = NEW_PACKER, .labels = ARRAY_OF(struct label),
               .label_numbers = MAP_OF(uint32_t), .names = MAP_OF(char));
}

void call_tree_drop_stacks(struct call_tree *tree)
{
    array_free(&tree->stacks);
    array_free(&tree->packed);
    packer_free(&tree->packer);
}

void call_tree_free(struct call_tree *tree)
{
    if (!tree)
        return;
    call_tree_drop_stacks(tree);
    array_free(&tree->factors);
    array_free(&tree->labels);
    map_free(&tree->label_numbers);
    map_free(&tree->names);
    free(tree);
}

static const char *copy_name(struct call_tree *tree, const char *name)
{
    return name ? map_key(map_get_text(&tree->names, name)) : NULL;
}

static uint32_t label_number(struct call_tree *tree, const char *name, const char *module,
                             const struct process *process)
{
    struct label label = {copy_name(tree, name), copy_name(tree, module), process};
    uint32_t *number = map_get(&tree->label_numbers, &label, offsetof(struct label, child));
    if (!*number) {
        array_append(&tree->labels, &label, 1);
        *number = (uint32_t)array_count(&tree->labels);
    }
    return *number;
}

/* One profile, while it is being added to a tree. */
struct addition {
    struct call_tree *tree;
    struct function_list list;
    uint32_t *function_labels; /* by the function's number; 0 until it has one */
    UT_array labels;           /* uint32_t, of the latest stack */
};

static void find_labels(struct addition *addition, const struct stack *stack)
{
    struct call_tree *tree = addition->tree;
    const struct process *process = merged_process(&tree->merging, stack->thread->process);
    *(uint32_t *)array_push(&addition->labels) =
        label_number(tree, process->name, NULL, tree->merges_processes ? NULL : process);
    size_t depth;
    const struct function *const *functions = function_list_fill(&addition->list, stack, &depth);
    for (size_t i = 0; i < depth; i++) {
        const struct function *function = functions[tree->is_bottom_up ? i : depth - 1 - i];
        uint32_t *label = &addition->function_labels[function->number];
        if (!*label)
            *label = label_number(tree, function->name, function->module, NULL);
        ARRAY_ADD(uint32_t, &addition->labels, *label);
    }
}

void call_tree_add(struct call_tree *tree, const struct profile *profile, const struct usage *usage)
{
    size_t number = array_count(&tree->factors);
    struct addition addition = {
        tree, function_list_create(tree->grouping),
        memory_alloc(frame_table_function_count(&profile->frames) + 1, sizeof(uint32_t)),
        ARRAY_OF(uint32_t)};
    array_append(&tree->factors, &(struct factor){0, 1}, 1);
    ARRAY_EACH_POINTER (const struct stack, stack, &profile->stacks) {
        *(struct tree_stack *)array_push(&tree->stacks) =
            (struct tree_stack){array_count(&tree->packed), .profile = (uint32_t)number,
                                .count = stack->count, .amount = stack->amount,
                                .estimate = usage_estimate(usage, stack->thread, stack->count)};
        /* A stack without labels is in no node. */
        array_truncate(&addition.labels, 0);
        if (!selection_omits_idle(profile->scope.selection, stack->thread->process))
            find_labels(&addition, stack);
        packer_pack(&tree->packer, array_first(&addition.labels), array_count(&addition.labels),
                    &tree->packed);
    }
    function_list_free(&addition.list);
    free(addition.function_labels);
    array_free(&addition.labels);
}

void call_tree_scale(struct call_tree *tree, size_t profile, size_t series, double factor)
{
    *(struct factor *)array_at(&tree->factors, profile) = (struct factor){series, factor};
}

void tree_node_add(struct tree_node *node, const struct tree_stack *stack, bool is_own)
{
    node->count += stack->count;
    node->amount += stack->amount;
    node->estimate += stack->estimate;
    if (is_own) {
        node->own_count += stack->count;
        node->own_amount += stack->amount;
    }
}

static void read_label(const struct call_tree *tree, struct tree_stack *stack)
{
    packer_next(&tree->packer, array_at(&tree->packed, stack->start), &stack->at);
}

/* The stack's label for this node has been read, and so has the one after. */
static void add_stack(const struct call_tree *tree, struct tree_node *node,
                      const struct tree_stack *stack, bool is_own)
{
    const struct factor *factor = array_at(&tree->factors, stack->profile);
    double scaled = factor->value * (double)stack->amount;
    tree_node_add(node, stack, is_own);
    node->scaled[factor->series] += scaled;
    if (is_own)
        node->own_scaled[factor->series] += scaled;
    node->has_children |= stack->at.number != 0;
}

struct tree_node call_tree_root(struct call_tree *tree)
{
    struct tree_node root = {0};
    uint32_t *link = &root.first_stack;
    for (uint32_t number = 0; number < array_count(&tree->stacks); number++) {
        struct tree_stack *stack = call_tree_stack(tree, number);
        stack->at = (struct unpacking){0};
        read_label(tree, stack);
        if (stack->at.number == 0)
            continue;
        add_stack(tree, &root, stack, false);
        *link = number;
        link = &stack->next;
    }
    *link = NO_TREE_STACK;
    return root;
}

/* Moves a stack to the end of the list of the child that it goes on to. */
static void move_to_child(struct call_tree *tree, const struct tree_node *parent, uint32_t number,
                          UT_array *children, UT_array *labels)
{
    struct tree_stack *stack = call_tree_stack(tree, number);
    struct label *label = array_at(&tree->labels, stack->at.number - 1);
    if (label->child) {
        call_tree_stack(tree, label->last_stack)->next = number;
    } else {
        *(struct tree_node *)array_push(children) =
            (struct tree_node){label->name, label->module, label->process, .first_stack = number};
        array_append(labels, &label, 1);
        label->child = (uint32_t)array_count(children);
    }
    label->last_stack = number;
    stack->next = NO_TREE_STACK;
    read_label(tree, stack);
    bool is_leaf = tree->is_bottom_up ? label->module && !parent->module : stack->at.number == 0;
    add_stack(tree, array_at(children, label->child - 1), stack, is_leaf);
}

UT_array call_tree_children(struct call_tree *tree, struct tree_node *node)
{
    UT_array children = ARRAY_OF(struct tree_node);
    UT_array labels = ARRAY_OF(struct label *);
    for (uint32_t *link = &node->first_stack, number; (number = *link) != NO_TREE_STACK;) {
        struct tree_stack *stack = call_tree_stack(tree, number);
        if (stack->at.number == 0) {
            link = &stack->next;
        } else {
            *link = stack->next;
            move_to_child(tree, node, number, &children, &labels);
        }
    }
    ARRAY_EACH_POINTER (struct label, label, &labels)
        label->child = 0;
    array_free(&labels);
    tree_nodes_sort(&children);
    return children;
}

static int compare_nodes(const void *left, const void *right)
{
    const struct tree_node *a = left;
    const struct tree_node *b = right;
    int order = COMPARE(tree_node_size(b), tree_node_size(a));
    return order ? order : COMPARE(a->first_stack, b->first_stack);
}

void tree_nodes_sort(UT_array *nodes)
{
    array_sort(nodes, compare_nodes);
}
