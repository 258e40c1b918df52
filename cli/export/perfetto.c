/* The JSON Trace Event Format, which ui.perfetto.dev and chrome://tracing open. */
#include "cli/export/export.h"
#include "cli/output/json.h"
#include "cli/rows.h"

#include <inttypes.h>

enum {
    /* Tracks that are no real process or thread, and later lifetimes of an ID, count from here. */
    CPU_TRACKS = 1000 * 1000 * 1000,
    INTERRUPT_TRACKS,
    SPARE_IDS,
};

struct streamer {
    FILE *out;
    struct summary *summary;
    struct switch_chain *chains;
    const char *separator;
};

static int64_t track_of(const struct lifetime *life)
{
    bool is_own = life->tenure.start == ALL_TIME.start && life->id < CPU_TRACKS;
    return is_own ? life->id : SPARE_IDS + (int64_t)life->index;
}

static void begin_event(struct streamer *streamer, char phase, int64_t pid, int64_t tid,
                        int64_t time)
{
    time = MAX(time, 0);
    fprintf(streamer->out,
            "%s{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"tid\":%" PRId64 ",\"ts\":%" PRId64 ".%03d",
            streamer->separator, phase, pid, tid, time / MICROSECOND, (int)(time % MICROSECOND));
    streamer->separator = ",\n";
}

static void end_event(struct streamer *streamer, const char *between, const char *name,
                      const char *after)
{
    fputs(between, streamer->out);
    json_write_text(streamer->out, name);
    fputs(after, streamer->out);
}

/* Takes over the name. */
static void name_track(struct streamer *streamer, int64_t pid, int64_t tid, char *name)
{
    begin_event(streamer, 'M', pid, MAX(tid, 0), 0);
    end_event(streamer,
              tid < 0 ? ",\"name\":\"process_name\",\"args\":{\"name\":"
                      : ",\"name\":\"thread_name\",\"args\":{\"name\":",
              name, "}}");
    free(name);
}

static void write_slice(struct streamer *streamer, int64_t pid, int64_t tid, struct span span,
                        const char *category, const char *name)
{
    span = span_clip(span, streamer->summary->range);
    if (span_length(span) == 0)
        return;
    begin_event(streamer, 'X', pid, tid, span.start);
    fprintf(streamer->out, ",\"dur\":%" PRId64 ".%03d,\"cat\":\"%s\"",
            span_length(span) / MICROSECOND, (int)(span_length(span) % MICROSECOND), category);
    end_event(streamer, ",\"name\":", name, "}");
}

static void write_run(struct streamer *streamer, const struct event *end)
{
    const struct switch_chain *chain = &streamer->chains[end->cpu];
    const struct thread *thread =
        roster_selected(streamer->summary->roster, chain->tid, chain->start, false);
    if (!thread)
        return;
    struct row row = row_of_thread(thread);
    char *label = row_label(&row);
    char *cpu = text_format("CPU %d", end->cpu);
    write_slice(streamer, CPU_TRACKS, CPU_TRACKS + end->cpu, (struct span){chain->start, end->time},
                "run", label);
    write_slice(streamer, track_of(&thread->process->life), track_of(&thread->life),
                (struct span){chain->start, end->time}, "running", cpu);
    free(label);
    free(cpu);
}

static const char *name_at(const struct streamer *streamer, const struct process *process,
                           uint64_t address, int64_t time)
{
    const struct site *site = code_map_locate(streamer->summary->code, process, address,
                                              (struct code_name){0}, time, NULL);
    return site->function ? site->function->name : site->module;
}

static void write_event(struct streamer *streamer, const struct event *event)
{
    struct roster *roster = streamer->summary->roster;
    struct switch_chain *chain = &streamer->chains[event->cpu];
    if (event->kind == EVENT_SWITCH) {
        if (chain_judge(chain, event) == SPAN_RUN)
            write_run(streamer, event);
        chain_follow(chain, event);
    } else if (event->kind == EVENT_GAP) {
        chain->is_broken = true;
    } else if (event->kind == EVENT_INTERRUPT) {
        bool is_isr = event->interrupt_kind == INTERRUPT_ISR;
        /* Slices on one track must nest, and an ISR can outlast the DPC that it interrupts. */
        write_slice(streamer, INTERRUPT_TRACKS, 2 * (CPU_TRACKS + event->cpu) + is_isr,
                    (struct span){event->interrupt.start, event->time}, is_isr ? "isr" : "dpc",
                    name_at(streamer, roster->idle, event->interrupt.routine, event->time));
    } else if (span_holds(streamer->summary->request.range, event->time)) {
        const struct thread *thread =
            roster_selected(roster, event->sample.tid, event->time, false);
        if (!thread)
            return;
        begin_event(streamer, 'i', track_of(&thread->process->life), track_of(&thread->life),
                    event->time);
        end_event(streamer, ",\"s\":\"t\",\"cat\":\"sample\",\"name\":",
                  name_at(streamer, thread->process, event->sample.address, event->time), "}");
    }
}

static void write_names_and_marks(struct streamer *streamer)
{
    const struct summary *summary = streamer->summary;
    name_track(streamer, CPU_TRACKS, -1, text_copy("CPUs"));
    name_track(streamer, INTERRUPT_TRACKS, -1, text_copy("DPCs and ISRs"));
    for (int64_t cpu = 0; cpu < summary->trace.cpus; cpu++) {
        name_track(streamer, CPU_TRACKS, CPU_TRACKS + cpu, text_format("CPU %" PRId64, cpu));
        name_track(streamer, INTERRUPT_TRACKS, 2 * (CPU_TRACKS + cpu),
                   text_format("CPU %" PRId64 " DPCs", cpu));
        name_track(streamer, INTERRUPT_TRACKS, 2 * (CPU_TRACKS + cpu) + 1,
                   text_format("CPU %" PRId64 " ISRs", cpu));
    }
    ARRAY_EACH (struct process *, process, &summary->roster->processes) {
        if (!(*process)->is_selected || process_is_idle(*process) ||
            !figures_show_activity(&(*process)->figures))
            continue;
        name_track(streamer, track_of(&(*process)->life), -1, process_label(*process));
        ARRAY_EACH (struct thread *, thread, &(*process)->threads) {
            if ((*thread)->is_selected && figures_show_activity(&(*thread)->account.figures))
                name_track(streamer, track_of(&(*process)->life), track_of(&(*thread)->life),
                           thread_label(*thread));
        }
    }
    ARRAY_EACH (const struct mark, mark, &summary->marks) {
        if (!span_holds(summary->request.range, mark->time))
            continue;
        begin_event(streamer, 'i', CPU_TRACKS, CPU_TRACKS, mark->time);
        end_event(streamer, ",\"s\":\"g\",\"cat\":\"mark\",\"name\":", mark->text, "}");
    }
}

bool export_perfetto(struct subject *subject, const struct arguments *arguments, FILE *out,
                     struct error *error)
{
    struct summary *summary = subject->summary;
    /* The profile finds the names of the sampled functions. */
    if (summary->has.weight &&
        !subject_profile(subject, arguments, PROFILE_ADDRESSES, false, error))
        return false;
    struct streamer streamer = {out, summary,
                                memory_alloc(summary->trace.cpus, sizeof(struct switch_chain)),
                                .separator = "\n"};
    struct batch batch;
    enum trace_step step = TRACE_BATCH;
    fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[", out);
    write_names_and_marks(&streamer);
    trace_begin(subject->trace, ACCOUNTED_EVENTS, ORDER_TIME);
    while (!ferror(out) && (step = trace_next(subject->trace, &batch, error)) == TRACE_BATCH) {
        for (size_t i = 0; i < batch.event_count; i++)
            write_event(&streamer, &batch.events[i]);
    }
    fputs("\n]}\n", out);
    free(streamer.chains);
    return step != TRACE_FAILED;
}
