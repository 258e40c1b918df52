/* ETL files, xperf dumps and tracerpt XML, to the report and through one of the other analyses. */
#include "analysis/model/phases.h"
#include "analysis/stacks/tree_walk.h"
#include "analysis/timing/critical_path.h"
#include "analysis/timing/latency.h"
#include "analysis/timing/main_thread.h"
#include "analysis/usage/process_tree.h"
#include "cli/export/export.h"
#include "cli/report/report.h"
#include "etl/providers/field_values.h"
#include "fuzz/target.h"

static void write_report(struct input *input, struct report_options options, FILE *out)
{
    struct report report;
    struct error error;
    struct arguments arguments = {.command = commands[0]};
    options.arguments = &arguments;
    if (report_prepare(&report, input, options, &error)) {
        struct document *for_people = report_compose(&report, false);
        struct document *for_programs = report_compose(&report, true);
        (options.is_page ? render_html : render_text)(for_people, out);
        render_json(for_programs, out);
        document_free(for_people);
        document_free(for_programs);
    }
    report_free(&report);
}

static void measure_latency(struct input *input)
{
    struct error error;
    struct latency *latency = latency_create(&input->summary->scope, (struct latency_limits){3, 3});
    input_replay(input, &latency->consumer, 1, &error);
    latency_free(latency);
}

static void find_path(struct input *input, bool wants_stall)
{
    struct error error;
    const struct thread *thread = choose_main_thread(input->summary).thread;
    const struct usage *usage = input->summary->usage;
    if (!thread || !usage->has.cpu_usage)
        return;
    struct critical_path *path = critical_path_create(
        usage->machine, (struct path_request){thread, usage->range, wants_stall, 3});
    if (input_replay(input, &path->consumer, 1, &error) &&
        path->times.total != range_length(&path->scope.range))
        abort(); /* the segments must fill the range, whatever the trace */
    critical_path_free(path);
}

static void build_tree(struct input *input, enum profile_kind kind)
{
    struct error error;
    struct profile *profile = input_profile(input, (struct profile_request){kind}, &error);
    struct call_tree *tree = call_tree_create(false, GROUP_UNNAMED, false);
    if (profile)
        call_tree_add(tree, profile, input->summary->usage);
    tree_walk_free(tree_walk_create(tree, 0, SIZE_MAX));
    call_tree_free(tree);
}

static void take_event(void *phases, const struct named_event *event)
{
    const struct provider_event *record = event->record;
    UT_array values =
        field_values_read(&event->type->schema, record->payload, record->pointer_size);
    field_values_free(&values);
    phase_table_add(phases, event);
}

static void read_events_and_parents(struct input *input)
{
    struct error error;
    struct phase_table phases = NO_PHASES;
    if (input_read_catalog(input, &error) &&
        named_events_read(input->trace, input->catalog, take_event, &phases, &error))
        phase_table_pair(&phases, &error);
    phase_table_free(&phases);
    struct process_tree tree = process_tree_create(input->summary);
    process_tree_free(&tree);
}

static exporter *const exporters[] = {export_folded, export_pprof, export_perfetto, export_xperf,
                                      export_sqlite};

/* The input's size chooses one, so that each try stays quick. */
enum analysis {
    ANALYSIS_PAGE,
    ANALYSIS_COUNTS,
    ANALYSIS_SAMPLES,
    ANALYSIS_WAITS,
    ANALYSIS_EVENTS,
    ANALYSIS_PATH,
    ANALYSIS_STALL,
    ANALYSIS_EXPORTS,
    ANALYSES = ANALYSIS_EXPORTS + COUNT_OF(exporters)
};

/* Each kind of report goes with one of the analyses. */
static struct report_options report_for(enum analysis analysis)
{
    struct report_options options = {ROW_PROCESS, HOTSPOT_KINDS, .limit = 20,
                                     .is_page = analysis == ANALYSIS_PAGE, .has_findings = true};
    if (analysis == ANALYSIS_COUNTS)
        options.kind = ROW_CPU;
    if (analysis == ANALYSIS_WAITS)
        options.kind = ROW_THREAD;
    if (analysis == ANALYSIS_SAMPLES)
        options.hotspot_kind = HOTSPOT_FUNCTION;
    if (analysis == ANALYSIS_EVENTS) {
        options.kind = ROW_PROGRAM;
        options.least_merged = MERGE_EVERY_PROGRAM;
    }
    return options;
}

static void analyse(struct input *input, enum analysis analysis)
{
    struct error error;
    char *text;
    size_t size;
    FILE *out = memory_check(open_memstream(&text, &size));
    write_report(input, report_for(analysis), out);
    if (analysis == ANALYSIS_COUNTS)
        measure_latency(input);
    else if (analysis == ANALYSIS_SAMPLES || analysis == ANALYSIS_WAITS)
        build_tree(input, analysis == ANALYSIS_WAITS ? PROFILE_WAITS : PROFILE_SAMPLES);
    else if (analysis == ANALYSIS_EVENTS)
        read_events_and_parents(input);
    else if (analysis == ANALYSIS_PATH || analysis == ANALYSIS_STALL)
        find_path(input, analysis == ANALYSIS_STALL);
    else if (analysis >= ANALYSIS_EXPORTS)
        exporters[analysis - ANALYSIS_EXPORTS](input, out, &error);
    fclose(out);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct input_request nothing_asked = {0};
    struct error error;
    enum analysis analysis = size % ANALYSES;
    struct recording_request request = {
        {WHOLE_TRACE}, .keeps_code = true, .counts_records = analysis == ANALYSIS_COUNTS};
    struct source *source = source_from_memory((struct bytes){data, size});
    struct input input = input_start(&nothing_asked);
    input.name = text_copy("input");
    input.trace = trace_open_source(source, &nothing_asked.options, &error);
    struct recording *recording =
        input.trace ? recording_open(input.trace, &request, &error) : NULL;
    if (recording)
        input_set_recording(&input, recording);
    if (recording && input_select(&input, &error))
        analyse(&input, analysis);
    input_close(&input);
    source_close(source);
    return 0;
}
