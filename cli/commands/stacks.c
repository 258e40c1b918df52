#include "analysis/stacks/call_tree.h"
#include "analysis/stacks/flat_profile.h"
#include "analysis/stacks/function_search.h"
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
    struct table *table;

    int64_t least;
    size_t rows_left;
    uint64_t pruned;
    enum grouping grouping;
    struct merging merging;
};

/* A node, as one line of the output. */
struct tree_line {
    const struct tree_node *node;
    size_t depth;
    size_t indent;
    bool is_branch;
};

static struct table *start_table(struct document *document, const char *key, const char *heading,
                                 bool is_waits)
{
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
        {NULL, "instances", COLUMN_COUNT});
    return table;
}

/* For programs, a process's name stays without its role, which has a column of its own. */
static struct cell node_name(const struct tree_node *node, const struct program *program)
{
    if (!node->process || program)
        return cell_text(node->name);
    return cell_taking(process_label_as(node->process, NULL));
}

static void add_node(const struct tree_view *view, const struct tree_line *at)
{
    const struct tree_node *node = at->node;
    const struct process *process = node->process;
    const struct program *program = process ? merged_program(&view->merging, process) : NULL;
    char *label = process ? merged_label(&view->merging, process) : text_copy(node->name);
    size_t indent = MIN(at->indent, DEEPEST_INDENT);
    TABLE_CELLS(view->table, cell_count(at->depth), node_name(node, program),
                cell_percent((double)node->amount, (double)view->profile->amount),
                cell_integer(node->amount), cell_count(node->count),
                cell_integer(sampling_error(node->amount, node->count)),
                cell_integer(node->own_amount), cell_count(node->own_count),
                cell_if(view->usage->has.cpu_usage, cell_integer((int64_t)node->estimate)),
                cell_format("%*s%s%s", (int)(2 * indent) - (at->is_branch ? 2 : 0), "",
                            at->is_branch ? "+ " : "", label));
    if (process && !program)
        TABLE_CELLS(view->table, cell_text(process->role), cell_reuse(&process->life),
                    cell_count(1));
    else
        TABLE_CELLS(view->table, BLANK, BLANK, program ? cell_count(program->active_count) : BLANK);
    free(label);
}

/* Lines are indented only where the tree forks, so that deep stacks fit. */
static void push_children(struct tree_view *view, struct tree_line parent, UT_array *pending)
{
    UT_array sorted = tree_node_children(parent.node);
    struct tree_node *const *children = array_first(&sorted);
    size_t shown = 0;
    while (shown < array_count(&sorted) && children[shown]->amount >= view->least)
        shown++;
    view->pruned += array_count(&sorted) - shown;
    bool branches = parent.node->parent && (shown > 1 || parent.depth == 0);
    for (size_t i = shown; i-- > 0;)
        array_append(pending,
                     &(struct tree_line){children[i], parent.node->parent ? parent.depth + 1 : 0,
                                         parent.indent + branches, branches},
                     1);
    array_free(&sorted);
}

static void add_tree(struct tree_view *view, const struct call_tree *tree)
{
    UT_array pending = ARRAY_OF(struct tree_line);
    push_children(view, (struct tree_line){&tree->root}, &pending);
    for (; array_count(&pending) > 0 && view->rows_left > 0; view->rows_left--) {
        struct tree_line at = *(struct tree_line *)array_at(&pending, array_count(&pending) - 1);

        array_truncate(&pending, array_count(&pending) - 1);
        add_node(view, &at);
        push_children(view, at, &pending);
    }
    view->pruned += array_count(&pending);
    array_free(&pending);
}

static void show_neighbours(struct tree_view *view, const struct function *function,
                            struct document *document)
{
    const struct profile *profile = view->profile;
    bool is_waits = profile->kind == PROFILE_WAITS;
    /* One flat table serves CSV, where the depth tells the three parts apart. */
    struct table *flat = document->csv_table = start_table(document, NULL, NULL, is_waits);
    table_hide_from_people(flat);
    for (size_t part = 0; part < 3; part++) {
        static const char *const headings[] = {"Callers", "Function", "Callees"};
        static const char *const keys[] = {"callers", "function", "callees"};
        struct call_tree *tree =
            call_tree_of_neighbours(profile, view->usage, function, view->grouping, part == 0);
        UT_array neighbours = tree_node_children(&tree->root);
        struct table *own = start_table(document, keys[part], headings[part], is_waits);
        size_t count = part == 1 ? 1 : array_count(&neighbours);
        view->pruned += count - MIN(count, view->rows_left);
        for (size_t i = 0; i < MIN(count, view->rows_left); i++) {
            const struct tree_node *node =
                part == 1 ? &tree->root : *(struct tree_node **)array_at(&neighbours, i);
            view->table = own;
            add_node(view, &(struct tree_line){node, part});
            view->table = flat;
            add_node(view, &(struct tree_line){node, part});
        }
        array_free(&neighbours);
        call_tree_free(tree);
    }
}

static void show_tree(struct tree_view *view, const struct summary *summary,
                      const struct arguments *arguments, struct document *document)
{
    bool is_bottom_up = option_is_set(arguments, OPTION_BOTTOM_UP);
    struct programs *programs = programs_create(summary);
    struct call_tree *tree = call_tree_create(is_bottom_up, view->grouping, false);
    tree->merging = view->merging = (struct merging){programs, least_merged_from(arguments)};
    call_tree_add(tree, view->profile, view->usage);
    document_merging(document, &view->merging);
    view->table = document->csv_table =
        start_table(document, "tree",
                    is_bottom_up ? "Each line is called by the next; + starts a branch"
                                 : "Each line calls the next; + starts a branch",
                    view->profile->kind == PROFILE_WAITS);
    add_tree(view, tree);
    call_tree_free(tree);
    programs_free(programs);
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
                                      .with_idle = input->selection.narrows,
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
                             NULL,
                             (int64_t)(MIN(percent, 100) / 100 * (double)profile->amount),
                             row_limit(arguments, function ? 20 : 0),
                             .grouping = grouping_from(arguments)};
    struct document *document = input_document(input);
    introduce(input, &view, document);
    if (function) {
        show_neighbours(&view, function, document);
    } else {
        show_tree(&view, input->summary, arguments, document);
    }
    record_add(document_table(document, record_create("")), NULL, "pruned_branches", COLUMN_COUNT,
               cell_count(view.pruned));
    if (view.pruned > 0)
        document_say(document, "Left out: %s; %s--top 0 shows all.",
                     show_many(view.pruned,
                               function || view.rows_left == 0 ? "further branch" : "small branch")
                         .text,
                     function ? "" : "--prune 0 ");
    if (source)
        show_source(&view, function, source, document);
    return deliver(arguments, input->name, document);
}

static enum exit_code run(const struct arguments *arguments)
{
    struct error error = {ERROR_USAGE, "--source shows Weight, so it does not go with --waits"};
    if ((option_is_set(arguments, OPTION_SOURCE) && option_is_set(arguments, OPTION_WAITS)) ||
        !source_check_options(arguments, &error))
        return console_fail(NULL, &error);
    return input_run(arguments, NEEDS_CODE, show_stacks);
}

const struct command stacks_command = {
    .name = "stacks",
    .usages = {"stacks TRACE [OPTIONS]"},
    .summary = "Show the call tree, one function's callers and callees, or where threads waited",
    .options = ONE_TRACE_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(TOP) |
               TAKES(BY) | TAKES(INSTANCES) | TAKES(SYMBOLS) | TAKES(INLINES) | TAKES(SOURCE) |
               TAKES(BOTTOM_UP) | TAKES(FUNCTION) | TAKES(WAITS) | TAKES(PRUNE),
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
