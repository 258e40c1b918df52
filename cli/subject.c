#include "cli/subject.h"

#include "analysis/health.h"
#include "analysis/programs.h"
#include "analysis/stacks/profile.h"
#include "base/platform.h"
#include "cli/console.h"
#include "cli/delivery.h"
#include "cli/output/numbers.h"
#include "cli/range.h"
#include "cli/saved/facts.h"
#include "etl/container/container.h"

enum {
    DEFAULT_MOST_JOBS = 8 /* more only wait for the one thread that analyses */
};

struct trace_options trace_options_from(const struct arguments *arguments, struct progress progress)
{
    return (struct trace_options){
        .member = option_text(arguments, OPTION_MEMBER),
        .encoding = option_text(arguments, OPTION_ENCODING),
        .cpus = (uint32_t)option_integer(arguments, OPTION_CPUS, 0),
        .duration = option_integer(arguments, OPTION_DURATION, 0),
        .interval = option_integer(arguments, OPTION_INTERVAL, 0),
        .jobs = (unsigned)option_integer(arguments, OPTION_JOBS,
                                         MIN(platform_cpu_count(), DEFAULT_MOST_JOBS)),
        .progress = progress,
    };
}

struct selection selection_from(const struct arguments *arguments)
{
    return (struct selection){
        .processes = option_texts(arguments, OPTION_PROCESS),
        .process_count = option_count(arguments, OPTION_PROCESS),
        .has_children = option_is_set(arguments, OPTION_CHILDREN),
        .threads = option_texts(arguments, OPTION_THREAD),
        .thread_count = option_count(arguments, OPTION_THREAD),
    };
}

char *selection_describe(const struct selection *selection)
{
    char *text = selection_narrows(selection) ? NULL : text_copy("every process but Idle");
    for (size_t i = 0; i < selection->process_count; i++)
        text_append(&text, "%s--process %s", text ? " " : "", selection->processes[i]);
    for (size_t i = 0; i < selection->thread_count; i++)
        text_append(&text, "%s--thread %s", text ? " " : "", selection->threads[i]);
    text_append(&text, "%s", selection->has_children ? " --children" : "");
    return text;
}

static bool keeps_code(const struct arguments *arguments)
{
    return arguments->command->keeps_code || option_is(arguments, OPTION_BY, "module") ||
           option_is(arguments, OPTION_BY, "function") ||
           (is_for_page(arguments) && arguments->command == &report_command);
}

static bool summarise(struct subject *subject, const struct arguments *arguments,
                      struct error *error)
{
    struct diagnostics diagnostics = NO_DIAGNOSTICS;
    struct summary_request request = {
        .excludes_dpc_isr = option_is_set(arguments, OPTION_EXCLUDE_DPC_ISR),
        .keeps_code = keeps_code(arguments),
        .counts_records = arguments->command->counts_records,
    };
    const char *from = option_text(arguments, OPTION_FROM);
    const char *to = option_text(arguments, OPTION_TO);
    if (from)
        text_append(&subject->origin.range, "--from %s%s", from, to ? " " : "");
    if (to)
        text_append(&subject->origin.range, "--to %s", to);
    if (range_resolve(subject->trace, from, to, &request.range, &diagnostics, error))
        subject->summary = summary_create(subject->trace, &request, error);
    struct summary *summary = subject->summary;
    if (summary)
        diagnostics_add_all(&summary->diagnostics, &diagnostics);
    diagnostics_free(&diagnostics);
    return summary &&
           range_check(request.range, summary->trace.duration, &summary->diagnostics, error);
}

bool subject_open(struct subject *subject, const char *path, const struct arguments *arguments,
                  const struct trace_options *options, struct error *error)
{
    uint8_t space[256];
    struct bytes head;
    *subject = (struct subject){
        .name = text_decode(text_as_raw(strcmp(path, "-") == 0 ? "standard input" : path)),
        .selection = selection_from(arguments),
        .progress = options->progress,
    };
    struct container *container = trace_unpack(path, options, error);
    bool is_read =
        container && source_read(container_source(container), 0, space, sizeof space, &head, error);
    if (is_read && !(arguments->command->takes_summaries && saved_recognise(head))) {
        subject->trace = trace_open_in(container, options, error);
        return subject->trace && summarise(subject, arguments, error);
    }
    if (is_read)
        subject->summary = saved_read(container_source(container), &subject->origin, error);
    container_close(container);
    return subject->summary != NULL;
}

bool subject_select(struct subject *subject, struct error *error)
{
    if (!health_has_cpu_events(subject->summary, error))
        return false;
    bool matches = selection_apply(&subject->selection, subject->summary, error);
    programs_find_bands(subject->summary);
    return matches;
}

void subject_close(struct subject *subject)
{
    profile_free(subject->profile);
    summary_free(subject->summary);
    trace_close(subject->trace);
    origin_free(&subject->origin);
    free(subject->name);
    *subject = (struct subject){0};
}

enum exit_code subject_fail(const struct subject *subject, const struct error *error)
{
    if (subject->summary)
        console_warn(subject->name, &subject->summary->diagnostics);
    return console_fail(subject->name, error);
}

enum exit_code subject_run(const struct arguments *arguments, subject_work *work)
{
    struct subject subject;
    struct error error;
    const char *path;
    if (!arguments_one_trace(arguments, &path, &error))
        return console_fail(NULL, &error);
    bool selects = command_takes(arguments->command, OPTION_PROCESS);
    struct trace_options options = trace_options_from(arguments, console_progress());
    bool is_ready = subject_open(&subject, path, arguments, &options, &error) &&
                    (!selects || subject_select(&subject, &error));
    enum exit_code code = is_ready ? work(&subject, arguments) : subject_fail(&subject, &error);
    subject_close(&subject);
    return code;
}

static char *title_of(const struct subject *subject)
{
    const struct summary *summary = subject->summary;
    const struct trace_info *trace = &summary->trace;
    char *title = text_format(
        "%s: %s", subject->trace ? text_base_name(subject->name) : subject->name, trace->format);
    if (summary->host)
        text_append(&title, " from %s", summary->host);
    if (trace->os_build)
        text_append(&title, ", Windows build %u", (unsigned)trace->os_build);
    if (trace->cpus)
        text_append(&title, ", %s", show_many(trace->cpus, "CPU").text);
    if (trace->duration)
        text_append(&title, ", %s", show_moment(trace->duration).text);
    if (summary->census.samples > 0)
        text_append(&title, ", sampled every %s", show_length(summary->sampler.interval).text);
    return title;
}

struct document *subject_document(const struct subject *subject)
{
    const struct summary *summary = subject->summary;
    struct document *document = document_create(title_of(subject));
    diagnostics_add_all(&document->diagnostics, &summary->diagnostics);
    document_table(document, saved_trace_record(summary));
    document_table(document, saved_range_record(summary, subject->origin.range));
    document_table(document, saved_selection_record(&subject->selection));
    if (summary_has_range(summary))
        document_say(document, "From %s to %s.", show_moment(summary->range.start).text,
                     show_moment(summary->range.end).text);
    return document;
}
