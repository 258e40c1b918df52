#include "cli/input/input.h"

#include "analysis/findings/busy_threads.h"
#include "analysis/usage/health.h"
#include "cli/input/mismatch.h"
#include "cli/input/range.h"
#include "cli/output/console.h"
#include "etl/container/container.h"

struct input input_start(const struct input_request *request)
{
    struct input input = {.request = request,
                          .spans = NO_SPANS,
                          .coverage = coverage_copy(&request->asked),
                          .labels.tags = NO_TAGS,
                          .diagnostics = NO_DIAGNOSTICS};
    tags_set_all(&input.labels.tags, &request->tags);
    return input;
}

void input_set_recording(struct input *input, struct recording *recording)
{
    const struct usage *usage = recording_usage(recording);
    input->recording = recording;
    if (!input->labels.host)
        input->labels.host = text_copy(usage->machine->host);
    input->coverage.length = range_length(&usage->range);
    diagnostics_add_all(&input->diagnostics, &usage->diagnostics);
}

static unsigned logged_for(const struct input_request *request)
{
    /* A replay then needs the DPCs and ISRs too. */
    if (request->asked.excludes_dpc_isr)
        return 0;
    return (request->needs & REPLAYS_SAMPLES ? LOGS_SAMPLES : 0) |
           (request->needs & REPLAYS_RUNS ? LOGS_RUNS : 0);
}

static bool open_trace(struct input *input, struct error *error)
{
    const struct input_request *asked = input->request;
    struct asked_range range;
    input->labels.start_filetime = trace_info(input->trace)->start_filetime;
    bool is_open = range_resolve(input, &range, error);
    struct recording_request request = {
        .usage = {range.range, asked->asked.excludes_dpc_isr},
        .keeps_code = asked->needs & (NEEDS_CODE | NEEDS_BUSY_CODE),
        .shortest_life_with_code = asked->needs & NEEDS_BUSY_CODE ? LEAST_BUSY_TIME : 0,
        .skips_pdbs = asked->needs & NEEDS_BUSY_CODE,
        .counts_records = asked->needs & NEEDS_RECORD_COUNTS,
        .keeps_command_lines =
            asked->shows_command_lines || array_count(&asked->asked.selected.command_lines) > 0,
        .looks_for_start_events = asked->needs & NEEDS_START_EVENTS,
        .logged = logged_for(asked),
    };
    struct recording *recording = is_open ? recording_open(input->trace, &request, error) : NULL;
    if (recording) {
        input_set_recording(input, recording);
        diagnostics_add_all(&input->diagnostics, &range.diagnostics);
    }
    is_open = recording && range_check(input, &range, error);
    diagnostics_free(&range.diagnostics);
    return is_open;
}

static bool open_summary(struct input *input, const struct source *source, struct error *error)
{
    coverage_free(&input->coverage);
    run_labels_free(&input->labels); /* a summary keeps its own tags */
    struct recording *recording =
        saved_read(source, &input->coverage, &input->source, &input->labels, error);
    if (!recording)
        return false;
    input_set_recording(input, recording);
    input->coverage.lacks_functions =
        !recording_usage(recording)->stated_hotspots.has[HOTSPOT_FUNCTION];
    enum mismatch mismatch =
        coverage_apply_request(&input->coverage, &input->request->asked,
                               recording_machine(recording)->table.keeps_command_lines);
    return mismatch_check(mismatch, &input->coverage, NULL, error);
}

bool input_open(struct input *input, const char *path, const struct input_request *request,
                struct error *error)
{
    uint8_t space[SAVED_HEAD_SIZE];
    struct bytes head;
    *input = input_start(request);
    input->name = text_decode(text_as_raw(strcmp(path, "-") == 0 ? "standard input" : path));
    struct container *container = trace_unpack(path, &request->options, error);
    bool is_read =
        container && source_read(container->source, 0, space, sizeof space, &head, error);
    if (is_read && !(request->needs & TAKES_SUMMARIES && saved_recognise(head))) {
        input->trace = trace_open_in(container, &request->options, error);
        return input->trace && open_trace(input, error);
    }
    is_read = is_read && open_summary(input, container->source, error);
    container_close(container);
    return is_read;
}

static bool resolve_selection(struct input *input, struct error *error)
{
    const struct usage *usage = recording_usage(input->recording);
    summary_free(input->summary);
    selection_free(&input->selection);
    bool has_match = selection_resolve(&input->selection, usage->machine, &input->coverage.selected,
                                       &input->diagnostics, error);
    input->summary = summary_create(usage, &input->selection);
    summary_note_shared_hosts(input->summary, &input->diagnostics);
    return has_match;
}

bool input_select(struct input *input, struct error *error)
{
    return health_has_cpu_events(recording_usage(input->recording), error) &&
           resolve_selection(input, error);
}

bool input_replay(struct input *input, const struct consumer *consumers, size_t count,
                  struct error *error)
{
    return count == 0 ||
           recording_replay(input->recording, consumers, count, &input->diagnostics, error);
}

bool input_read_catalog(struct input *input, struct error *error)
{
    if (input->catalog)
        return true;
    input->catalog = named_events_catalog(input->trace, error);
    if (input->catalog)
        catalog_add_diagnostics(input->catalog, &input->diagnostics);
    return input->catalog != NULL;
}

void input_close(struct input *input)
{
    profile_free(input->profile);
    summary_free(input->summary);
    selection_free(&input->selection);
    recording_free(input->recording);
    span_set_free(&input->spans);
    catalog_free(input->catalog);
    trace_close(input->trace);
    coverage_free(&input->coverage);
    diagnostics_free(&input->diagnostics);
    free(input->source.file);
    free(input->source.stamp);
    texts_free(&input->source.missing_pdbs);
    run_labels_free(&input->labels);
    free(input->name);
    *input = (struct input){0};
}

enum exit_code input_fail(const struct input *input, const struct error *error)
{
    console_warn(input->name, &input->diagnostics);
    return console_fail(input->name, error);
}

static bool open_given(struct input *input, const struct input_request *request,
                       const struct arguments *arguments, struct error *error)
{
    const char *path;
    if (!option_is_set(arguments, OPTION_SAMPLED) && !option_is_set(arguments, OPTION_PRECISE))
        return arguments_one_trace(arguments, &path, error) &&
               input_open(input, path, request, error);
    *input = input_start(request);
    return input_open_tables(input, arguments, error);
}

enum exit_code input_run(const struct arguments *arguments, unsigned needs, input_work *work)
{
    struct input input = {0};
    struct error error;
    struct input_request request = input_request_from(arguments, needs, console_progress());
    bool is_ready = open_given(&input, &request, arguments, &error) &&
                    (needs & TAKES_ANY_TRACE ? resolve_selection : input_select)(&input, &error);
    enum exit_code code = is_ready ? work(&input, arguments) : input_fail(&input, &error);
    input_close(&input);
    coverage_free(&request.asked);
    return code;
}
