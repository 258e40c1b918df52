/* The functions that were sampled while their threads ran on a critical path. */
#include "analysis/stacks/call_tree.h"
#include "cli/timing/path.h"
#include "cli/views/completeness.h"
#include "cli/views/rows.h"

struct sampled_function {
    struct tree_node node;
    const struct process *process;
};

static int compare_functions(const void *left, const void *right)
{
    const struct sampled_function *a = left;
    const struct sampled_function *b = right;
    int order = a->node.amount != b->node.amount ? COMPARE(b->node.amount, a->node.amount)
                                                 : strcmp(a->node.name, b->node.name);
    return order ? order : lifetime_compare(&a->process->life, &b->process->life);
}

/* In a bottom-up tree, a process's children are its sampled functions. */
static UT_array list_functions(struct call_tree *tree)
{
    UT_array functions = ARRAY_OF(struct sampled_function);
    struct tree_node root = call_tree_root(tree);
    UT_array processes = call_tree_children(tree, &root);
    ARRAY_EACH (struct tree_node, process, &processes) {
        UT_array children = call_tree_children(tree, process);
        ARRAY_EACH (const struct tree_node, node, &children)
            array_append(&functions, &(struct sampled_function){*node, process->process}, 1);
        array_free(&children);
    }
    array_free(&processes);
    array_sort(&functions, compare_functions);
    return functions;
}

static struct cell cell_main_caller(struct call_tree *tree, struct tree_node *function)
{
    UT_array callers = call_tree_children(tree, function);
    const struct tree_node *largest = array_first(&callers);
    struct cell cell = cell_text(largest ? largest->name : NULL);
    array_free(&callers);
    return cell;
}

void path_add_functions(const struct path_view *view, struct document *document)
{
    const struct usage *usage = view->summary->usage;
    struct call_tree *tree = call_tree_create(true, view->grouping, false);
    call_tree_add(tree, view->profile, usage);
    UT_array functions = list_functions(tree);
    document_section(document, "Functions sampled on the path", array_count(&functions),
                     view->limit, usage->has.weight ? NULL : "samples");
    array_truncate(&functions, view->limit);

    struct table *table = document_table(document, table_create("functions"));
    TABLE_COLUMNS(table, {"Weight", "weight_ms", COLUMN_TIME}, {"%", "percent", COLUMN_NUMBER},
                  {NULL, "samples", COLUMN_COUNT}, {"Function", "name", COLUMN_TEXT},
                  {"Main caller", "main_caller", COLUMN_TEXT}, {"Process", NULL, COLUMN_TEXT},
                  {NULL, "pid", COLUMN_ID}, {NULL, "process", COLUMN_TEXT});
    ARRAY_EACH (struct sampled_function, sampled, &functions) {
        struct tree_node *function = &sampled->node;
        const struct process *process = sampled->process;
        TABLE_CELLS(table, cell_integer(function->amount),
                    cell_percent((double)function->amount, (double)view->path->times.total),
                    cell_count(function->count), cell_text(function->name),
                    cell_main_caller(tree, function), cell_taking(process_label(process)),
                    cell_integer(id_number(process->life.id)), cell_text(process->name));
    }
    table_hide_if_empty(table);
    /* That these few samples lack stacks is no sign that none were recorded. */
    if (view->profile->with_stack > 0 || !view->profile->has_stack_records)
        document_stack_coverage(document, view->profile, view->grouping);
    array_free(&functions);
    call_tree_free(tree);
}
