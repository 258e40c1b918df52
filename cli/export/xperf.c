/* The rows of "xperf -a dumper" that etlcmp decodes. A number that it does not know is -1. */
#include "analysis/stacks/stack_parts.h"
#include "cli/export/export.h"
#include "cli/output/visible.h"
#include "etl/text/code_name.h"
#include "etl/text/dump_layout.h"
#include "etl/text/own_rows.h"
#include "etl/text/state_names.h"

#include <inttypes.h>
#include <math.h>

struct dumper {
    FILE *out;
    const struct machine *machine;
    struct range range;
    struct span span; /* the range's bounds, within the trace */
    struct profile *names;
    struct stack_parts parts; /* it has read ahead, so each key is resolved where it is used */
    bool shows_command_lines;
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

static void begin_row(const struct dumper *dumper, enum row_type type, unsigned subtype,
                      int64_t time)
{
    const struct dump_kind *kind = dump_kinds;
    while (kind->type != type || kind->subtype != subtype)
        kind++;
    fprintf(dumper->out, "%23s, %10" PRId64, kind->name, microseconds(time));
}

/* In both, the machine may lack the ID, and then the process or the thread is NULL. */
static void put_process(const struct dumper *dumper, const struct process *process)
{
    bool is_named = process && strcmp(process->name, "Unknown") != 0;
    put_text(dumper, ", ", 16, is_named ? process->name : "\"Unknown\"", "");
    fprintf(dumper->out, " (%4" PRId64 ")", id_number(process ? process->life.id : ID_UNKNOWN));
}

static void put_thread(const struct dumper *dumper, const struct thread *thread, uint32_t tid)
{
    put_process(dumper, thread ? thread->process : NULL);
    fprintf(dumper->out, ", %10" PRId64, id_number(tid));
}

static void put_hexadecimal(const struct dumper *dumper, uint64_t address)
{
    fprintf(dumper->out, "0x%0*" PRIx64, dumper->machine->info.pointer_size == 4 ? 8 : 16, address);
}

static void put_address(const struct dumper *dumper, uint64_t address)
{
    fputs(", ", dumper->out);
    put_hexadecimal(dumper, address);
}

/* `frame` is one of the site's, or NULL if the site is not in the profile. */
static void put_frame(const struct dumper *dumper, const struct site *site,
                      const struct frame *frame, uint64_t address)
{
    const char *function = frame ? frame->function->name + strlen(site->module) + 1 : site->name;
    put_text(dumper, ", ", 16,
             strcmp(site->module, UNKNOWN_MODULE) == 0 ? "\"Unknown\"" : site->module, "!");
    if (function && strncmp(function, "0x", 2) != 0)
        put_text(dumper, "", 0, function, "");
    else
        put_hexadecimal(dumper, address);
}

static void put_symbol(const struct dumper *dumper, const struct process *process, uint64_t address,
                       const struct code_name *name, int64_t time)
{
    const struct site *site = site_find(&dumper->names->sites, process, address, name, time, NULL);
    put_frame(dumper, site, site->frame, address);
}

static void put_start(const struct dumper *dumper, const struct thread *thread, int64_t time)
{
    const char *function = thread ? thread_start_function(dumper->names, thread) : NULL;
    struct code_name name = code_name_parse(text_as_raw(function ? function : ""), &(uint64_t){0});
    put_symbol(dumper, thread ? thread->process : NULL, thread ? thread->start_address : 0, &name,
               time);
}

static void write_sample(void *context, const struct sample *sample)
{
    const struct dumper *dumper = context;
    begin_row(dumper, DUMP_SAMPLE, 0, sample->time);
    put_thread(dumper, sample->thread, sample->thread->life.id);
    put_address(dumper, sample->address);
    fprintf(dumper->out, ", %3d", sample->cpu);
    put_start(dumper, sample->thread, sample->time);
    put_symbol(dumper, sample->thread->process, sample->address, NULL, sample->time);
    fputs(",     1, Unbatched\r\n", dumper->out);
}

static void put_gap(const struct dumper *dumper, int64_t time, uint16_t cpu)
{
    fprintf(dumper->out, "%23s, %10" PRId64 ", %3d\r\n", GAP_ROW, microseconds(time), cpu);
}

static void write_switch(void *context, const struct logged_switch *logged)
{
    const struct dumper *dumper = context;
    const struct switch_event *record = logged->record;
    const char *state = thread_state_name(record->old_state);
    const char *reason = wait_reason_name(record->old_wait_reason);
    if (!range_holds(&dumper->range, logged->time))
        return;
    /* The switches between a phase's spans are left out, which a reader must take for a break. */
    struct span since = {MAX(logged->previous_switch, dumper->range.bounds.start), logged->time};
    if (range_overlap(&dumper->range, since) < span_length(since))
        put_gap(dumper, logged->time, logged->cpu);
    bool has_left =
        logged->new_left_at != NEVER && range_holds(&dumper->range, logged->new_left_at);
    int64_t off_cpu = has_left ? microseconds(logged->time - logged->new_left_at) : -1;
    int64_t on_cpu = logged->previous_switch != NEVER
                         ? microseconds(logged->time - logged->previous_switch)
                         : -1;
    begin_row(dumper, DUMP_SWITCH, 0, logged->time);
    put_thread(dumper, logged->new_thread, record->new_tid);
    fprintf(dumper->out, ", %4d,   -1, %11" PRId64 ",       -1", record->new_priority,
            record->new_tid == 0 ? 0 : off_cpu);
    put_thread(dumper, logged->old_thread, record->old_tid);
    fprintf(dumper->out,
            ", %4d,   -1, %15s, %16s,  Unknown, %6" PRId64 ", %3d,  -1,         -1,   -1,   -1\r\n",
            record->old_priority, state ? state : "<out of range>",
            reason ? reason : "<out of range>", on_cpu, logged->cpu);
}

static void write_wake(void *context, const struct wake *wake)
{
    const struct dumper *dumper = context;
    if (!range_holds(&dumper->range, wake->time))
        return;
    begin_row(dumper, DUMP_READY, 0, wake->time);
    put_thread(dumper, wake->waker, wake->waker ? wake->waker->life.id : ID_UNKNOWN);
    put_thread(dumper, wake->thread, wake->record->tid);
    fprintf(dumper->out, ", %3d, %3d, %3d, %s\r\n", wake->record->reason, wake->record->increment,
            wake->cpu != CPU_UNKNOWN ? wake->cpu : -1, wake->is_from_dpc ? "1" : "");
}

static void write_interrupt(void *context, const struct interrupt *interrupt)
{
    const struct dumper *dumper = context;
    struct span span = interrupt->span;
    if (!range_holds(&dumper->range, span.end))
        return;
    begin_row(dumper, DUMP_INTERRUPT,
              interrupt->kind == INTERRUPT_THREADED_DPC ? INTERRUPT_DPC : interrupt->kind,
              span.end);
    fprintf(dumper->out, ", %11" PRId64 ", %3d", microseconds(span.end) - microseconds(span.start),
            interrupt->cpu);
    if (interrupt->kind == INTERRUPT_ISR)
        fprintf(dumper->out, ", %6d,  -1, Unknown", interrupt->vector);
    put_address(dumper, interrupt->routine);
    put_symbol(dumper, NULL, interrupt->routine, NULL, span.end);
    fputs("\r\n", dumper->out);
}

/* The stack with its frames, which last until the next key is defined; with none if its key never
 * is. */
static struct stack_event resolve_stack(struct dumper *dumper, const struct stack_event *logged)
{
    struct stack_event stack = *logged;
    struct logged_part *part =
        logged->part == STACK_FRAMES ? NULL : stack_parts_acquire(&dumper->parts, logged);
    if (part && part_resolve(&part)) {
        stack.frames = part_addresses(part);
        stack.frame_count = (uint32_t)part->depth;
    }
    part_release(part);
    return stack;
}

static void define_key(void *context, const struct stack_event *definition)
{
    stack_parts_define(&((struct dumper *)context)->parts, definition);
}

static void write_stack(void *context, const struct thread *thread, uint16_t cpu,
                        const struct stack_event *logged)
{
    struct dumper *dumper = context;
    struct stack_event stack = resolve_stack(dumper, logged);
    (void)cpu;
    /* The pass that finds the names writes nothing, and only notes which keys are used. */
    if (!dumper->names || !range_holds(&dumper->range, stack.event_time))
        return;
    for (uint32_t i = 0, row = 1; i < stack.frame_count; i++) {
        const struct site *site =
            site_find(&dumper->names->sites, thread ? thread->process : NULL, stack.frames[i],
                      stack.frame_names ? &stack.frame_names[i] : NULL, stack.event_time, NULL);
        /* Functions that are inlined at one address get a row each. */
        const struct frame *frame = i == 0 ? site->frame : site->call_frame;
        do {
            begin_row(dumper, DUMP_STACK, 0, stack.event_time);
            fprintf(dumper->out, ", %10" PRId64 ", %3" PRIu32, id_number(stack.tid), row++);
            put_address(dumper, stack.frames[i]);
            put_frame(dumper, site, frame, stack.frames[i]);
            fputs("\r\n", dumper->out);
        } while (frame && (frame = frame->caller));
    }
    fputs("\r\n", dumper->out);
}

static void write_thread(const struct dumper *dumper, const struct fact *fact, int64_t time,
                         const char *name)
{
    const struct thread *thread = thread_at(&dumper->machine->table, fact->thread.tid, fact->time);
    if (fact->kind == FACT_THREAD) {
        begin_row(dumper, DUMP_THREAD, fact->stage, time);
        put_thread(dumper, thread, fact->thread.tid);
        fputs(", -1, -1, -1, -1, -1, -1, -1, -1, -1, -1", dumper->out);
        put_start(dumper, thread, fact->time);
        fputs(*name ? "\r\n" : "", dumper->out);
    }
    if (*name || fact->kind == FACT_THREAD_NAME) {
        begin_row(dumper, DUMP_THREAD_NAME, STAGE_START, time);
        put_thread(dumper, thread, fact->thread.tid);
        put_text(dumper, ", \"", 0, name, "\"");
    }
}

/* Folders can be private, and are left out. So are command lines, unless they are asked for. */
static void write_fact(void *context, const struct fact *fact)
{
    const struct dumper *dumper = context;
    const struct process *process = process_at(&dumper->machine->table, fact->pid, fact->time);
    int64_t time = MIN(fact->time, dumper->span.end);
    /* At the range's end, these would seem to have happened there. */
    if (fact->time > time && dumper->span.end < dumper->machine->info.duration &&
        (fact->kind == FACT_MARK || (fact->kind == FACT_INTERVAL && fact->stage == STAGE_START)))
        return;
    char *name = text_decode(fact->name);
    if (fact->kind == FACT_PROCESS) {
        begin_row(dumper, DUMP_PROCESS, fact->stage, time);
        put_process(dumper, process);
        fprintf(dumper->out, ", %10" PRIu32 ", -1, -1, -1, -1, Unknown", fact->process.parent_pid);
        bool has_line = dumper->shows_command_lines && process && process->command_line;
        put_text(dumper, ", ", 0, has_line ? process->command_line : "<none>", ", <none>, <none>");
    } else if (fact->kind == FACT_IMAGE) {
        begin_row(dumper, DUMP_IMAGE, fact->stage, time);
        put_process(dumper, process);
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
    const struct trace_info *trace = &dumper->machine->info;

    fputs("BeginHeader\r\n", dumper->out);
    for (size_t i = 0; i < DUMP_KINDS; i++)
        fprintf(dumper->out, "%23s, %s\r\n", dump_kinds[i].name,
                dump_usual_columns(&dump_kinds[i]));
    fprintf(dumper->out, "%23s, %s\r\n%23s, %s\r\n%23s, %s\r\n", TRACE_ROW, TRACE_ROW_COLUMNS,
            WARNING_ROW, WARNING_ROW_COLUMNS, GAP_ROW, GAP_ROW_COLUMNS);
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
            dumper->span.end / SECOND, trace->pointer_size == 4 ? 4 : 8);
    put_text(dumper, ", Trace Name: ", 0, text_base_name(name), "\r\n");
    fprintf(dumper->out,
            "FirstReliableEventTimeStamp, 0\r\nFirstReliableCSwitchEventTimeStamp, %" PRId64 "\r\n",
            microseconds(dumper->machine->counts.switched.start));
}

static void write_trace_row(const struct dumper *dumper, const struct input *input)
{
    const struct machine *machine = dumper->machine;
    bool is_counted = !diagnostics_have(&input->diagnostics, DIAGNOSTIC_INFERRED_CPUS) ||
                      !machine->info.is_text_export;
    fprintf(dumper->out,
            "%23s, %10" PRId64 ", %" PRId64 ", %" PRId64 ", %" PRIu32 ", %" PRIu32 ", %.0f",
            TRACE_ROW, microseconds(dumper->span.start), microseconds(dumper->span.end),
            microseconds(machine->recorded.end), is_counted ? machine->info.cpus : 0,
            machine->info.cpu_mhz, ceil(1e6 * machine->info.unread_share));
    put_text(dumper, ", ", 0, machine->cpu_model ? machine->cpu_model : "", "\r\n");
}

/* Whether a gate needs it, and neither the dump's header nor its events would show it. */
static bool needs_row(const struct dumper *dumper, enum diagnostic_kind kind,
                      const struct diagnostics *from_reader)
{
    const struct trace_info *info = &dumper->machine->info;
    switch (kind) {
    case DIAGNOSTIC_WRAPPED:
    case DIAGNOSTIC_NOT_CLOSED:
    case DIAGNOSTIC_SLOW_SAMPLER: /* it may show only in the tick counts */
        return true;
    case DIAGNOSTIC_LOST_EVENTS:
        return info->events_lost + info->buffers_lost == 0;
    default:
        return diagnostic_specs[kind].on_weight != GATE_UNAFFECTED &&
               diagnostics_have(from_reader, kind);
    }
}

static void write_warnings(const struct dumper *dumper, const struct input *input)
{
    struct diagnostics found = NO_DIAGNOSTICS;
    trace_add_diagnostics(input->trace, &found);
    ARRAY_EACH (const struct diagnostic, diagnostic, &input->summary->usage->diagnostics.items) {
        if (!needs_row(dumper, diagnostic->kind, &found))
            continue;
        fprintf(dumper->out, "%23s, %10d", WARNING_ROW, 0);
        put_text(dumper, ", ", 0, diagnostic_code(diagnostic),
                 diagnostic_is_fault(diagnostic) ? ", 1" : ", 0");
        put_text(dumper, ", ", 0, diagnostic->message, "\r\n");
    }
    diagnostics_free(&found);
}

/* One from before the range stays, in case it is that CPU's last row there. */
static void write_gap(void *context, const struct event *gap)
{
    const struct dumper *dumper = context;
    if (gap->time < dumper->span.end)
        put_gap(dumper, gap->time, gap->cpu);
}

static bool write_rows(struct dumper *dumper, struct input *input, struct error *error)
{
    struct consumer consumer = {
        .context = dumper,
        .sample = write_sample,
        .interrupt = write_interrupt,
        .needs_time_order = true,
        .wake = write_wake,
        .logged_switch = write_switch,
        .stack = write_stack,
        .stack_key = define_key,
        .gap = write_gap,
        .fact = write_fact,
        .facts = WANT_FACT(FACT_PROCESS) | WANT_FACT(FACT_THREAD) | WANT_FACT(FACT_THREAD_NAME) |
                 WANT_FACT(FACT_IMAGE) | WANT_FACT(FACT_INTERVAL) | WANT_FACT(FACT_MARK),
        .output = dumper->out,
    };
    write_header(dumper, input->name);
    write_trace_row(dumper, input);
    write_warnings(dumper, input);
    stack_parts_rewind(&dumper->parts);
    bool is_read = input_replay(input, &consumer, 1, error);
    /* The header gives only whole seconds, so readers take the duration from the last row. */
    write_fact(dumper, &(struct fact){dumper->span.end, FACT_PROCESS, STAGE_END_RUNDOWN});
    return is_read;
}

bool export_xperf(struct input *input, FILE *out, struct error *error)
{
    const struct scope *scope = &input->summary->scope;
    if (scope->selection->narrows)
        return error_set(error, ERROR_USAGE,
                         "a dump of only some threads would have a broken switch chain; leave out "
                         "--process, --command-line and --thread");
    struct dumper dumper = {out,
                            scope->machine,
                            scope->range,
                            input->summary->usage->range.bounds,
                            .parts = stack_parts_create(),
                            .shows_command_lines = input->request->shows_command_lines};
    struct consumer read_ahead = {&dumper, .stack = write_stack, .stack_key = define_key};
    dumper.parts.keeps_keys = true;
    dumper.names = input_profile(
        input,
        (struct profile_request){PROFILE_SAMPLES, true, &read_ahead, 1, .may_be_empty = true},
        error);
    bool is_done = dumper.names && write_rows(&dumper, input, error);
    stack_parts_free(&dumper.parts);
    return is_done;
}
