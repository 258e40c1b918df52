#include "analysis/usage/process_tree.h"
#include "cli/output/delivery.h"
#include "cli/output/numbers.h"
#include "cli/views/columns.h"
#include "cli/views/header.h"
#include "cli/views/obstacles.h"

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

/* People get one measure, and programs both. */
static void add_columns(struct table *table, const struct input *input, bool shows_usage)
{
    TABLE_COLUMNS(table, {"Process", NULL, COLUMN_TEXT}, {NULL, "depth", COLUMN_COUNT});
    columns_add_process(table);
    TABLE_COLUMNS(table, {NULL, "parent_pid", COLUMN_ID}, {"Start (s)", NULL, COLUMN_MOMENT},
                  {"End (s)", NULL, COLUMN_MOMENT}, {"Exit code", NULL, COLUMN_TEXT},
                  {NULL, "exit_code", COLUMN_ID}, column_command_line(input->request),
                  {shows_usage ? "CPU Usage" : NULL, "cpu_usage_ms", COLUMN_TIME},
                  {shows_usage ? NULL : "Weight", "weight_ms", COLUMN_TIME},
                  {shows_usage ? "Subtree" : NULL, "subtree_cpu_usage_ms", COLUMN_TIME},
                  {shows_usage ? NULL : "Subtree", "subtree_weight_ms", COLUMN_TIME},
                  {"Processes", "subtree_processes", COLUMN_COUNT, .is_optional = true});
}

static UT_array list_lines(const struct process_tree *tree, bool sums_rest)
{
    UT_array lines = ARRAY_OF(struct line);
    struct line *rest = NULL;
    ARRAY_EACH_POINTER (const struct process_node, node, &tree->order) {
        if (!node->is_left_out) {
            array_append(&lines, &(struct line){node, node->depth}, 1);
            rest = NULL;
        } else if (sums_rest && (!rest || node->depth <= rest->depth)) {
            if (!rest || node->depth < rest->depth)
                *(rest = array_push(&lines)) = (struct line){.depth = node->depth};
            tree_sum_add(&rest->rest, &node->subtree);
        }
    }
    return lines;
}

static enum exit_code show_tree(struct input *input, const struct arguments *arguments)
{
    const struct measures *has = &input->summary->usage->has;
    enum tree_order by_time = has->cpu_usage ? TREE_BY_CPU_USAGE : TREE_BY_WEIGHT;
    /* The choices of --sort are in the order of the enum. */
    enum tree_order order = (enum tree_order)option_integer(arguments, OPTION_SORT, by_time);
    if (option_is_set(arguments, OPTION_SORT) && order <= TREE_BY_WEIGHT &&
        !(order == TREE_BY_WEIGHT ? has->weight : has->cpu_usage)) {
        struct error error;
        error_set(&error, ERROR_UNFIT, "--sort: the trace has no %s",
                  measure_name(order == TREE_BY_WEIGHT ? MEASURE_WEIGHT : MEASURE_CPU_USAGE));
        return input_fail(input, &error);
    }
    struct process_tree tree = process_tree_create(input->summary);
    size_t limit = row_limit(arguments, DEFAULT_ROWS);
    process_tree_arrange(&tree, order <= TREE_BY_PROCESSES ? order : by_time, limit, order);
    struct tree_view view = {input, list_lines(&tree, !is_for_programs(arguments))};
    struct document *document = input_document(input);
    document_say(document, "Times in ms. A subtree is a process and all its descendants. A start, "
                           "an end or an exit code is - if the trace does not hold it.");
    if (input->summary->split_processes)
        document_say(document, "The figures are of whole processes, with all their services.");
    struct table *table = document->csv_table = document_table(document, table_create("processes"));
    add_columns(table, input, has->cpu_usage && order != TREE_BY_WEIGHT);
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
               TAKES(SORT) | TAKES(TOP) | TAKES(SHOW_COMMAND_LINES),
    .helps = {[OPTION_PROCESS] = "Only this process and its descendants",
              [OPTION_SORT] =
                  "The order of each process's children; the first three are of their subtrees",
              [OPTION_TOP] = "Show the N largest subtrees, or with 0 all"},
    .choices = {[OPTION_SORT] = "cpu-usage|weight|processes|start|name|pid",
                [OPTION_FORMAT] = "text|json|csv|markdown"},
    .refusals = {[OPTION_THREAD] = "its rows are whole processes, which --process selects",
                 [OPTION_BY] = BY_PROGRAM,
                 [OPTION_INSTANCES] = BY_PROGRAM},
    .examples = {{"The busiest subtrees", "tree trace.etl"},
                 {"Every process, in the order in which they started",
                  "tree trace.etl --sort start --top 0"},
                 {"All that one program started, with the command lines",
                  "tree trace.etl --process game.exe --top 0 --show-command-lines"}},
    .needs = TAKES_ANY_TRACE,
    .work = show_tree,
};
