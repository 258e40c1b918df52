/* The JSON Trace Event Format, which ui.perfetto.dev and chrome://tracing open. */
#include "cli/export/export.h"
#include "cli/output/json_writer.h"
#include "cli/output/numbers.h"
#include "cli/views/rows.h"

#include <inttypes.h>

enum {
    /* Tracks that are no real process or thread, and later lifetimes of an ID, count from here. */
    CPU_TRACKS = 1000 * 1000 * 1000,
    INTERRUPT_TRACKS,
    SPARE_IDS,
};

struct perfetto {
    struct json_writer json;
    const struct summary *summary;
    struct site_table *sites;
};

struct track {
    int64_t pid;
    int64_t tid;
};

static int64_t track_id(const struct lifetime *life)
{
    bool is_own = life->span.start == ALL_TIME.start && life->id < CPU_TRACKS;
    return is_own ? life->id : SPARE_IDS + (int64_t)life->index;
}

static struct track thread_track(const struct thread *thread)
{
    return (struct track){track_id(&thread->process->life), track_id(&thread->life)};
}

static struct track cpu_track(int64_t cpu)
{
    return (struct track){CPU_TRACKS, CPU_TRACKS + cpu};
}

/* Slices on one track must nest, and an ISR can outlast the DPC that it interrupts. */
static struct track interrupt_track(int64_t cpu, bool is_isr)
{
    return (struct track){INTERRUPT_TRACKS, 2 * (CPU_TRACKS + cpu) + is_isr};
}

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
    json_write_literal(json, "pid", show_format("%" PRId64, track.pid).text);
    json_write_literal(json, "tid", show_format("%" PRId64, track.tid).text);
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
    RANGE_EACH_PART (part, &perfetto->summary->usage->range, span) {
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
    write_slice(perfetto, thread_track(run->thread), run->span, "running",
                show_format("CPU %d", run->cpu).text);
    free(label);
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
    write_slice(perfetto, interrupt_track(interrupt->cpu, is_isr), interrupt->span,
                is_isr ? "isr" : "dpc",
                name_at(perfetto, NULL, interrupt->routine, interrupt->span.end));
}

static void write_sample(void *context, const struct sample *sample)
{
    struct perfetto *perfetto = context;
    if (!selection_includes(perfetto->summary->scope.selection, sample->thread, false))
        return;
    open_event(&perfetto->json, "i", thread_track(sample->thread), sample->time);
    json_write_text(&perfetto->json, "s", "t");
    close_event(&perfetto->json, "sample",
                name_at(perfetto, sample->thread->process, sample->address, sample->time));
}

static void write_track_names(struct json_writer *json, const struct summary *summary)
{
    const struct scope *scope = &summary->scope;
    name_track(json, "process_name", (struct track){CPU_TRACKS}, text_copy("CPUs"));
    name_track(json, "process_name", (struct track){INTERRUPT_TRACKS}, text_copy("DPCs and ISRs"));
    for (int cpu = 0; cpu < (int)scope->machine->info.cpus; cpu++) {
        name_track(json, "thread_name", cpu_track(cpu), text_format("CPU %d", cpu));
        name_track(json, "thread_name", interrupt_track(cpu, false),
                   text_format("CPU %d DPCs", cpu));
        name_track(json, "thread_name", interrupt_track(cpu, true),
                   text_format("CPU %d ISRs", cpu));
    }
    EACH_PROCESS (process, scope->machine) {
        if (!selection_has_process(scope->selection, process) || process_is_idle(process) ||
            !process_is_active(summary, process))
            continue;
        name_track(json, "process_name", (struct track){track_id(&process->life)},
                   process_label(process));
        EACH_THREAD_OF (thread, process) {
            if (selection_has_thread(scope->selection, thread) && thread_is_active(summary, thread))
                name_track(json, "thread_name", thread_track(thread),
                           thread_label(&(struct row){ROW_THREAD, process, thread}));
        }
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

bool export_perfetto(struct input *input, FILE *out, struct error *error)
{
    const struct summary *summary = input->summary;
    struct profile *names = input_profile(
        input, (struct profile_request){PROFILE_ADDRESSES, .may_be_empty = true}, error);
    if (!names)
        return false;
    struct perfetto perfetto = {JSON_WRITER(out, JSON_LINES), summary, &names->sites};
    struct json_writer *json = &perfetto.json;
    struct consumer consumer = {&perfetto,
                                .sample = write_sample,
                                .run = write_run,
                                .interrupt = write_interrupt,
                                .needs_time_order = true,
                                .output = out};
    json_open(json, NULL, "{");
    json_write_text(json, "displayTimeUnit", "ms");
    json_open(json, "traceEvents", "[");
    write_track_names(json, summary);
    write_marks(json, &summary->scope);
    bool is_read = input_replay(input, &consumer, 1, error);
    json_close(json, "]");
    json_close(json, "}");
    json_writer_finish(json);
    return is_read;
}
