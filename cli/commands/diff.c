#include "cli/diff/diff.h"

#include "cli/input/file_list.h"
#include "cli/output/console.h"
#include "cli/output/delivery.h"
#include "cli/output/numbers.h"
#include "cli/views/header.h"

static bool list_runs(struct file_list sides[SIDES], const struct arguments *arguments,
                      struct error *error)
{
    size_t operands = array_count(&arguments->operands);
    bool has_lists = option_is_set(arguments, OPTION_BASE) || option_is_set(arguments, OPTION_NEW);
    if (has_lists ? operands > 0 || !option_is_set(arguments, OPTION_BASE) ||
                        !option_is_set(arguments, OPTION_NEW)
                  : operands != 2)
        return error_set(error, ERROR_USAGE,
                         "diff takes BASE NEW, or --base FILE... --new FILE...");
    for (enum side side = 0; side < SIDES; side++) {
        const UT_array *given =
            &arguments->values[side == SIDE_BASE ? OPTION_BASE : OPTION_NEW].texts;
        ARRAY_EACH_POINTER (const char, path, given)
            file_list_add(&sides[side], path);
        if (!has_lists)
            file_list_add(&sides[side], *(const char **)array_at(&arguments->operands, side));
        file_list_finish(&sides[side]);
        if (array_count(&sides[side].paths) == 0)
            return error_set(error, ERROR_USAGE, "the %s side has no trace or summary",
                             side_name(side));
        if (!check_output_is_no_input(&sides[side].paths, arguments, error))
            return false;
    }
    return true;
}

static void introduce(const struct diff *diff, struct document *document)
{
    const struct comparison *comparison = diff->comparison;
    bool is_weight = comparison->measure == MEASURE_WEIGHT;
    struct table *record = document_table(document, record_create(""));
    record_add(record, NULL, "verdict", COLUMN_TEXT, cell_text(outcome_name(comparison->outcome)));
    record_add(record, NULL, "is_gate", COLUMN_FLAG, cell_integer(diff->is_gate));
    record_add(record, NULL, "measure", COLUMN_TEXT, cell_text(is_weight ? "weight" : "cpu_usage"));
    record_add(record, NULL, "per_second", COLUMN_FLAG,
               cell_integer(comparison->request.is_per_second));
    record_add(record, NULL, "rows_judged", COLUMN_COUNT, cell_count(comparison->rows_judged));
    struct table *runs = document_table(document, table_create("runs"));
    TABLE_COLUMNS(runs, {NULL, "file", COLUMN_TEXT}, {NULL, "side", COLUMN_TEXT},
                  {NULL, "host", COLUMN_TEXT}, {NULL, "is_used", COLUMN_FLAG});
    for (size_t run = 0; run < comparison->added; run++)
        TABLE_CELLS(runs, cell_text(comparison->runs[run]->name),
                    cell_text(side_name(comparison->sides[run])),
                    cell_text(comparison->runs[run]->host),
                    cell_integer(comparison->groups[run] != NO_GROUP));
    document_say(document, "%s in ms%s%s, from %s and %s%s.", measure_name(comparison->measure),
                 comparison->request.is_per_second ? " per second" : "",
                 !is_weight && comparison->has[QUANTITY_WEIGHT] ? " (W. is Weight)" : "",
                 show_many(comparison->runs_used[SIDE_BASE], "base run").text,
                 show_many(comparison->runs_used[SIDE_NEW], "new run").text,
                 comparison->design.group_count > 1
                     ? ", compared within each host or kind of hardware"
                     : "");
    if (!is_weight && comparison->runs[0]->coverage.excludes_dpc_isr)
        document_say(document, RUNS_EXCLUDE_DPC_ISR);
    document_say(document, "Only %s judged.%s",
                 comparison->judges_selection ? "the selected rows are" : "the total is",
                 diff->is_gate ? ""
                               : " Without --fail-over this is no gate, and 5% stands in for it.");
    if (comparison->has_outliers)
        document_say(document, "The figures are without the outliers that are named below, whose "
                               "times are in brackets.");
}

static enum exit_code conclude(struct diff *diff)
{
    struct comparison *comparison = diff->comparison;
    struct error error;
    if (!comparison_finish(comparison, &error)) {
        console_warn(NULL, &comparison->diagnostics);
        return console_fail(NULL, &error);
    }
    bool is_page = is_for_page(diff->arguments);
    struct document *document =
        document_create(is_page ? diff_page_title(diff)
                                : text_format("Verdict: %s", outcome_name(comparison->outcome)));
    document->suite = "etlcmp diff";
    diagnostics_add_all(&document->diagnostics, &comparison->diagnostics);
    if (is_page)
        diff_name_files(diff, document);
    introduce(diff, document);
    if (is_page) {
        diff_compose_page(diff, document);
    } else {
        diff_add_tables(diff, document);
        diff_add_verdicts(diff, document);
        diff_add_total_bands(diff, document);
        diff_add_details(diff, document);
    }
    enum exit_code code = deliver(diff->arguments, NULL, document);
    if (code != EXIT_DONE && (code == EXIT_ERROR || !diff->is_gate))
        return code;
    if (diff->is_gate ? diff_passes(diff) : comparison->rows_judged > 0)
        return code;
    return diff_fail_gate(comparison);
}

static enum exit_code compare(struct diff *diff, const struct file_list sides[SIDES])
{
    const struct arguments *arguments = diff->arguments;
    size_t runs = array_count(&sides[SIDE_BASE].paths) + array_count(&sides[SIDE_NEW].paths);
    enum exit_code code = EXIT_DONE;

    diff->has_stacks = memory_alloc(runs, sizeof *diff->has_stacks);
    diff->comparison = comparison_create(&(struct comparison_request){
        .run_count = runs,
        .is_per_second = option_is_set(arguments, OPTION_PER_SECOND),
        .judges_totals = option_is_set(arguments, OPTION_TOTAL),
        .allows_any_hardware = option_is_set(arguments, OPTION_ANY_HOST),
        .allowed_loss = option_percent(arguments, OPTION_ALLOW_LOSS, 0) / 100,
        .rule = gate_rule_from(arguments),
    });
    diff->stacks = is_for_page(arguments) ? call_tree_create(false, GROUP_UNNAMED, true) : NULL;
    for (enum side side = 0; side < SIDES; side++)
        code = exit_code_worse(code, diff_add_runs(diff, side, &sides[side].paths));
    diagnostics_add_all(&diff->comparison->diagnostics, sides->diagnostics);
    if (code == EXIT_DONE)
        code = conclude(diff);
    free(diff->has_stacks);
    call_tree_free(diff->stacks);
    comparison_free(diff->comparison);
    return code;
}

static enum exit_code run(const struct arguments *arguments)
{
    struct diff diff = {
        arguments, input_request_from(arguments, NEEDS_CODE | TAKES_SUMMARIES, console_progress()),
        asks_for_gate(arguments), .rows = ARRAY_OF(struct compared_row *)};
    struct diagnostics diagnostics = NO_DIAGNOSTICS;
    struct file_list sides[SIDES];
    struct error error;
    diff.request.symbol_lookups = symbol_lookups_new(USUAL_DOWNLOAD_LIMITS);
    sides[SIDE_BASE] = sides[SIDE_NEW] =
        file_list_create(&diff.request.options, NULL, &diagnostics);
    enum exit_code code =
        list_runs(sides, arguments, &error) ? compare(&diff, sides) : console_fail(NULL, &error);
    texts_free(&sides[SIDE_BASE].paths);
    texts_free(&sides[SIDE_NEW].paths);
    diagnostics_free(&diagnostics);
    array_free(&diff.rows);
    symbol_lookups_free(diff.request.symbol_lookups);
    coverage_free(&diff.request.asked);
    return code;
}

const struct command diff_command = {
    .name = "diff",
    .usages = {"diff BASE NEW [OPTIONS]", "diff --base FILE... --new FILE... [OPTIONS]"},
    .summary = "Compare traces or saved summaries, and gate on regressions",
    .options = COMMON_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(TOP) |
               TAKES(SYMBOLS) | TAKES(INLINES) | TAKES(BASE) | TAKES(NEW) | TAKES(FAIL_OVER) |
               TAKES(MIN) | TAKES(PER_SECOND) | TAKES(TOTAL) | TAKES(ANY_HOST) | TAKES(ALLOW_LOSS),
    .choices = {[OPTION_FORMAT] = "text|json|csv|markdown|html|junit"},
    .helps = {[OPTION_TOP] =
                  "Show N processes, and N of each one's threads, modules and functions; 0 is all"},
    .refusals = {[OPTION_WITH] = IN_PLACE_OF_WITH,
                 [OPTION_BY] =
                     "diff always shows the threads, modules and functions that changed most",
                 [OPTION_SORT] = IN_PLACE_OF_SORT,
                 [OPTION_LIST] = "--base and --new take several files or folders",
                 [OPTION_BUDGET] = "its gate is --fail-over"},
    .examples = {{"What changed", "diff base.etl new.etl"},
                 {"A gate on one process, against a saved baseline",
                  "diff base.json new.etl --process game.exe --fail-over 5%"},
                 {"The same with several runs a side, for a CI system",
                  "diff --base base --new new --process game.exe --fail-over 5% --format junit"}},
    .run = run,
};
