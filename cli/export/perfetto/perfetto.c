/* The JSON Trace Event Format, which ui.perfetto.dev and chrome://tracing open. */
#include "cli/export/export.h"
#include "cli/export/perfetto/ftrace.h"
#include "cli/export/perfetto/tracks.h"
#include "cli/output/numbers.h"
#include "cli/views/completeness.h"
#include "cli/views/rows.h"

#include <inttypes.h>

enum {
    /* Perfetto needs about five times the file's size, and a browser gives a page about 2 GB. */
    BROWSER_LIMIT_MB = 300
};

struct perfetto {
    struct json_writer json;
    const struct summary *summary;
    const struct machine *machine;
    struct range range;
    struct site_table *sites;
    struct ftrace *ftrace;
    bool omits_sampling_isr;
    uint64_t omitted_isrs;
};

static void write_microseconds(struct json_writer *json, const char *key, int64_t time)
{
    struct shown number =
        show_format("%" PRId64 ".%03d", time / MICROSECOND, (int)(time % MICROSECOND));
    json_write_literal(json, key, number.text);
}

static void open_event(struct json_writer *json, const char *phase, struct track track,
                       int64_t time)
{
    json_open(json, NULL, "{");
    json_write_text(json, "ph", phase);
    json_write_literal(json, "pid", show_integer(track.pid).text);
    json_write_literal(json, "tid", show_integer(track.tid).text);
    write_microseconds(json, "ts", MAX(time, 0));
}

static void close_event(struct json_writer *json, const char *category, const char *name)
{
    json_write_text(json, "cat", category);
    json_write_text(json, "name", name);
    json_close(json, "}");
}

/* `kind` is "process_name" or "thread_name". Takes over the name. */
static void name_track(struct json_writer *json, const char *kind, struct track track, char *name)
{
    open_event(json, "M", track, 0);
    json_write_text(json, "name", kind);
    json_open(json, "args", "{");
    json_write_text(json, "name", name);
    json_close(json, "}");
    json_close(json, "}");
    free(name);
}

static void write_slice(struct perfetto *perfetto, struct track track, struct span span,
                        const char *category, const char *name)
{
    RANGE_EACH_PART (part, &perfetto->range, span) {
        open_event(&perfetto->json, "X", track, part.start);
        write_microseconds(&perfetto->json, "dur", span_length(part));
        close_event(&perfetto->json, category, name);
    }
}

static void write_run(void *context, const struct run *run)
{
    struct perfetto *perfetto = context;
    if (!selection_includes(perfetto->summary->scope.selection, run->thread, false))
        return;
    struct row row = row_of_thread(perfetto->summary, run->thread);
    char *label = row_label(&row);
    write_slice(perfetto, cpu_track(run->cpu), run->span, "run", label);
    write_slice(perfetto, thread_track(perfetto->machine, run->thread), run->span, "running",
                show_format("CPU %d", run->cpu).text);
    free(label);
}

static void write_break(void *context, const struct cpu_span *span)
{
    if (span->kind == SPAN_BREAK)
        write_slice(context, cpu_track(span->run.cpu), span->run.span, "break",
                    "Switches are missing");
}

static const char *name_at(struct perfetto *perfetto, const struct process *process,
                           uint64_t address, int64_t time)
{
    const struct site *site = site_find(perfetto->sites, process, address, NULL, time, NULL);
    return site->frame ? site->frame->function->name : site->module;
}

static void write_interrupt(void *context, const struct interrupt *interrupt)
{
    struct perfetto *perfetto = context;
    bool is_isr = interrupt->kind == INTERRUPT_ISR;
    if (perfetto->omits_sampling_isr && interrupt_is_sampling_isr(interrupt, perfetto->machine)) {
        perfetto->omitted_isrs += range_holds(&perfetto->range, interrupt->span.start);
        return;
    }
    write_slice(perfetto, interrupt_track(interrupt->cpu, is_isr), interrupt->span,
                is_isr ? "isr" : "dpc",
                name_at(perfetto, NULL, interrupt->routine, interrupt->span.end));
}

static void write_sample(void *context, const struct sample *sample)
{
    struct perfetto *perfetto = context;
    if (!selection_includes(perfetto->summary->scope.selection, sample->thread, false))
        return;
    open_event(&perfetto->json, "i", thread_track(perfetto->machine, sample->thread), sample->time);
    json_write_text(&perfetto->json, "s", "t");
    close_event(&perfetto->json, "sample",
                name_at(perfetto, sample->thread->process, sample->address, sample->time));
}

static bool has_track(const struct perfetto *perfetto, const struct thread *thread)
{
    return ftrace_names_thread(perfetto->ftrace, thread) ||
           (selection_includes(perfetto->summary->scope.selection, thread, false) &&
            thread_is_active(perfetto->summary, thread));
}

static bool has_tracks(const struct perfetto *perfetto, const struct process *process)
{
    EACH_THREAD_OF (thread, process) {
        if (has_track(perfetto, thread))
            return true;
    }
    return false;
}

/*
 * Perfetto gives each process a thread whose TID is the PID, and takes a TID in ftrace's lines to
 * mean the last thread that got it. So the real threads come last.
 */
static void write_track_names(struct perfetto *perfetto)
{
    struct json_writer *json = &perfetto->json;
    const struct machine *machine = perfetto->machine;
    name_track(json, "process_name", group_track(CPU_TRACKS), text_copy("CPUs"));
    name_track(json, "process_name", group_track(INTERRUPT_TRACKS),
               text_format("DPCs and ISRs%s",
                           perfetto->omits_sampling_isr ? ", without the sampling interrupt" : ""));
    for (int cpu = 0; cpu < (int)machine->info.cpus; cpu++) {
        name_track(json, "thread_name", cpu_track(cpu), text_format("CPU %d", cpu));
        name_track(json, "thread_name", interrupt_track(cpu, false),
                   text_format("CPU %d DPCs", cpu));
        name_track(json, "thread_name", interrupt_track(cpu, true),
                   text_format("CPU %d ISRs", cpu));
    }
    EACH_PROCESS (process, machine) {
        if (has_tracks(perfetto, process))
            name_track(json, "process_name", process_track(process), process_label(process));
    }
    EACH_THREAD (thread, machine) {
        if (has_track(perfetto, thread))
            name_track(json, "thread_name", thread_track(machine, thread),
                       thread_label(&(struct row){ROW_THREAD, thread->process, thread}));
    }
}

static void write_marks(struct json_writer *json, const struct scope *scope)
{
    ARRAY_EACH (const struct mark, mark, &scope->machine->marks) {
        if (!range_holds(&scope->range, mark->time))
            continue;
        open_event(json, "i", cpu_track(0), mark->time);
        json_write_text(json, "s", "g");
        close_event(json, "mark", mark->text);
    }
}

static bool write_trace_events(struct perfetto *perfetto, struct input *input, struct error *error)
{
    struct json_writer *json = &perfetto->json;
    struct consumer consumer = {perfetto,
                                .sample = write_sample,
                                .run = write_run,
                                .span = write_break,
                                .interrupt = write_interrupt,
                                .needs_time_order = true,
                                .output = json->out};
    json_open(json, "traceEvents", "[");
    write_track_names(perfetto);
    write_marks(json, &perfetto->summary->scope);
    bool is_read = input_replay(input, &consumer, 1, error);
    json_close(json, "]");
    return is_read;
}

static bool write_schedule(struct perfetto *perfetto, struct input *input, struct error *error)
{
    if (!perfetto->summary->usage->has.cpu_usage)
        return true;
    json_open_text(&perfetto->json, "systemTraceEvents");
    struct consumer consumer = ftrace_writer(perfetto->ftrace, &perfetto->json);
    bool is_read = input_replay(input, &consumer, 1, error);
    json_close_text(&perfetto->json);
    return is_read;
}

static void add_notes(const struct perfetto *perfetto, struct diagnostics *diagnostics)
{
    uint64_t megabytes = perfetto->json.written / 1000000;
    note_unknown_waits(perfetto->summary, ftrace_has_wakes(perfetto->ftrace), diagnostics);
    if (perfetto->omitted_isrs > 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_SAMPLING_INTERRUPT,
                        "the tracer's own sampling interrupt is left out (%s); "
                        "--sampling-interrupt keeps it",
                        show_many(perfetto->omitted_isrs, "ISR").text);
    if (megabytes >= BROWSER_LIMIT_MB)
        diagnostics_add(diagnostics, DIAGNOSTIC_LARGE_EXPORT,
                        "the export has %s MB, and a browser may run out of memory from %d MB on; "
                        "export less with --from, --to or --process, or load it with Perfetto's "
                        "\"trace_processor --httpd\"",
                        show_count(megabytes).text, BROWSER_LIMIT_MB);
}

bool export_perfetto(struct input *input, FILE *out, struct error *error)
{
    const struct summary *summary = input->summary;
    /* As in the report, events past the stated duration count. Perfetto takes none before 0. */
    struct range range = summary->scope.range;
    range.bounds.start = MAX(range.bounds.start, 0);
    struct perfetto perfetto = {JSON_WRITER(out, JSON_LINES),
                                summary,
                                summary->scope.machine,
                                range,
                                .ftrace = ftrace_create(&summary->scope, range),
                                .omits_sampling_isr =
                                    summary->scope.machine->counts.has_sampling_isr &&
                                    !input->request->keeps_sampling_interrupt};
    struct consumer read_ahead = ftrace_read_ahead(perfetto.ftrace);
    struct profile *names = input_profile(
        input,
        (struct profile_request){PROFILE_ADDRESSES, false, &read_ahead, 1, .may_be_empty = true},
        error);
    bool is_read = names != NULL;
    if (is_read) {
        perfetto.sites = &names->sites;
        json_open(&perfetto.json, NULL, "{");
        json_write_text(&perfetto.json, "displayTimeUnit", "ms");
        is_read =
            write_trace_events(&perfetto, input, error) && write_schedule(&perfetto, input, error);
        json_close(&perfetto.json, "}");
        json_writer_finish(&perfetto.json);
    }
    if (is_read && !ferror(out))
        add_notes(&perfetto, &input->diagnostics);
    ftrace_free(perfetto.ftrace);
    return is_read;
}
