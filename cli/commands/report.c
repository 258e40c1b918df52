#include "cli/report/report.h"

#include "cli/console.h"
#include "cli/delivery.h"
#include "cli/from_tables.h"
#include "cli/profiling.h"

enum {
    DEFAULT_ROWS = 20,
    PAGE_ROWS = 150,
};

/* HOTSPOT_KINDS if the rows are of another kind. */
static enum hotspot_kind hotspot_kind_of(const struct arguments *arguments)
{
    return option_is(arguments, OPTION_BY, "module")     ? HOTSPOT_MODULE
           : option_is(arguments, OPTION_BY, "function") ? HOTSPOT_FUNCTION
                                                         : HOTSPOT_KINDS;
}

static bool prepare(struct report *report, struct subject *subject,
                    const struct arguments *arguments, struct error *error)
{
    enum hotspot_kind kind = hotspot_kind_of(arguments);
    bool shows_all =
        selection_narrows(&subject->selection) || option_is(arguments, OPTION_BY, "cpu");
    size_t limit = row_limit(arguments, is_for_page(arguments)               ? PAGE_ROWS
                                        : shows_all && kind == HOTSPOT_KINDS ? 0
                                                                             : DEFAULT_ROWS);
    if (!report_prepare(report, subject, arguments, kind == HOTSPOT_KINDS ? limit : SIZE_MAX,
                        error) ||
        (is_for_page(arguments) && !report_prepare_page(report, subject, error)))
        return false;
    if (kind == HOTSPOT_KINDS)
        return true;
    report->hotspot_limit = limit;
    if (!subject->profile && !subject_find_hotspots(subject, arguments, PROFILE_SAMPLES, error))
        return false;
    ARRAY_EACH (const struct row, row, &report->processes)
        report->is_cut |= array_count(&row->process->hotspots[kind]) > report->hotspot_limit;
    return subject->summary->has_hotspots[kind] ||
           error_set(error, ERROR_UNFIT, "there is no sampled table with a %s column",
                     kind == HOTSPOT_MODULE ? "Module" : "Function");
}

static struct document *compose(struct report *report)
{
    enum hotspot_kind kind = hotspot_kind_of(report->arguments);
    struct document *document = subject_document(report->subject);
    if (report->is_page && report->subject->trace) {
        report_chart_timeline(report, document);
        document_heading(document, "The figures");
    }
    if (kind == HOTSPOT_KINDS)
        report_add_table(report, document);
    else
        report_add_hotspots(report, kind, document);
    if (is_for_programs(report->arguments))
        report_add_saved_form(report, document);
    else if (kind == HOTSPOT_KINDS || option_is_set(report->arguments, OPTION_EXPLAIN))
        report_add_reasons(report, document);
    if (report->is_page)
        report_add_charts(report, document);
    return document;
}

static enum exit_code report_on(struct subject *subject, const struct arguments *arguments)
{
    struct report report;
    struct error error;
    enum exit_code code = prepare(&report, subject, arguments, &error)
                              ? deliver(arguments, subject->name, compose(&report))
                              : subject_fail(subject, &error);
    report_free(&report);
    return code;
}

static enum exit_code run(const struct arguments *arguments)
{
    bool has_tables =
        option_is_set(arguments, OPTION_SAMPLED) || option_is_set(arguments, OPTION_PRECISE);
    return has_tables ? subject_run_on_tables(arguments, report_on)
                      : subject_run(arguments, report_on);
}

const struct command report_command = {
    .name = "report",
    .usages = {"TRACE [OPTIONS]", "--sampled FILE --precise FILE [OPTIONS]"},
    .summary = "Show sampled Weight beside precise CPU Usage, and explain the gap between them",
    .options = COMMON_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(BY) |
               TAKES(SORT) | TAKES(TOP) | TAKES(EXPLAIN) | TAKES(PERCENT_OF) | TAKES(SYMBOLS) |
               TAKES(SAMPLED) | TAKES(PRECISE) | TAKES(DECIMAL_MARK),
    .choices = {[OPTION_BY] = "process|thread|module|function|cpu",
                [OPTION_SORT] = SORT_CHOICES,
                [OPTION_FORMAT] = "text|json|csv|markdown|html"},
    .examples = {{"The busiest processes", "trace.etl"},
                 {"One process and all its threads", "trace.etl --process audiodg.exe"},
                 {"Part of a trace, with every term of the gap",
                  "trace.etl --from 1.5s --to 3s --by thread --explain"},
                 {"A page to send to a colleague", "trace.etl --format html -o report.html"},
                 {"Everything, for a script or as a baseline",
                  "trace.etl --format json -o summary.json"}},
    .run = run,
};
