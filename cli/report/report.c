#include "cli/report/report.h"

#include "analysis/stacks/flat_profile.h"
#include "cli/saved/write.h"
#include "cli/views/header.h"
#include "cli/views/source.h"

enum {
    PAGE_BUCKETS = 2000
};

static struct timeline *create_timeline(struct report *report)
{
    ARRAY_EACH (const struct row, row, &report->processes) {
        if (!row->holds_idle && report->charted_count < COUNT_OF(report->charted) &&
            array_count(&report->processes) > 1)
            report->charted[report->charted_count++] = row->process;
    }
    return timeline_create(report->summary, timeline_width_for(report->summary, PAGE_BUCKETS),
                           report->charted, report->charted_count);
}

/* One replay serves the rows of CPUs, the timeline, the findings and the profile. */
static bool replay(struct report *report, struct input *input, struct error *error)
{
    const struct report_options *options = &report->options;
    const struct usage *usage = report->summary->usage;
    struct consumer consumers[3];
    size_t count = 0;
    if (options->kind == ROW_CPU) {
        report->per_cpu = per_cpu_create(report->summary);
        consumers[count++] = report->per_cpu->consumer;
    }
    if (options->is_page) {
        report->timeline = create_timeline(report);
        consumers[count++] = report->timeline->consumer;
    }
    if (options->has_findings) {
        report->findings = findings_create(report->programs);
        if (findings_consumer(report->findings))
            consumers[count++] = *findings_consumer(report->findings);
    }
    if (options->hotspot_kind != HOTSPOT_KINDS || (options->is_page && usage->has.weight)) {
        bool with_lines = options->hotspot_kind == HOTSPOT_LINE || options->source_folder;
        report->profile = input_profile(
            input,
            (struct profile_request){PROFILE_SAMPLES, options->is_page || options->has_idle_code,
                                     consumers, count, .with_lines = with_lines},
            error);
        if (!report->profile)
            return false;
        enum hotspot_kind last = with_lines ? HOTSPOT_LINE : HOTSPOT_FUNCTION;
        report->sampled_hotspots =
            options->shows_one_kind && !options->source_folder
                ? profile_hotspots(report->profile, usage, options->hotspot_kind,
                                   options->hotspot_kind)
                : profile_hotspots(report->profile, usage, HOTSPOT_MODULE, last);
        report->hotspots = &report->sampled_hotspots;
        return true;
    }
    if (!options->has_symbols_given)
        return input_replay(input, consumers, count, error);
    report->profile = input_profile(
        input, (struct profile_request){PROFILE_THREAD_STARTS, true, consumers, count}, error);
    return report->profile != NULL;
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
    /* The page charts the rows that are kept, while the rows of CPUs come from the replay. */
    if (options.kind != ROW_CPU)
        report_lay_out_rows(report);
    if (input->trace && !replay(report, input, error))
        return false;
    if (report->findings)
        findings_finish(report->findings);
    if (options.kind == ROW_CPU)
        report_lay_out_rows(report);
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
    timeline_free(report->timeline);
    hotspots_free(&report->sampled_hotspots);
}

static void add_command_lines(const struct report *report, struct document *document)
{
    if (report->input->request->shows_command_lines)
        document_heading(document, "Command lines");
    ARRAY_EACH (const struct row, row, &report->processes)
        document_command_line(document, report->input->request, row->process);
}

struct document *report_compose(struct report *report, bool is_for_programs)
{
    bool has_hotspot_rows = report->options.hotspot_kind != HOTSPOT_KINDS;
    struct document *document = input_document(report->input);
    if (report->timeline) {
        report_chart_timeline(report, document);
        if (report->findings) /* a page's table is too long to put them under */
            report_add_findings(report, document);
        document_heading(document, "The figures");
    }
    if (has_hotspot_rows)
        report_add_hotspots(report, document);
    else
        report_add_main_table(report, document);
    if (report->options.source_folder)
        document_source(document,
                        &(struct source_request){report->options.source_folder, report->hotspots,
                                                 report->summary->scope.machine, NULL,
                                                 scale_base(&report->code_scale).weight});
    if (report->options.is_page && report->profile && !has_hotspot_rows)
        report_mention_code_scale(report, document);
    if (report->findings && !report->timeline)
        report_add_findings(report, document);
    if (is_for_programs)
        saved_add_tables(document, report);
    else if (!has_hotspot_rows || report->options.explains_all)
        report_add_explanations(report, document);
    if (!is_for_programs)
        add_command_lines(report, document);
    if (report->options.is_page && report->summary->usage->has.ledger)
        report_chart_ledger(report, document);
    if (report->options.is_page && report->profile && report->profile->kind == PROFILE_SAMPLES)
        report_chart_stacks(report, document);
    return document;
}
