#include "analysis/usage/process_tree.h"
#include "cli/output/delivery.h"
#include "cli/output/numbers.h"
#include "cli/views/columns.h"
#include "cli/views/header.h"

#include <inttypes.h>

enum {
    DEFAULT_ROWS = 30,
    DEEPEST_INDENT = 12,
};

/* A process, or the children of one that are left out. */
struct line {
    const struct process_node *node; /* NULL for those */
    size_t depth;
    struct tree_sum rest;
};

struct tree_view {
    const struct input *input;
    UT_array lines;
};

/* NTSTATUS codes are known by their hexadecimal form. */
static struct cell shown_exit_code(const struct process *process)
{
    if (!process->has_exit_code)
        return UNKNOWN;
    return process->exit_code > UINT16_MAX ? cell_format("0x%08" PRIX32, process->exit_code)
                                           : cell_format("%" PRIu32, process->exit_code);
}

static void add_times(struct table *table, const struct measures *has, const struct tree_sum *sum)
{
    TABLE_CELLS(table, cell_if(has->cpu_usage, cell_integer(sum->times[MEASURE_CPU_USAGE])),
                cell_if(has->weight, cell_integer(sum->times[MEASURE_WEIGHT])));
}

static void add_process(struct table *table, const struct input *input,
                        const struct process *process)
{
    const struct process *parent = process->parent;
    cells_add_process(table, process);
    TABLE_CELLS(table, parent ? cell_integer(id_number(parent->life.id)) : UNKNOWN,
                cell_process_start(process), cell_process_end(process), shown_exit_code(process),
                cell_if(process->has_exit_code, cell_count(process->exit_code)),
                cell_command_line(input->request, process));
}

static void make_line(struct table *table, size_t index, const void *context)
{
    const struct tree_view *view = context;
    const struct measures *has = &view->input->summary->usage->has;
    const struct line *line = array_at(&view->lines, index);
    const struct process_node *node = line->node;
    char *label = node ? process_label(node->process)
                       : text_format("%s more", show_count(line->rest.processes).text);
    TABLE_CELLS(table, cell_format("%*s%s", 2 * (int)MIN(line->depth, DEEPEST_INDENT), "", label),
                cell_count(line->depth));
    free(label);
    if (node) {
        add_process(table, view->input, node->process);
        add_times(table, has, &node->own);
    } else {
        cells_add_name_alone(table, NULL);
        TABLE_CELLS(table, BLANK, BLANK, BLANK, BLANK, BLANK, BLANK, BLANK, BLANK);
    }
    add_times(table, has, node ? &node->subtree : &line->rest);
    TABLE_CELLS(table, cell_count(node ? node->subtree.processes : line->rest.processes));
}

static void add_columns(struct table *table, const struct input *input)
{
    bool has_usage = input->summary->usage->has.cpu_usage;
    TABLE_COLUMNS(table, {"Process", NULL, COLUMN_TEXT}, {NULL, "depth", COLUMN_COUNT});
    columns_add_process(table);
    TABLE_COLUMNS(table, {NULL, "parent_pid", COLUMN_ID}, {"Start (s)", NULL, COLUMN_MOMENT},
                  {"End (s)", NULL, COLUMN_MOMENT}, {"Exit code", NULL, COLUMN_TEXT},
                  {NULL, "exit_code", COLUMN_ID}, column_command_line(input->request),
                  {has_usage ? "CPU Usage" : NULL, "cpu_usage_ms", COLUMN_TIME},
                  {has_usage ? NULL : "Weight", "weight_ms", COLUMN_TIME},
                  {has_usage ? "Subtree" : NULL, "subtree_cpu_usage_ms", COLUMN_TIME},
                  {has_usage ? NULL : "Subtree", "subtree_weight_ms", COLUMN_TIME},
                  {"Processes", "subtree_processes", COLUMN_COUNT, .is_optional = true});
}

/* Keeps the `limit` busiest subtrees, which include their own ancestors. */
static UT_array choose_lines(const struct process_tree *tree, size_t limit, bool sums_rest)
{
    UT_array ranked = ARRAY_OF(struct process_node *);
    UT_array lines = ARRAY_OF(struct line);
    array_append(&ranked, array_first(&tree->order), array_count(&tree->order));
    array_sort(&ranked, process_node_compare);
    const void *first_left_out = limit < array_count(&ranked) ? array_at(&ranked, limit) : NULL;
    struct line *rest = NULL;
    ARRAY_EACH (const struct process_node *, at, &tree->order) {
        const struct process_node *node = *at;
        if (!first_left_out || process_node_compare(at, first_left_out) < 0) {
            array_append(&lines, &(struct line){node, node->depth}, 1);
            rest = NULL;
        } else if (sums_rest && (!rest || node->depth <= rest->depth)) {
            if (!rest || node->depth < rest->depth)
                *(rest = array_push(&lines)) = (struct line){.depth = node->depth};
            tree_sum_add(&rest->rest, &node->subtree);
        }
    }
    array_free(&ranked);
    return lines;
}

static enum exit_code show_tree(struct input *input, const struct arguments *arguments)
{
    struct process_tree tree = process_tree_create(input->summary);
    size_t limit = row_limit(arguments, DEFAULT_ROWS);
    struct tree_view view = {input, choose_lines(&tree, limit, !is_for_programs(arguments))};
    struct document *document = input_document(input);
    document_say(document, "Times in ms. A subtree is a process and all its descendants. A start, "
                           "an end or an exit code is - if the trace does not hold it.");
    if (input->summary->split_processes)
        document_say(document, "The figures are of whole processes, with all their services.");
    struct table *table = document->csv_table = document_table(document, table_create("processes"));
    add_columns(table, input);
    table_make_rows(table, array_count(&view.lines), make_line, &view);
    size_t left_out = array_count(&tree.order) - MIN(limit, array_count(&tree.order));
    record_add(document_table(document, record_create("")), NULL, "processes_left_out",
               COLUMN_COUNT, cell_count(left_out));
    if (left_out > 0)
        document_say(document, "--top 0 shows every process.");
    ARRAY_EACH (const struct line, line, &view.lines) {
        if (line->node)
            document_command_line(document, input->request, line->node->process);
    }
    enum exit_code code = deliver(arguments, input->name, document);
    array_free(&view.lines);
    process_tree_free(&tree);
    return code;
}

#define BY_PROGRAM "\"etlcmp TRACE --by program\" adds up each program's processes"

const struct command tree_command = {
    .name = "tree",
    .usages = {"tree TRACE [OPTIONS]"},
    .summary = "Show which process started which, and the CPU time of each subtree",
    .options = ONE_TRACE_OPTIONS | (SELECTING_OPTIONS & ~TAKES(THREAD)) | TAKES(EXCLUDE_DPC_ISR) |
               TAKES(TOP) | TAKES(SHOW_COMMAND_LINES),
    .helps = {[OPTION_PROCESS] = "Only this process and its descendants"},
    .choices = {[OPTION_FORMAT] = "text|json|csv|markdown"},
    .refusals = {[OPTION_THREAD] = "its rows are whole processes, which --process selects",
                 [OPTION_BY] = BY_PROGRAM,
                 [OPTION_INSTANCES] = BY_PROGRAM,
                 [OPTION_SORT] =
                     "each process stays under its parent, and --format csv is a flat table"},
    .examples = {{"The busiest subtrees", "tree trace.etl"},
                 {"All that one program started, with the command lines",
                  "tree trace.etl --process game.exe --top 0 --show-command-lines"}},
    .needs = TAKES_ANY_TRACE,
    .work = show_tree,
};
