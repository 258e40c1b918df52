#include "cli/report/report.h"

#include "cli/output/console.h"
#include "cli/output/delivery.h"
#include "cli/views/source.h"

enum {
    DEFAULT_ROWS = 20,
    PAGE_ROWS = 150,
    MOST_SHOWN_WHOLE = 50, /* a selection of more processes is cut like any list */
};

#define SORT_CHOICES "cpu-usage|weight|count|gap|name|pid|dpc-isr|inclusive|samples|cpu|tid"

/* In the order of the choices. */
static const enum sort_key sort_keys[] = {
    SORT_CPU_USAGE, SORT_WEIGHT,    SORT_COUNT, SORT_GAP,       SORT_NAME, SORT_PID,
    SORT_DPC_ISR,   SORT_INCLUSIVE, SORT_COUNT, SORT_CPU_USAGE, SORT_TID};

static enum row_kind row_kind_of(const struct arguments *arguments)
{
    if (option_is(arguments, OPTION_BY, "thread"))
        return ROW_THREAD;
    if (option_is(arguments, OPTION_BY, "cpu"))
        return ROW_CPU;
    return hotspot_kind_from(arguments) == HOTSPOT_KINDS &&
                   least_merged_from(arguments) == MERGE_EVERY_PROGRAM
               ? ROW_PROGRAM
               : ROW_PROCESS;
}

static bool selects_few(const struct scope *scope)
{
    size_t count = 0;
    EACH_PROCESS (process, scope->machine)
        count += selection_has_process(scope->selection, process);
    return scope->selection->narrows && count <= MOST_SHOWN_WHOLE;
}

/* CSV has no place for them, and a table of code is already a step past the first screen. */
static bool wants_findings(const struct arguments *arguments)
{
    return option_is(arguments, OPTION_FORMAT, "json") || is_for_page(arguments) ||
           (!is_for_programs(arguments) && hotspot_kind_from(arguments) == HOTSPOT_KINDS);
}

static struct report_options options_from(const struct arguments *arguments,
                                          const struct summary *summary)
{
    bool narrows = summary->scope.selection->narrows;
    struct report_options options = {
        .kind = row_kind_of(arguments),
        .hotspot_kind = hotspot_kind_from(arguments),
        .percent_of = percent_of_from(arguments),
        .is_percent_of_given = option_is_set(arguments, OPTION_PERCENT_OF),
        .is_limit_given = option_is_set(arguments, OPTION_TOP),
        .source_folder = option_text(arguments, OPTION_SOURCE),
        .has_symbols_given = option_is_set(arguments, OPTION_SYMBOLS),
        .explains_all = option_is_set(arguments, OPTION_EXPLAIN),
        .is_page = is_for_page(arguments),
        .has_idle_code = narrows || is_for_programs(arguments),
        .has_findings = wants_findings(arguments),
        .arguments = arguments,
    };
    bool shows_all = options.hotspot_kind == HOTSPOT_KINDS &&
                     (selects_few(&summary->scope) || options.kind == ROW_CPU);
    if (options.hotspot_kind != HOTSPOT_KINDS || options.kind == ROW_PROGRAM)
        options.least_merged = least_merged_from(arguments);
    options.limit = row_limit(arguments, options.is_page ? PAGE_ROWS
                                         : shows_all     ? 0
                                                         : DEFAULT_ROWS);
    options.shows_one_kind = !options.is_page && !option_is(arguments, OPTION_FORMAT, "json");
    options.is_nested = narrows && !option_is_set(arguments, OPTION_BY) &&
                        options.kind == ROW_PROCESS && !summary->usage->lacks_threads &&
                        !options.is_page;
    if (option_is_set(arguments, OPTION_SORT))
        options.sort = sort_keys[option_integer(arguments, OPTION_SORT, 0)];
    return options;
}

static enum exit_code report_on(struct input *input, const struct arguments *arguments)
{
    struct report report;
    struct error error;
    if (option_is_set(arguments, OPTION_TAG) && option_is(arguments, OPTION_FORMAT, "csv"))
        diagnostics_add(&input->diagnostics, DIAGNOSTIC_NOT_IN_CSV,
                        "CSV has no place for tags; --format json saves them");
    enum exit_code code =
        report_prepare(&report, input, options_from(arguments, input->summary), &error)
            ? deliver(arguments, input->name, report_compose(&report, is_for_programs(arguments)))
            : input_fail(input, &error);
    report_free(&report);
    return code;
}

static enum exit_code run(const struct arguments *arguments)
{
    enum row_kind kind = row_kind_of(arguments);
    if ((kind == ROW_THREAD || kind == ROW_CPU) &&
        least_merged_from(arguments) == MERGE_EVERY_PROGRAM)
        return console_fail(
            NULL, &(struct error){ERROR_USAGE,
                                  "--instances merged does not apply to rows of threads or CPUs"});
    struct error error = {ERROR_USAGE, "--source goes with --by line, function or module"};
    if ((option_is_set(arguments, OPTION_SOURCE) &&
         hotspot_kind_from(arguments) == HOTSPOT_KINDS) ||
        !source_check_options(arguments, &error))
        return console_fail(NULL, &error);
    bool names_code = is_for_page(arguments) || option_is_set(arguments, OPTION_SYMBOLS) ||
                      hotspot_kind_from(arguments) != HOTSPOT_KINDS;
    unsigned needs = is_for_page(arguments) ? NEEDS_START_EVENTS : 0;
    if (names_code)
        needs |= NEEDS_CODE;
    else if (wants_findings(arguments))
        needs |= NEEDS_BUSY_CODE;
    return input_run(arguments, needs, report_on);
}

const struct command report_command = {
    .name = "report",
    .usages = {"TRACE [OPTIONS]", "--sampled FILE --precise FILE [OPTIONS]"},
    .summary = "Show sampled Weight beside precise CPU Usage, and explain the gap between them",
    .options = ONE_TRACE_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(BY) |
               TAKES(INSTANCES) | TAKES(SHOW_COMMAND_LINES) | TAKES(SORT) | TAKES(TOP) |
               TAKES(EXPLAIN) | TAKES(PERCENT_OF) | TAKES(SYMBOLS) | TAKES(INLINES) |
               TAKES(SOURCE) | TAKES(SAMPLED) | TAKES(PRECISE) | TAKES(DECIMAL_MARK) | TAKES(TAG),
    .choices = {[OPTION_BY] = "process|thread|module|function|cpu|program|line",
                [OPTION_SORT] = SORT_CHOICES,
                [OPTION_FORMAT] = "text|json|csv|markdown|html"},
    .helps = {[OPTION_INSTANCES] =
                  ("Whether a program's processes are shown as one; auto does that in "
                   "text, from 10 on, where the rows are of code")},
    .examples = {{"The busiest processes", "trace.etl"},
                 {"One process and all its threads", "trace.etl --process audiodg.exe"},
                 {"Each program's processes together", "trace.etl --by program"},
                 {"The hottest source lines, in inlined functions too",
                  "trace.etl --by line --inlines --symbols pdbs"},
                 {"Part of a trace, with every term of the gap",
                  "trace.etl --from 1.5s --to 3s --by thread --explain"},
                 {"A page to send to a colleague", "trace.etl --format html -o report.html"},
                 {"Everything, for a script or as a baseline",
                  "trace.etl --format json -o summary.json"}},
    .run = run,
};
