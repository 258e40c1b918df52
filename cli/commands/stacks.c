#include "analysis/stacks/flat_profile.h"
#include "analysis/stacks/function_search.h"
#include "analysis/stacks/neighbours.h"
#include "analysis/stacks/tree_walk.h"
#include "cli/output/console.h"
#include "cli/output/delivery.h"
#include "cli/output/numbers.h"
#include "cli/views/columns.h"
#include "cli/views/completeness.h"
#include "cli/views/header.h"
#include "cli/views/merging.h"
#include "cli/views/rows.h"
#include "cli/views/source.h"

#include <inttypes.h>

enum {
    DEEPEST_INDENT = 16
};

struct tree_view {
    const struct profile *profile;
    const struct usage *usage;
    int64_t least;
    size_t most_rows;
    enum grouping grouping;
    const struct input_request *request;

    uint64_t pruned;
    struct programs *programs; /* the rest is for the tree, and lasts until that is written */
    struct merging merging;
    struct call_tree *tree;
    struct tree_walk *walk;
};

static struct table *start_table(struct document *document, const char *key, const char *heading,
                                 const struct tree_view *view)
{
    bool is_waits = view->profile->kind == PROFILE_WAITS;
    struct table *table = document_table(document, table_create(key));
    TABLE_COLUMNS(
        table, {NULL, "depth", COLUMN_COUNT}, {NULL, "name", COLUMN_TEXT},
        {"%", "percent", COLUMN_NUMBER},
        {is_waits ? "Waited" : "Weight", is_waits ? "waited_ms" : "weight_ms", COLUMN_TIME},
        {is_waits ? "Waits" : NULL, is_waits ? "waits" : "samples", COLUMN_COUNT},
        {is_waits ? NULL : "sd", is_waits ? NULL : "weight_sd_ms", COLUMN_TIME},
        {is_waits ? NULL : "Self", is_waits ? "self_waited_ms" : "self_weight_ms", COLUMN_TIME},
        {NULL, is_waits ? "self_waits" : "self_samples", COLUMN_COUNT},
        {NULL, is_waits ? NULL : "estimated_cpu_ms", COLUMN_TIME}, {heading, NULL, COLUMN_TEXT},
        {NULL, "role", COLUMN_TEXT}, {NULL, "pid_reused_at_ms", COLUMN_TIME},
        {NULL, "instances", COLUMN_COUNT}, column_command_line(view->request));
    return table;
}

/* For programs, a process's name stays without its role, which has a column of its own. */
static struct cell node_name(const struct tree_node *node, const struct program *program)
{
    if (!node->process || program)
        return cell_text(node->name);
    return cell_taking(process_label_as(node->process, NULL));
}

static void add_line(struct table *table, const struct tree_view *view, const struct tree_line *at)
{
    const struct tree_node *node = &at->node;
    const struct process *process = node->process;
    const struct program *program = process ? merged_program(&view->merging, process) : NULL;
    char *label = process ? merged_label(&view->merging, process) : text_copy(node->name);
    size_t indent = MIN(at->indent, DEEPEST_INDENT);
    TABLE_CELLS(table, cell_count(at->depth), node_name(node, program),
                cell_percent((double)node->amount, (double)view->profile->amount),
                cell_integer(node->amount), cell_count(node->count),
                cell_integer(sampling_error(node->amount, node->count)),
                cell_integer(node->own_amount), cell_count(node->own_count),
                cell_if(view->usage->has.cpu_usage, cell_integer((int64_t)node->estimate)),
                cell_format("%*s%s%s", (int)(2 * indent) - (at->is_branch ? 2 : 0), "",
                            at->is_branch ? "+ " : "", label));
    if (process && !program)
        TABLE_CELLS(table, cell_text(process->role), cell_reuse(&process->life), cell_count(1),
                    cell_command_line(view->request, process));
    else
        TABLE_CELLS(table, BLANK, BLANK, program ? cell_count(program->active_count) : BLANK,
                    BLANK);
    free(label);
}

static void make_tree_row(struct table *table, size_t row, const void *context)
{
    const struct tree_view *view = context;
    add_line(table, view, tree_walk_line(view->walk, row));
}

static void show_neighbours(struct tree_view *view, const struct function *function,
                            struct document *document)
{
    struct neighbours found = neighbours_find(view->profile, view->usage, function, view->grouping);
    const struct {
        const char *key;
        const char *heading;
        const struct tree_node *nodes;
        size_t count;
    } parts[] = {
        {"callers", "Callers", array_first(&found.callers), array_count(&found.callers)},
        {"function", "Function", &found.function, 1},
        {"callees", "Callees", array_first(&found.callees), array_count(&found.callees)},
    };
    /* One flat table serves CSV, where the depth tells the three parts apart. */
    struct table *flat = document->csv_table = start_table(document, NULL, NULL, view);
    table_hide_from_people(flat);
    for (size_t part = 0; part < COUNT_OF(parts); part++) {
        struct table *own = start_table(document, parts[part].key, parts[part].heading, view);
        size_t shown = MIN(parts[part].count, view->most_rows);
        view->pruned += parts[part].count - shown;
        for (size_t i = 0; i < shown; i++) {
            add_line(own, view, &(struct tree_line){parts[part].nodes[i], part});
            add_line(flat, view, &(struct tree_line){parts[part].nodes[i], part});
        }
    }
    neighbours_free(&found);
}

/* Returns whether --top cut it short. */
static bool show_tree(struct tree_view *view, const struct summary *summary,
                      const struct arguments *arguments, struct document *document)
{
    bool is_bottom_up = option_is_set(arguments, OPTION_BOTTOM_UP);
    view->programs = programs_create(summary);
    view->merging = (struct merging){view->programs, least_merged_from(arguments)};
    view->tree = call_tree_create(is_bottom_up, view->grouping, false);
    view->tree->merging = view->merging;
    call_tree_add(view->tree, view->profile, view->usage);
    view->walk = tree_walk_create(view->tree, view->least, view->most_rows);
    view->pruned = view->walk->pruned;
    document_merging(document, &view->merging);
    document->csv_table =
        start_table(document, "tree",
                    is_bottom_up ? "Each line is called by the next; + starts a branch"
                                 : "Each line calls the next; + starts a branch",
                    view);
    table_make_rows(document->csv_table, view->walk->count, make_tree_row, view);
    return view->walk->count == view->most_rows;
}

/* Of the processes in the tree's lines. A merged program's line stands for all its processes. */
static void show_command_lines(const struct tree_view *view, struct document *document)
{
    UT_array rows = ARRAY_OF(struct row);
    for (size_t i = 0; i < view->walk->count; i++) {
        const struct process *process = tree_walk_line(view->walk, i)->node.process;
        const struct program *program = process ? merged_program(&view->merging, process) : NULL;
        if (program) {
            ARRAY_EACH_POINTER (const struct process, instance, &program->instances)
                array_append(&rows, &(struct row){ROW_PROCESS, instance}, 1);
        } else if (process) {
            array_append(&rows, &(struct row){ROW_PROCESS, process}, 1);
        }
    }
    document_command_lines(document, view->request, &rows, SIZE_MAX);
    array_free(&rows);
}

static void show_source(const struct tree_view *view, const struct function *function,
                        const char *folder, struct document *document)
{
    struct hotspots hotspots =
        profile_hotspots(view->profile, view->usage, HOTSPOT_LINE, HOTSPOT_LINE);
    document_source(document, &(struct source_request){folder, &hotspots, view->usage->machine,
                                                       function, (double)view->profile->amount});
    hotspots_free(&hotspots);
}

static void mention_unsampled(const struct summary *summary, struct document *document)
{
    int64_t usage = 0;
    int64_t unsampled = 0;
    EACH_PROCESS (process, summary->scope.machine) {
        if (selection_has_process(summary->scope.selection, process) && !process_is_idle(process)) {
            usage += process_figures(summary, process)->cpu_usage;
            unsampled += process_unattributed_time(summary, process);
        }
    }
    if (unsampled > usage / 10)
        document_say(document,
                     "Of %s of CPU Usage, %s is missing here, being in threads that were never "
                     "sampled; the report says why.",
                     show_ms(usage).text, show_ms(unsampled).text);
}

static void introduce(const struct input *input, const struct tree_view *view,
                      struct document *document)
{
    const struct profile *profile = view->profile;
    char *whose = selector_describe(&input->coverage.selected);
    if (profile->has_waits && profile->count == 0) {
        document_say(document,
                     "Where threads waited is unknown: for %s, every wait overlaps a break in the "
                     "switch chain.",
                     whose);
    } else if (profile->kind == PROFILE_WAITS) {
        document_say(document, "This is where threads waited. It is NOT where CPU time went.");
        document_say(document,
                     "Times in ms. Percentages are of the %s of finished waits for %s. Being "
                     "preempted is no wait, and took another %s.",
                     show_ms(profile->amount).text, whose, show_ms(profile->preempted).text);
    } else {
        char *scale = weight_scale_describe(profile->amount, &input->coverage.selected);
        document_say(document, "Times in ms. %s", scale);
        free(scale);
        mention_unsampled(input->summary, document);
    }
    free(whose);
    document_stack_coverage(document, profile, view->grouping);
    if (profile->kind == PROFILE_WAITS)
        document_left_out(document, profile->scope.machine, profile->left_out);
}

static enum grouping grouping_from(const struct arguments *arguments)
{
    if (option_is(arguments, OPTION_BY, "module"))
        return GROUP_ALL;
    return option_is(arguments, OPTION_BY, "function") || is_for_programs(arguments)
               ? GROUP_NONE
               : GROUP_UNNAMED;
}

static enum exit_code show_stacks(struct input *input, const struct arguments *arguments)
{
    struct error error;
    bool is_waits = option_is_set(arguments, OPTION_WAITS);
    const char *source = option_text(arguments, OPTION_SOURCE);
    struct profile_request request = {is_waits ? PROFILE_WAITS : PROFILE_SAMPLES,
                                      .with_idle = input->selection.names_idle,
                                      .with_lines = source != NULL};
    const struct profile *profile = input_profile(input, request, &error);
    if (!profile)
        return input_fail(input, &error);

    const char *pattern = option_text(arguments, OPTION_FUNCTION);
    const struct function *function =
        pattern ? profile_find_function(profile, pattern, &error) : NULL;
    if (pattern && !function)
        return input_fail(input, &error);
    if (profile->has_waits && (profile->count ? !profile->with_stack : !profile->has_stack_records))
        return input_fail(
            input,
            &(struct error){
                ERROR_UNFIT,
                "the switches have no stacks; to record them, add to xperf: -stackwalk CSwitch"});

    double percent = option_percent(arguments, OPTION_PRUNE, is_for_programs(arguments) ? 0 : 2);
    struct tree_view view = {profile,
                             input->summary->usage,
                             (int64_t)(MIN(percent, 100) / 100 * (double)profile->amount),
                             row_limit(arguments, function ? 20 : 0),
                             grouping_from(arguments),
                             input->request};
    struct document *document = input_document(input);
    introduce(input, &view, document);
    bool is_cut_by_top = function != NULL;
    if (function)
        show_neighbours(&view, function, document);
    else
        is_cut_by_top = show_tree(&view, input->summary, arguments, document);
    record_add(document_table(document, record_create("")), NULL, "pruned_branches", COLUMN_COUNT,
               cell_count(view.pruned));
    if (view.pruned > 0)
        document_say(document, "Left out: %s; %s--top 0 shows all.",
                     show_many(view.pruned, is_cut_by_top ? "further branch" : "small branch").text,
                     function ? "" : "--prune 0 ");
    if (source)
        show_source(&view, function, source, document);
    if (input->request->shows_command_lines)
        show_command_lines(&view, document);
    enum exit_code code = deliver(arguments, input->name, document);
    tree_walk_free(view.walk);
    call_tree_free(view.tree);
    programs_free(view.programs);
    return code;
}

static enum exit_code run(const struct arguments *arguments)
{
    struct error error = {ERROR_USAGE, "--source shows Weight, so it does not go with --waits"};
    if ((option_is_set(arguments, OPTION_SOURCE) && option_is_set(arguments, OPTION_WAITS)) ||
        !source_check_options(arguments, &error))
        return console_fail(NULL, &error);
    if (option_is_set(arguments, OPTION_SHOW_COMMAND_LINES) &&
        option_is_set(arguments, OPTION_FUNCTION))
        return console_fail(
            NULL,
            &(struct error){
                ERROR_USAGE,
                "--function lists no processes, so it does not go with --show-command-lines"});
    return input_run(arguments, NEEDS_CODE, show_stacks);
}

const struct command stacks_command = {
    .name = "stacks",
    .usages = {"stacks TRACE [OPTIONS]"},
    .summary = "Show the call tree, one function's callers and callees, or where threads waited",
    .options = ONE_TRACE_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(TOP) |
               TAKES(BY) | TAKES(INSTANCES) | TAKES(SYMBOLS) | TAKES(INLINES) | TAKES(SOURCE) |
               TAKES(BOTTOM_UP) | TAKES(FUNCTION) | TAKES(WAITS) | TAKES(PRUNE) |
               TAKES(SHOW_COMMAND_LINES),
    .helps =
        {[OPTION_BY] = ("With module, one line for each module in a stack; with function, one for "
                        "each frame; program is --instances merged"),
         [OPTION_SOURCE] =
             "Show the source of --function, or else of the hottest functions, from this folder",
         [OPTION_TOP] = "Stop after N lines of the tree, or N callers and N callees; 0 is all"},
    .choices = {[OPTION_BY] = "process|program|module|function",
                [OPTION_FORMAT] = "text|json|csv|markdown"},
    .examples = {{"Where one process spent its time", "stacks trace.etl --process game.exe"},
                 {"The hottest functions, and who called them",
                  "stacks trace.etl --bottom-up --symbols pdbs"},
                 {"Which modules call which", "stacks trace.etl --process game.exe --by module"},
                 {"One function's callers and callees", "stacks trace.etl --function Physics.Step"},
                 {"Where threads waited", "stacks trace.etl --waits"}},
    .run = run,
};
