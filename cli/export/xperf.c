/* The rows of "xperf -a dumper" that etlcmp decodes. A number that it does not know is -1. */
#include "analysis/stacks/keys.h"
#include "cli/export/export.h"
#include "cli/output/visible.h"
#include "etl/text/code_name.h"
#include "etl/text/dump_layout.h"
#include "etl/text/state_names.h"

#include <inttypes.h>

struct dumper {
    FILE *out;
    struct summary *summary;
    struct stack_keys keys;
    int64_t *switch_times; /* by CPU */
    uint32_t *running;
    UT_array left_times; /* by a thread's index; 0 until it has left a CPU */
};

/* Cells are never quoted, so a blank keeps a spreadsheet from taking any part for a formula. */
static void put_text(const struct dumper *dumper, const char *before, int width, const char *text,
                     const char *after)
{
    char *visible = visible_text(text);
    fprintf(dumper->out, "%s%*s", before, MAX(width - (int)visible_width(visible), 0), "");
    for (const char *at = visible; *at; at++) {
        fputc(*at, dumper->out);
        if ((*at == ',' || *at == ';') && at[1] && strchr("=+-@\"", at[1]))
            fputc(' ', dumper->out);
    }
    fputs(after, dumper->out);
    free(visible);
}

static int64_t microseconds(int64_t time)
{
    return MAX(time, 0) / MICROSECOND;
}

static void begin_row(const struct dumper *dumper, enum row_type type, unsigned variety,
                      int64_t time)
{
    const struct dump_kind *kind = dump_kinds;
    while (kind->type != type || kind->variety != variety)
        kind++;
    fprintf(dumper->out, "%23s, %10" PRId64, kind->name, microseconds(time));
}

static void put_process(const struct dumper *dumper, const struct process *process)
{
    put_text(dumper, ", ", 16,
             strcmp(process->name, "Unknown") == 0 ? "\"Unknown\"" : process->name, "");
    fprintf(dumper->out, " (%4" PRId64 ")", lifetime_number(&process->life));
}

static const struct thread *put_thread(const struct dumper *dumper, uint32_t tid, int64_t time)
{
    const struct thread *thread = roster_thread(dumper->summary->roster, tid, time);
    put_process(dumper, thread->process);
    fprintf(dumper->out, ", %10" PRId64, lifetime_number(&thread->life));
    return thread;
}

static void put_hexadecimal(const struct dumper *dumper, uint64_t address)
{
    fprintf(dumper->out, "0x%0*" PRIx64, dumper->summary->trace.pointer_size == 4 ? 8 : 16,
            address);
}

static void put_address(const struct dumper *dumper, uint64_t address)
{
    fputs(", ", dumper->out);
    put_hexadecimal(dumper, address);
}

static void put_symbol(const struct dumper *dumper, const struct process *process, uint64_t address,
                       struct code_name name, int64_t time)
{
    const struct site *site =
        code_map_locate(dumper->summary->code, process, address, name, time, NULL);
    const char *function =
        site->function ? site->function->name + strlen(site->module) + 1 : site->name;
    put_text(dumper, ", ", 16,
             strcmp(site->module, UNKNOWN_MODULE) == 0 ? "\"Unknown\"" : site->module, "!");
    if (function && strncmp(function, "0x", 2) != 0)
        put_text(dumper, "", 0, function, "");
    else
        put_hexadecimal(dumper, address);
}

static void put_start(const struct dumper *dumper, const struct thread *thread, int64_t time)
{
    put_symbol(dumper, thread->process, thread->start_address,
               code_name_parse(text_as_raw(thread->start_function ? thread->start_function : ""),
                               &(uint64_t){0}),
               time);
}

static int64_t *left_time_of(struct dumper *dumper, const struct thread *thread)
{
    return array_reach(&dumper->left_times, thread->life.index);
}

static void write_switch(struct dumper *dumper, const struct event *event)
{
    const struct switch_event *change = &event->context_switch;
    const char *state = thread_state_name(change->old_state);
    const char *reason = wait_reason_name(change->old_wait_reason);
    int64_t since = dumper->switch_times[event->cpu];
    begin_row(dumper, DUMP_SWITCH, 0, event->time);
    int64_t left = *left_time_of(dumper, put_thread(dumper, change->new_tid, event->time));
    fprintf(dumper->out, ", %4d,   -1, %11" PRId64 ",       -1", change->new_priority,
            change->new_tid == 0 ? 0
            : left               ? microseconds(event->time - left)
                                 : -1);
    *left_time_of(dumper, put_thread(dumper, change->old_tid, since ? since : event->time)) =
        event->time;
    fprintf(dumper->out,
            ", %4d,   -1, %15s, %16s,  Unknown, %6" PRId64 ", %3d,  -1,         -1,   -1,   -1",
            change->old_priority, state ? state : "<out of range>",
            reason ? reason : "<out of range>", since ? microseconds(event->time - since) : -1,
            event->cpu);
}

static void write_interrupt(const struct dumper *dumper, const struct event *event)
{
    bool is_threaded = event->interrupt_kind == INTERRUPT_THREADED_DPC;
    begin_row(dumper, DUMP_INTERRUPT, is_threaded ? INTERRUPT_DPC : event->interrupt_kind,
              event->time);
    fprintf(dumper->out, ", %11" PRId64 ", %3d",
            microseconds(event->time) - microseconds(event->interrupt.start), event->cpu);
    if (event->interrupt_kind == INTERRUPT_ISR)
        fprintf(dumper->out, ", %6d,  -1, Unknown", event->vector);
    put_address(dumper, event->interrupt.routine);
    put_symbol(dumper, dumper->summary->roster->idle, event->interrupt.routine,
               (struct code_name){0}, event->time);
}

static void write_stack(const struct dumper *dumper, const struct stack_event *logged)
{
    struct stack_event stack = stack_keys_expand(&dumper->keys, logged);
    const struct thread *thread =
        roster_thread(dumper->summary->roster, stack.tid, stack.event_time);
    for (uint32_t i = 0; i < stack.frame_count; i++) {
        begin_row(dumper, DUMP_STACK, 0, stack.event_time);
        fprintf(dumper->out, ", %10" PRId64 ", %3" PRIu32, lifetime_number(&thread->life), i + 1);
        put_address(dumper, stack.frames[i]);
        put_symbol(dumper, thread->process, stack.frames[i],
                   stack.frame_names ? stack.frame_names[i] : (struct code_name){0},
                   stack.event_time);
        fputs("\r\n", dumper->out);
    }
}

static void write_row(struct dumper *dumper, const struct event *event)
{
    if (event->kind == EVENT_SAMPLE) {
        begin_row(dumper, DUMP_SAMPLE, 0, event->time);
        const struct thread *thread = put_thread(dumper, event->sample.tid, event->time);
        put_address(dumper, event->sample.address);
        fprintf(dumper->out, ", %3d", event->cpu);
        put_start(dumper, thread, event->time);
        put_symbol(dumper, thread->process, event->sample.address, (struct code_name){0},
                   event->time);
        fputs(",     1, Unbatched", dumper->out);
    } else if (event->kind == EVENT_SWITCH) {
        write_switch(dumper, event);
    } else if (event->kind == EVENT_INTERRUPT) {
        write_interrupt(dumper, event);
    } else if (event->kind == EVENT_STACK) {
        write_stack(dumper, event->stack);
    } else {
        bool has_cpu = event->cpu != CPU_UNKNOWN;
        begin_row(dumper, DUMP_READY, 0, event->time);
        put_thread(dumper,
                   has_cpu && dumper->switch_times[event->cpu] ? dumper->running[event->cpu]
                                                               : ID_UNKNOWN,
                   event->time);
        put_thread(dumper, event->ready.tid, event->time);
        fprintf(dumper->out, ", %3d, %3d, %3d, %s", event->ready.reason, event->ready.increment,
                has_cpu ? event->cpu : -1, event->ready.from_dpc ? "1" : "");
    }
    fputs("\r\n", dumper->out);
}

static void write_event(struct dumper *dumper, const struct event *event)
{
    int64_t time = event->kind == EVENT_STACK ? event->stack->event_time : event->time;
    if (event->kind == EVENT_STACK_KEY)
        stack_keys_pass(&dumper->keys, event->stack);
    else if (event->kind != EVENT_GAP && span_holds(dumper->summary->request.range, time))
        write_row(dumper, event);
    if (event->kind == EVENT_SWITCH) {
        dumper->switch_times[event->cpu] = event->time;
        dumper->running[event->cpu] = event->context_switch.new_tid;
    }
}

static void write_thread(const struct dumper *dumper, const struct fact *fact, int64_t time,
                         const char *name)
{
    if (fact->kind == FACT_THREAD) {
        begin_row(dumper, DUMP_THREAD, fact->stage, time);
        const struct thread *thread = put_thread(dumper, fact->thread.tid, fact->time);
        fputs(", -1, -1, -1, -1, -1, -1, -1, -1, -1, -1", dumper->out);
        put_start(dumper, thread, fact->time);
        fputs(*name ? "\r\n" : "", dumper->out);
    }
    if (*name || fact->kind == FACT_THREAD_NAME) {
        begin_row(dumper, DUMP_THREAD_NAME, STAGE_START, time);
        put_thread(dumper, fact->thread.tid, fact->time);
        put_text(dumper, ", \"", 0, name, "\"");
    }
}

/* Command lines and folders can be private, and are left out. */
static void write_fact(const struct dumper *dumper, const struct fact *fact)
{
    struct roster *roster = dumper->summary->roster;
    int64_t time = MIN(fact->time, dumper->summary->trace.duration);
    char *name = text_decode(fact->name);
    if (fact->kind == FACT_PROCESS) {
        begin_row(dumper, DUMP_PROCESS, fact->stage, time);
        put_process(dumper, roster_process(roster, fact->pid, fact->time));
        fprintf(dumper->out, ", %10" PRIu32 ", -1, -1, -1, -1, Unknown, <none>, <none>, <none>",
                fact->process.parent_pid);
    } else if (fact->kind == FACT_IMAGE) {
        begin_row(dumper, DUMP_IMAGE, fact->stage, time);
        put_process(dumper, roster_process(roster, fact->pid, fact->time));
        put_address(dumper, fact->image.base);
        put_address(dumper, fact->image.base + fact->image.size);
        fprintf(dumper->out, ", 0x%08" PRIx32 ", 0x%08" PRIx32 ", -1", fact->image.checksum,
                fact->image.date_stamp);
        put_text(dumper, ", \"", 0, text_base_name(name), "\"");
    } else if (fact->kind == FACT_INTERVAL) {
        begin_row(dumper, DUMP_INTERVAL, fact->stage, time);
        fprintf(dumper->out,
                ",        \"Unknown\" (  -1),         -1, Timer, %" PRId64 ", %" PRId64,
                fact->interval.new_interval / FILETIME_UNIT,
                fact->interval.old_interval / FILETIME_UNIT);
    } else if (fact->kind == FACT_MARK) {
        begin_row(dumper, DUMP_MARK, STAGE_START, time);
        put_text(dumper, ", ", 0, name, "");
    } else {
        write_thread(dumper, fact, time, name);
    }
    fputs("\r\n", dumper->out);
    free(name);
}

static void write_header(const struct dumper *dumper, const char *name)
{
    const struct trace_info *trace = &dumper->summary->trace;
    struct span followed = dumper->summary->census.followed;
    fputs("BeginHeader\r\n", dumper->out);
    for (size_t i = 0; i < DUMP_KINDS; i++)
        fprintf(dumper->out, "%23s, %s\r\n", dump_kinds[i].name,
                dump_usual_columns(&dump_kinds[i]));
    fprintf(dumper->out,
            "EndHeader\r\nOS Version: %s.%" PRIu32 ", Trace Size: -1KB, Events Lost: %" PRId64
            ", Buffers lost: %" PRId64 ", Trace Start: %" PRId64 ", Trace Length: %" PRId64
            " sec, PointerSize: %d",
            trace->os_build >= 10240  ? "10.0"
            : trace->os_build >= 9600 ? "6.3"
            : trace->os_build >= 9200 ? "6.2"
                                      : "6.1",
            trace->os_build, trace->reports_loss ? (int64_t)trace->events_lost : -1,
            trace->reports_loss ? (int64_t)trace->buffers_lost : -1, trace->start_filetime,
            trace->duration / SECOND, trace->pointer_size == 4 ? 4 : 8);
    put_text(dumper, ", Trace Name: ", 0, text_base_name(name), "\r\n");
    fprintf(dumper->out,
            "FirstReliableEventTimeStamp, 0\r\nFirstReliableCSwitchEventTimeStamp, %" PRId64 "\r\n",
            microseconds(followed.start));
}

static bool write_rows(struct dumper *dumper, struct trace *trace, struct error *error)
{
    const uint32_t facts = WANT_FACT(FACT_PROCESS) | WANT_FACT(FACT_THREAD) |
                           WANT_FACT(FACT_THREAD_NAME) | WANT_FACT(FACT_IMAGE) |
                           WANT_FACT(FACT_INTERVAL) | WANT_FACT(FACT_MARK);
    struct batch batch;
    enum trace_step step = TRACE_BATCH;
    trace_begin(trace, (WANT_EVENT(EVENT_KINDS) - 1) | facts, ORDER_TIME);
    while (!ferror(dumper->out) && (step = trace_next(trace, &batch, error)) == TRACE_BATCH) {
        for (size_t fact = 0, event = 0; fact < batch.fact_count || event < batch.event_count;) {
            if (event == batch.event_count ||
                (fact < batch.fact_count && batch.facts[fact].time <= batch.events[event].time))
                write_fact(dumper, &batch.facts[fact++]);
            else
                write_event(dumper, &batch.events[event++]);
        }
    }
    if (step == TRACE_END)
        summary_add_later_diagnostics(dumper->summary, trace);
    /* The header gives only whole seconds, so readers take the duration from the last row. */
    write_fact(dumper,
               &(struct fact){dumper->summary->trace.duration, FACT_PROCESS, STAGE_END_RUNDOWN});
    return step != TRACE_FAILED;
}

bool export_xperf(struct subject *subject, const struct arguments *arguments, FILE *out,
                  struct error *error)
{
    struct summary *summary = subject->summary;
    if (selection_narrows(&subject->selection))
        return error_set(error, ERROR_USAGE,
                         "a dump of only some threads would have a broken switch chain; leave out "
                         "--process and --thread");
    /* The profile finds the names of the sampled functions. */
    if (summary->has.weight && !subject_profile(subject, arguments, PROFILE_SAMPLES, true, error))
        return false;
    struct dumper dumper = {out, summary,
                            .switch_times = memory_alloc(summary->trace.cpus, sizeof(int64_t)),
                            .running = memory_alloc(summary->trace.cpus, sizeof(uint32_t)),
                            .left_times = ARRAY_OF(int64_t)};
    bool is_done = stack_keys_read(&dumper.keys, subject->trace, error);
    if (is_done)
        write_header(&dumper, subject->name);
    is_done = is_done && write_rows(&dumper, subject->trace, error);
    stack_keys_free(&dumper.keys);
    array_free(&dumper.left_times);
    free(dumper.switch_times);
    free(dumper.running);
    return is_done;
}
