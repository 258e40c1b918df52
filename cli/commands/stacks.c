#include "analysis/stacks/hotspots.h"
#include "analysis/stacks/lookup.h"
#include "analysis/stacks/tree.h"
#include "cli/delivery.h"
#include "cli/output/numbers.h"
#include "cli/profiling.h"
#include "cli/rows.h"

enum {
    DEEPEST_INDENT = 16
};

struct tree_view {
    const struct subject *subject;
    struct table *table;
    int64_t whole;
    int64_t least;
    size_t rows_left;
    uint64_t pruned;
};

/* Where a node stands among those that are shown. */
struct standing {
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
        {NULL, is_waits ? NULL : "estimated_cpu_ms", COLUMN_TIME}, {heading, NULL, COLUMN_TEXT});
    return table;
}

static void add_node(const struct tree_view *view, const struct standing *at, const char *name)
{
    const struct tree_node *node = at->node;
    size_t indent = MIN(at->indent, DEEPEST_INDENT);
    TABLE_CELLS(
        view->table, cell_count(at->depth), cell_text(name),
        cell_percent((double)node->amount, (double)view->whole), cell_integer(node->amount),
        cell_count(node->count), cell_integer(sampling_error(node->amount, node->count)),
        cell_integer(node->own_amount), cell_count(node->own_count),
        cell_if(view->subject->summary->has.cpu_usage, cell_integer((int64_t)node->estimate)),
        cell_format("%*s%s%s", (int)(2 * indent) - (at->is_branch ? 2 : 0), "",
                    at->is_branch ? "+ " : "", name));
}

/* A chain of only children stays at one indent, or deep stacks would not fit. */
static void push_children(struct tree_view *view, struct standing parent, UT_array *pending)
{
    struct tree_node *const *children = array_first(&parent.node->children);
    size_t shown = 0;
    while (shown < array_count(&parent.node->children) && children[shown]->amount >= view->least)
        shown++;
    view->pruned += array_count(&parent.node->children) - shown;
    bool branches = parent.node->parent && (shown > 1 || parent.depth == 0);
    for (size_t i = shown; i-- > 0;)
        array_append(pending,
                     &(struct standing){children[i], parent.node->parent ? parent.depth + 1 : 0,
                                        parent.indent + branches, branches},
                     1);
}

static void add_tree(struct tree_view *view, const struct tree *tree)
{
    UT_array pending = ARRAY_OF(struct standing);
    push_children(view, (struct standing){&tree->root}, &pending);
    for (; array_count(&pending) > 0 && view->rows_left > 0; view->rows_left--) {
        struct standing at = *(struct standing *)array_at(&pending, array_count(&pending) - 1);
        char *name = at.depth == 0 ? process_label(at.node->subject) : text_copy(at.node->name);
        array_truncate(&pending, array_count(&pending) - 1);
        add_node(view, &at, name);
        push_children(view, at, &pending);
        free(name);
    }
    view->pruned += array_count(&pending);
    array_free(&pending);
}

static void show_neighbours(struct tree_view *view, const struct function *function,
                            struct document *document)
{
    const struct profile *profile = view->subject->profile;
    bool is_waits = profile->kind == PROFILE_WAITS;
    /* One flat table serves CSV, where the depth tells the three parts apart. */
    struct table *flat = document->csv_table = start_table(document, NULL, NULL, is_waits);
    table_hide_from_people(flat);
    for (size_t part = 0; part < 3; part++) {
        static const char *const headings[] = {"Callers", "Function", "Callees"};
        static const char *const keys[] = {"callers", "function", "callees"};
        struct tree *tree = tree_of_neighbours(profile, function, part == 0);
        struct table *tables[] = {start_table(document, keys[part], headings[part], is_waits),
                                  flat};
        size_t count = part == 1 ? 1 : array_count(&tree->root.children);
        view->pruned += count - MIN(count, view->rows_left);
        for (size_t i = 0; i < 2 * MIN(count, view->rows_left); i++) {
            const struct tree_node *node =
                part == 1 ? &tree->root
                          : *(struct tree_node **)array_at(&tree->root.children, i / 2);
            view->table = tables[i % 2];
            add_node(view, &(struct standing){node, part}, node->name);
        }
        tree_free(tree);
    }
}

static void mention_unsampled(const struct summary *summary, struct document *document)
{
    int64_t usage = 0;
    int64_t unsampled = 0;
    ARRAY_EACH (struct process *, process, &summary->roster->processes) {
        if ((*process)->is_selected && !process_is_idle(*process)) {
            usage += (*process)->figures.cpu_usage;
            unsampled += process_unattributed_time(*process);
        }
    }
    if (unsampled > usage / 10)
        document_say(document,
                     "Of %s of CPU Usage, %s is missing here, being in threads that were never "
                     "sampled; the report says why.",
                     show_ms(usage).text, show_ms(unsampled).text);
}

static void introduce(const struct subject *subject, struct document *document)
{
    const struct profile *profile = subject->profile;
    char *whose = selection_describe(&subject->selection);
    if (profile->kind == PROFILE_WAITS) {
        document_say(document, "This is where threads waited. It is NOT where CPU time went.");
        document_say(document,
                     "Times in ms. Percentages are of the %s of finished waits for %s. Being "
                     "preempted is no wait, and took another %s.",
                     show_ms(profile->amount).text, whose, show_ms(profile->preempted).text);
    } else {
        document_say(document, "Times in ms. Percentages are of the %s of Weight for %s.",
                     show_ms(profile->amount).text, whose);
        mention_unsampled(subject->summary, document);
    }
    free(whose);
    document_stack_coverage(document, profile);
}

static enum exit_code show_stacks(struct subject *subject, const struct arguments *arguments)
{
    struct error error;
    bool is_waits = option_is_set(arguments, OPTION_WAITS);
    bool is_bottom_up = option_is_set(arguments, OPTION_BOTTOM_UP);
    const char *pattern = option_text(arguments, OPTION_FUNCTION);
    const struct function *function = NULL;
    if (!subject_profile(subject, arguments, is_waits ? PROFILE_WAITS : PROFILE_SAMPLES,
                         selection_narrows(&subject->selection), &error) ||
        (pattern && !(function = profile_find_function(subject->profile, pattern, &error))))
        return subject_fail(subject, &error);
    if (is_waits && subject->profile->count > 0 && subject->profile->with_stack == 0)
        return subject_fail(
            subject,
            &(struct error){
                ERROR_UNFIT,
                "the switches have no stacks; to record them, add to xperf: -stackwalk CSwitch"});

    double percent = option_percent(arguments, OPTION_PRUNE, is_for_programs(arguments) ? 0 : 2);
    struct tree_view view = {subject, NULL, subject->profile->amount,
                             (int64_t)(MIN(percent, 100) / 100 * (double)subject->profile->amount),
                             row_limit(arguments, function ? 20 : 0)};
    struct document *document = subject_document(subject);
    introduce(subject, document);
    if (function) {
        show_neighbours(&view, function, document);
    } else {
        struct tree *tree = tree_create(subject->profile, is_bottom_up);
        view.table = document->csv_table =
            start_table(document, "tree",
                        is_bottom_up ? "Each line is called by the next; + starts a branch"
                                     : "Each line calls the next; + starts a branch",
                        is_waits);
        add_tree(&view, tree);
        tree_free(tree);
    }
    record_add(document_table(document, record_create("")), NULL, "pruned_branches", COLUMN_COUNT,
               cell_count(view.pruned));
    if (view.pruned > 0)
        document_say(document, "Left out: %s; %s--top 0 shows all.",
                     show_many(view.pruned,
                               function || view.rows_left == 0 ? "further branch" : "small branch")
                         .text,
                     function ? "" : "--prune 0 ");
    return deliver(arguments, subject->name, document);
}

static enum exit_code run(const struct arguments *arguments)
{
    return subject_run(arguments, show_stacks);
}

const struct command stacks_command = {
    .name = "stacks",
    .usages = {"stacks TRACE [OPTIONS]"},
    .summary = "Show the call tree, one function's callers and callees, or where threads waited",
    .options = COMMON_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(TOP) |
               TAKES(SYMBOLS) | TAKES(BOTTOM_UP) | TAKES(FUNCTION) | TAKES(WAITS) | TAKES(PRUNE),
    .keeps_code = true,
    .helps = {[OPTION_TOP] =
                  "Stop after N lines of the tree, or N callers and N callees; 0 is all"},
    .choices = {[OPTION_FORMAT] = "text|json|csv|markdown"},
    .examples = {{"Where one process spent its time", "stacks trace.etl --process game.exe"},
                 {"The hottest functions, and who called them",
                  "stacks trace.etl --bottom-up --symbols pdbs"},
                 {"One function's callers and callees", "stacks trace.etl --function Physics.Step"},
                 {"Where threads waited", "stacks trace.etl --waits"}},
    .run = run,
};
