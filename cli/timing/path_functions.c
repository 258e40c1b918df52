/* The functions that were sampled while their threads ran on a critical path. */
#include "analysis/stacks/call_tree.h"
#include "cli/timing/path.h"
#include "cli/views/completeness.h"
#include "cli/views/rows.h"

/* In a bottom-up tree, a process's children are its sampled functions. */
static int compare_functions(const void *left, const void *right)
{
    const struct tree_node *a = *(const struct tree_node *const *)left;
    const struct tree_node *b = *(const struct tree_node *const *)right;
    int order = a->amount != b->amount ? COMPARE(b->amount, a->amount) : strcmp(a->name, b->name);
    return order ? order : lifetime_compare(&a->parent->process->life, &b->parent->process->life);
}

static UT_array list_functions(const struct call_tree *tree)
{
    UT_array functions = ARRAY_OF(const struct tree_node *);
    for (const struct tree_node *process = tree->root.first_child; process;
         process = process->next_sibling) {
        for (const struct tree_node *node = process->first_child; node; node = node->next_sibling)
            array_append(&functions, &node, 1);
    }
    array_sort(&functions, compare_functions);
    return functions;
}

static struct cell cell_main_caller(const struct tree_node *function)
{
    UT_array callers = tree_node_children(function);
    struct cell cell = array_count(&callers) > 0
                           ? cell_text((*(const struct tree_node **)array_first(&callers))->name)
                           : UNKNOWN;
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
    ARRAY_EACH_POINTER (const struct tree_node, function, &functions) {
        const struct process *process = function->parent->process;
        TABLE_CELLS(table, cell_integer(function->amount),
                    cell_percent((double)function->amount, (double)view->path->times.total),
                    cell_count(function->count), cell_text(function->name),
                    cell_main_caller(function), cell_taking(process_label(process)),
                    cell_integer(id_number(process->life.id)), cell_text(process->name));
    }
    table_hide_if_empty(table);
    /* That these few samples lack stacks is no sign that none were recorded. */
    if (view->profile->with_stack > 0 || !view->profile->has_stack_records)
        document_stack_coverage(document, view->profile, view->grouping);
    array_free(&functions);
    call_tree_free(tree);
}
