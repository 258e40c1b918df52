#include "cli/report/report.h"

#include "analysis/stacks/flat_profile.h"
#include "base/thread_pool.h"
#include "cli/page/chart_data.h"
#include "cli/report/page.h"
#include "cli/saved/write.h"
#include "cli/views/completeness.h"
#include "cli/views/header.h"
#include "cli/views/source.h"

static UT_array start_analyses(struct report *report)
{
    UT_array consumers = ARRAY_OF(struct consumer);
    if (report->options.kind == ROW_CPU) {
        report->per_cpu = per_cpu_create(report->summary);
        array_append(&consumers, &report->per_cpu->consumer, 1);
    }
    if (report->options.is_page) {
        report->page = page_create(report);
        page_add_consumers(report->page, &consumers);
    }
    if (report->options.has_findings) {
        report->findings = findings_create(report->programs);
        if (findings_consumer(report->findings))
            array_append(&consumers, findings_consumer(report->findings), 1);
    }
    return consumers;
}

static bool needs_code(const struct report *report)
{
    return report->options.hotspot_kind != HOTSPOT_KINDS ||
           (report->options.is_page && report->summary->usage->has.weight);
}

static void *find_hotspots(void *context)
{
    struct report *report = context;
    const struct report_options *options = &report->options;
    bool is_one_kind = options->shows_one_kind && !options->source_folder;
    enum hotspot_kind last = report->profile->detail.has_lines ? HOTSPOT_LINE : HOTSPOT_FUNCTION;
    report->sampled_hotspots =
        profile_hotspots(report->profile, report->summary->usage,
                         is_one_kind ? options->hotspot_kind : HOTSPOT_MODULE,
                         is_one_kind ? options->hotspot_kind : last);
    report->hotspots = &report->sampled_hotspots;
    return NULL;
}

/*
 * Finds them now or, for a page, on a thread that the caller must wait for. Finishing the page also
 * goes through every stack, and neither changes the profile.
 */
static struct thread_pool *start_hotspots(struct report *report)
{
    unsigned threads = report->page && report->input->request->options.jobs > 1 ? 1 : 0;
    struct thread_pool *pool = thread_pool_start(threads, find_hotspots, report);
    if (thread_pool_size(pool) == 0)
        find_hotspots(report);
    return pool;
}

/* One replay serves the rows of CPUs, the page, the findings and the profile. */
static bool replay(struct report *report, struct input *input, const UT_array *consumers,
                   struct error *error)
{
    const struct report_options *options = &report->options;
    bool has_code = needs_code(report);
    if (!has_code && !options->is_page && !options->has_symbols_given)
        return input_replay(input, array_first(consumers), array_count(consumers), error);
    struct profile_request request = {
        has_code ? PROFILE_SAMPLES : PROFILE_THREAD_STARTS, !has_code || options->has_idle_code,
        array_first(consumers), array_count(consumers),
        .with_lines = options->hotspot_kind == HOTSPOT_LINE || options->source_folder};
    if (report->page)
        request.extras = page_profile_extras(report->page);
    report->profile = input_profile(input, request, error);
    return report->profile != NULL;
}

static bool analyse(struct report *report, struct input *input, struct error *error)
{
    UT_array consumers = start_analyses(report);
    bool is_read = replay(report, input, &consumers, error);
    array_free(&consumers);
    if (!is_read)
        return false;
    if (report->findings)
        findings_finish(report->findings);
    struct thread_pool *pool = needs_code(report) ? start_hotspots(report) : NULL;
    if (report->page)
        page_finish(report->page, input);
    thread_pool_finish(pool);
    return true;
}

static bool check_hotspots(struct report *report, struct error *error)
{
    enum hotspot_kind kind = report->options.hotspot_kind;
    if (kind == HOTSPOT_KINDS)
        return true;
    ARRAY_EACH (const struct row, row, &report->processes)
        report->is_cut |=
            array_count(hotspots_of(report->hotspots, row->process, kind)) > report->options.limit;
    return report->hotspots->has[kind] ||
           error_set(error, ERROR_UNFIT, "there is no sampled table with a %s column",
                     kind == HOTSPOT_MODULE ? "Module" : "Function");
}

/* A table of code has the same percentages as a call tree. */
static struct scale code_scale_for(const struct summary *summary,
                                   const struct report_options *options)
{
    if (options->is_percent_of_given)
        return (struct scale){summary, options->percent_of};
    return (struct scale){summary, summary->scope.selection->narrows ? PERCENT_OF_SELECTION
                                                                     : PERCENT_OF_BUSY};
}

bool report_prepare(struct report *report, struct input *input, struct report_options options,
                    struct error *error)
{
    const struct summary *summary = input->summary;
    *report = (struct report){
        .input = input,
        .summary = summary,
        .options = options,
        .scale = {summary, options.percent_of},
        .rows = ARRAY_OF(struct row),
        .data_rows = ARRAY_OF(struct row),
        /* A process that was asked for and never ran is an answer too. */
        .processes = rows_of_processes(summary, summary->scope.selection->narrows),
        .inactive = ARRAY_OF(const struct process *),
        .program_rows = ARRAY_OF(struct row),
        .programs = programs_create(summary),
        .merged_hotspots = NO_HOTSPOTS,
        .sampled_hotspots = NO_HOTSPOTS,
        .hotspots = &summary->usage->stated_hotspots,
    };
    report->code_scale = code_scale_for(summary, &options);
    report->merging = (struct merging){report->programs, options.least_merged};
    if ((options.kind == ROW_CPU || options.hotspot_kind == HOTSPOT_LINE ||
         options.source_folder) &&
        !input->trace)
        return error_set(error, ERROR_USAGE, "%s needs the trace's events",
                         options.source_folder     ? "--source"
                         : options.kind == ROW_CPU ? "--by cpu"
                                                   : "--by line");
    if (options.kind == ROW_THREAD && summary->usage->lacks_threads)
        return error_set(error, ERROR_UNFIT, "the tables have no threads, only processes");
    rows_sort(&report->processes, summary, options.sort);
    if (options.least_merged == MERGE_EVERY_PROGRAM) {
        programs_judge(report->programs);
        report->program_rows = rows_of_programs(report->programs);
        rows_sort(&report->program_rows, summary, options.sort);
    }
    if (input->trace && !analyse(report, input, error))
        return false;
    report_lay_out_rows(report);
    if (options.is_page)
        report->threads_in_details = report_threads_in_details(report);
    if (merging_merges_any(&report->merging))
        report->merged_hotspots = hotspots_merge(report->hotspots, &report->merging);
    return check_hotspots(report, error);
}

void report_free(struct report *report)
{
    array_free(&report->rows);
    array_free(&report->data_rows);
    array_free(&report->processes);
    array_free(&report->inactive);
    array_free(&report->program_rows);
    findings_free(report->findings);
    programs_free(report->programs);
    hotspots_free(&report->merged_hotspots);
    free(report->is_thread_kept);
    free(report->program_bands);
    per_cpu_free(report->per_cpu);
    page_free(report->page);
    hotspots_free(&report->sampled_hotspots);
}

/* A row under its process's name would otherwise pass for the whole process. */
static void state_selection(const struct report *report, struct document *document)
{
    const struct selection *selection = report->summary->scope.selection;
    bool hides_threads = selection->splits_processes && !report->options.is_nested &&
                         report->options.kind != ROW_THREAD;
    if (!hides_threads && !(report->options.is_page && selection->narrows))
        return;
    char *selector = selector_describe(&report->input->coverage.selected);
    document_say(document, "This report is only of %s.%s", selector,
                 hides_threads ? " A process's figures are those of its selected threads." : "");
    free(selector);
}

static void add_table(const struct report *report, struct document *document)
{
    if (report->options.hotspot_kind != HOTSPOT_KINDS)
        report_add_hotspots(report, document);
    else
        report_add_main_table(report, document);
}

static void add_source(const struct report *report, struct document *document)
{
    if (report->options.source_folder)
        document_source(document,
                        &(struct source_request){report->options.source_folder, report->hotspots,
                                                 report->summary->scope.machine, NULL,
                                                 scale_base(&report->code_scale).weight});
}

static bool has_explanations(const struct report *report)
{
    return report->options.hotspot_kind == HOTSPOT_KINDS || report->options.explains_all;
}

/* The parts that change with the reader's selection lie between the findings and the glitches. */
static void compose_page(const struct report *report, struct document *document)
{
    const struct measures *has = &report->summary->usage->has;
    bool has_code_details = has->weight && report->options.hotspot_kind == HOTSPOT_KINDS;
    report_add_findings(report, document);
    page_chart_timeline(report->page, document);
    chart_without_data(document, "The figures", "tables");
    add_table(report, document);
    if (has_code_details)
        report_mention_code_scale(report, document);
    if (has->weight)
        chart_without_data(document, "Where the samples fell", "flame");
    if (has_code_details) /* a table of code has said it */
        document_stack_coverage(document, report->profile, GROUP_UNNAMED);
    add_source(report, document);
    page_add_glitches(report->page, document);
    if (!has_explanations(report))
        return;
    if (has->weight)
        document_heading(document, has->ledger ? "Why the measures differ" : "About the samples");
    report_add_explanations(report, document);
}

static void compose_sections(struct report *report, struct document *document, bool is_for_programs)
{
    add_table(report, document);
    add_source(report, document);
    if (report->findings)
        report_add_findings(report, document);
    if (is_for_programs)
        saved_add_tables(document, report);
    else if (has_explanations(report))
        report_add_explanations(report, document);
}

struct document *report_compose(struct report *report, bool is_for_programs)
{
    struct document *document = input_document(report->input);
    state_selection(report, document);
    if (report->page)
        compose_page(report, document);
    else
        compose_sections(report, document, is_for_programs);
    if (report->options.is_page && report->summary->usage->has.ledger)
        report_chart_ledger(report, document);
    if (!is_for_programs)
        document_command_lines(document, report->input->request, &report->processes, SIZE_MAX);
    return document;
}
