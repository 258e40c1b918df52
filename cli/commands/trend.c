#include "cli/input/file_list.h"
#include "cli/output/console.h"
#include "cli/output/delivery.h"
#include "cli/trend/view.h"

enum {
    DEFAULT_RECENT = 10
};

static bool check_options(const struct arguments *arguments, struct error *error)
{
    static const enum option_id of_times[] = {OPTION_MIN, OPTION_PER_SECOND, OPTION_TOTAL};
    for (size_t i = 0; i < COUNT_OF(of_times); i++) {
        if (option_is(arguments, OPTION_MEASURE, "burst-score") &&
            option_is_set(arguments, of_times[i]))
            return error_set(error, ERROR_USAGE, "--%s is for times, and not for the burst score",
                             option_specs[of_times[i]].name);
    }
    return !option_is_set(arguments, OPTION_RECENT) || asks_for_gate(arguments) ||
           error_set(error, ERROR_USAGE, "--recent needs --fail-over");
}

static struct history_request request_from(const struct arguments *arguments)
{
    /* In the order of the choices. */
    static const enum tracked choices[] = {TRACKED_KINDS, TRACKED_CPU_USAGE, TRACKED_WEIGHT,
                                           TRACKED_BURST_SCORE};
    return (struct history_request){
        .tracked = choices[option_integer(arguments, OPTION_MEASURE, 0)],
        .group_tag = option_text(arguments, OPTION_GROUP_BY),
        .is_per_second = option_is_set(arguments, OPTION_PER_SECOND),
        .judges_totals = option_is_set(arguments, OPTION_TOTAL),
        .ignores_hosts = option_is_set(arguments, OPTION_ANY_HOST),
        .allowed_loss = option_percent(arguments, OPTION_ALLOW_LOSS, 0) / 100,
        .rule = gate_rule_from(arguments),
        /* With fewer, a step would be old by the time that it is seen to last. */
        .recent = (size_t)MAX(option_integer(arguments, OPTION_RECENT, DEFAULT_RECENT),
                              LASTING_RUNS_AT_END),
    };
}

static bool check_group_tag(const struct history *history, struct error *error)
{
    const char *key = history->request.group_tag;
    const struct history_run *tagged = NULL;
    if (!key)
        return true;
    ARRAY_EACH (const struct history_run, run, &history->runs) {
        if (tags_find(&run->labels.tags, key))
            return true;
        if (array_count(&run->labels.tags) > 0)
            tagged = run;
    }
    if (!tagged)
        return error_set(error, ERROR_USAGE,
                         "--group-by: no run has a tag; save the summaries with --tag %s=VALUE",
                         key);
    char *tags = tags_describe(&tagged->labels.tags);
    error_set(error, ERROR_USAGE, "--group-by: no run has the tag \"%s\"; %s has %s", key,
              tagged->name, tags);
    free(tags);
    return false;
}

static char *title_of(const struct trend_view *view)
{
    const struct history *history = view->history;
    size_t left_out = history_left_out(history);
    size_t changes = 0;
    bool has_looked = false;
    ARRAY_EACH_POINTER (const struct series, series, &history->series) {
        changes += array_count(&series->trend.changes);
        has_looked |= trend_is_long_enough(&series->trend);
    }
    char *title =
        view->is_gate ? text_format("Verdict: %s. ", outcome_name(history->outcome)) : NULL;
    if (has_looked)
        text_append(&title, "%s found in ", show_many(changes, "lasting change").text);
    else
        text_append(&title, "Too little to look for changes: ");
    text_append(&title, "%s", show_many(array_count(&history->runs) - left_out, "run").text);
    if (!history->request.ignores_hosts)
        text_append(&title, " on %s", show_many(array_count(&history->hosts), "host").text);
    if (left_out > 0)
        text_append(&title, "; %s left out", show_count(left_out).text);
    return title;
}

static enum exit_code report_unreadable(const struct history *history)
{
    enum exit_code code = EXIT_DONE;
    ARRAY_EACH (const struct history_run, run, &history->runs) {
        if (run->is_unreadable) {
            struct error error;
            error_set(&error, ERROR_MALFORMED, "%s", run->failure);
            code = console_fail(run->path, &error);
        }
    }
    return code;
}

static enum exit_code conclude(struct trend_view *view)
{
    const struct history *history = view->history;
    struct document *document = document_create(title_of(view));
    document->suite = "etlcmp trend";
    diagnostics_add_all(&document->diagnostics, &history->diagnostics);
    if (is_for_programs(view->arguments))
        trend_add_data(view, document);
    else
        trend_add_sections(view, document);
    enum exit_code code = deliver(view->arguments, NULL, document);
    code = exit_code_worse(code, report_unreadable(history));
    bool has_values = false;
    ARRAY_EACH_POINTER (const struct series, series, &history->series)
        has_values |= array_count(&series->used) > 0;
    bool fails = view->is_gate && history->outcome >= OUTCOME_UNFIT;
    /* Where nothing could be read, the errors say it all. */
    if (has_values ? fails : code != EXIT_ERROR)
        code = exit_code_worse(code, trend_fail_gate(view));
    return code;
}

static enum exit_code analyse(struct trend_view *view, const struct file_list *files)
{
    struct error error;
    diagnostics_add_all(&view->history->diagnostics, files->diagnostics);
    trend_read_runs(view, &files->paths);
    if (!check_group_tag(view->history, &error)) {
        report_unreadable(view->history);
        return console_fail(NULL, &error);
    }
    history_finish(view->history);
    bool shows_changes = !option_is(view->arguments, OPTION_FORMAT, "junit");
    trend_read_causes(view, shows_changes ? row_limit(view->arguments, TREND_CHANGES) : 0);
    return conclude(view);
}

static enum exit_code run(const struct arguments *arguments)
{
    struct trend_view view = {arguments,
                              input_request_from(arguments, TAKES_SUMMARIES, (struct progress){0}),
                              asks_for_gate(arguments), .changes = ARRAY_OF(struct shown_change)};
    struct diagnostics diagnostics = NO_DIAGNOSTICS;
    struct file_list files = file_list_create(&view.request.options, NULL, &diagnostics);
    struct history_request request = request_from(arguments);
    struct error error;
    enum exit_code code;
    view.request.symbol_lookups = symbol_lookups_new(USUAL_DOWNLOAD_LIMITS);
    if (check_options(arguments, &error) && file_list_gather(&files, arguments, &error)) {
        view.history = history_create(&request, array_count(&files.paths));
        code = analyse(&view, &files);
        history_free(view.history);
    } else {
        console_warn(NULL, &diagnostics);
        code = console_fail(NULL, &error);
    }
    ARRAY_EACH (struct shown_change, shown, &view.changes)
        causes_free(&shown->causes);
    array_free(&view.changes);
    symbol_lookups_free(view.request.symbol_lookups);
    coverage_free(&view.request.asked);
    texts_free(&files.paths);
    diagnostics_free(&diagnostics);
    return code;
}

const struct command trend_command = {
    .name = "trend",
    .usages = {"trend PATH... [OPTIONS]"},
    .summary = "Find the lasting changes in a history of runs from any hosts, and gate on them",
    .options = COMMON_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(TOP) |
               TAKES(SYMBOLS) | TAKES(INLINES) | TAKES(LIST) | TAKES(MEASURE) | TAKES(GROUP_BY) |
               TAKES(FAIL_OVER) | TAKES(MIN) | TAKES(RECENT) | TAKES(PER_SECOND) | TAKES(TOTAL) |
               TAKES(ANY_HOST) | TAKES(ALLOW_LOSS),
    .choices = {[OPTION_FORMAT] = "text|json|csv|markdown|html|junit"},
    .helps = {[OPTION_TOP] =
                  "Show each series' latest N changes, or with 0 all; JSON and CSV have all",
              [OPTION_FAIL_OVER] =
                  "Be a gate: fail if the latest change is a recent rise of more than this share",
              [OPTION_ANY_HOST] = "Take all runs as one host's, with one level"},
    .refusals = {[OPTION_SORT] = IN_PLACE_OF_SORT,
                 [OPTION_WITH] = IN_PLACE_OF_WITH,
                 [OPTION_BY] =
                     "--process chooses the series, and each change lists the code that moved",
                 [OPTION_TAG] = "--group-by KEY makes a series for each value of a saved tag",
                 [OPTION_BUDGET] = "its gate is --fail-over"},
    .examples = {{"What changed, and when", "trend history --process app.exe"},
                 {"A nightly gate, with a series for each test",
                  "trend history --process app.exe --group-by test --fail-over 5% --recent 5"},
                 {"A page with each run as a dot", "trend history --format html -o history.html"}},
    .run = run,
};
