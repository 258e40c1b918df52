#include "analysis/recording.h"

#include "analysis/model/stack_owners.h"
#include "analysis/model/trace_counts.h"
#include "analysis/usage/from_tables.h"

enum {
    CACHED_THREADS = 4096,
    EVENTS_AHEAD = 8,
};

struct recording {
    struct trace *trace; /* NULL if there are no events */
    struct machine *machine;
    struct usage *usage;
    struct busy_log log;
};

/* It builds the machine and counts usage in one loop, so that the report needs no other pass. */
struct first_pass {
    struct machine *machine;
    struct cpu *cpus;
    struct attribution attribution;
    struct counter counter;
    struct busy_log log;
    const struct fact *next_owner; /* those that the stacks gave, and that are yet to be applied */
    const struct fact *owners_end;
};

/* The context of the handlers below, while they take one CPU's events. */
struct cpu_pass {
    struct first_pass *pass;
    struct open_span *open;
};

ALWAYS_INLINE const struct thread *note_thread(void *context, uint32_t tid, int64_t time)
{
    struct process_table *table = &((struct cpu_pass *)context)->pass->machine->table;
    const struct thread *thread = thread_cached(table, tid, time);
    return thread ? thread : process_table_note_thread(table, tid, time);
}

ALWAYS_INLINE void take_sample(void *context, const struct sample *sample)
{
    const struct cpu_pass *at = context;
    bool is_steady = counter_add_sample(&at->pass->counter, sample);
    attribution_add_sample(&at->pass->attribution, at->open, sample);
    if (__builtin_expect(!is_steady || sample->flags, 0) && sample->thread)
        attribution_add_unusual(&at->pass->attribution, sample);
    busy_log_add_sample(&at->pass->log, sample);
}

ALWAYS_INLINE void take_span(void *context, const struct cpu_span *span,
                             const struct switch_event *record)
{
    const struct cpu_pass *at = context;
    counter_add_span(&at->pass->counter, span, record);
    attribution_add_span(&at->pass->attribution, span);
    busy_log_add_span(&at->pass->log, span);
}

ALWAYS_INLINE void take_interrupt(void *context, const struct interrupt *interrupt)
{
    const struct cpu_pass *at = context;
    counter_add_interrupt(&at->pass->counter, interrupt);
    attribution_add_interrupt(&at->pass->attribution, at->open, interrupt);
}

static void take_interrupted_run(void *context, const struct run *part)
{
    attribution_add_interrupted_run(&((struct cpu_pass *)context)->pass->attribution, part);
}

static const struct account *likely_account(const struct first_pass *pass,
                                            const struct event *event)
{
    const struct thread *thread = likely_next_thread(pass->machine, event);
    const UT_array *accounts = &pass->attribution.accounts;
    return thread && thread->life.index < array_count(accounts)
               ? array_at(accounts, thread->life.index)
               : NULL;
}

/*
 * With more threads than the cache holds, a switch is mostly a wait for memory. So this prefetches,
 * in stages, the threads that are coming, their accounts, and what those point to. gcc removes it
 * as having no effect unless it is inlined.
 */
ALWAYS_INLINE void prefetch_threads(const struct first_pass *pass, const struct event *event,
                                    const struct event *end)
{
    if (end - event <= EVENTS_AHEAD)
        return;
    __builtin_prefetch(likely_next_thread(pass->machine, event + EVENTS_AHEAD));
    const struct account *later = likely_account(pass, event + EVENTS_AHEAD / 2);
    const struct account *sooner = likely_account(pass, event + EVENTS_AHEAD / 4);
    for (size_t at = 0; later && at < sizeof *later; at += CACHE_LINE)
        __builtin_prefetch((const char *)later + at);
    if (sooner) {
        __builtin_prefetch(sooner->phases);
        __builtin_prefetch(sooner->windows.times);
        __builtin_prefetch(sooner->late_runs);
    }
}

static const struct cpu_handlers handlers = {note_thread, take_sample, take_span, take_interrupt,
                                             take_interrupted_run};

/* A switch takes far more code than other events. Without it, their loop has enough registers. */
HOT_LOOP void take_switch(struct cpu_pass context, struct cpu *restrict cpu,
                          const struct event *event, const struct event *end)
{
    if (machine_thread_count(context.pass->machine) > CACHED_THREADS)
        prefetch_threads(context.pass, event, end);
    cpu_take_switch(cpu, event, &handlers, &context);
}

/* Returns the first event that is another CPU's, or that follows an EVENT_GAP. */
NEVER_INLINE const struct event *take_events_of_cpu(struct first_pass *restrict pass,
                                                    struct cpu *restrict cpu,
                                                    const struct event *event,
                                                    const struct event *end)
{
    struct cpu_pass context = {pass, &pass->attribution.spans[cpu->number]};
    if (pass->counter.is_in_gap[cpu->number] && event->kind != EVENT_GAP)
        counter_end_gap(&pass->counter, cpu, event->time);
    for (; event != end && event->cpu == cpu->number; event++) {
        if (event->kind == EVENT_SWITCH) {
            take_switch(context, cpu, event, end);
        } else if (!cpu_step(cpu, event, &handlers, &context) && event->kind == EVENT_GAP) {
            pass->counter.is_in_gap[cpu->number] = cpu->is_damaged = true;
            breaks_add_damage(&pass->machine->breaks, cpu->number, cpu->last_switch);
            return event + 1;
        }
    }
    return event;
}

static void apply_owners_before(struct first_pass *pass, int64_t time)
{
    while (pass->next_owner != pass->owners_end && pass->next_owner->time < time)
        machine_apply(pass->machine, pass->next_owner++);
}

static void take_batch(struct first_pass *pass, const struct batch *batch)
{
    for (size_t i = 0; i < batch->fact_count; i++) {
        apply_owners_before(pass, batch->facts[i].time);
        machine_apply(pass->machine, &batch->facts[i]);
    }
    pass->attribution.sampled = pass->counter.counts.sampled = batch->sampled;
    if (batch->event_count == 0)
        return;
    const struct event *end = batch->events + batch->event_count;
    apply_owners_before(pass, end[-1].time + 1);
    for (const struct event *event = batch->events; event != end;) {
        /* A text export can reveal more CPUs, and the pass then begins again. */
        event = event->cpu < pass->machine->info.cpus
                    ? take_events_of_cpu(pass, &pass->cpus[event->cpu], event, end)
                    : event + 1;
    }
}

static uint32_t records_for(const struct recording_request *request)
{
    uint32_t code = request->skips_pdbs ? CODE_FACTS & ~WANT_FACT(FACT_PDB) : CODE_FACTS;
    return CPU_EVENTS | MACHINE_FACTS | (request->keeps_code ? code : 0) |
           (request->counts_records ? WANT_RECORD_COUNTS : 0) |
           (request->looks_for_start_events ? WANT_FACT(FACT_PROVIDER_EVENT) : 0);
}

static enum trace_step read_trace(struct first_pass *pass, struct trace *trace,
                                  const struct recording_request *request, struct error *error)
{
    struct batch batch;
    enum trace_step step;
    trace_begin(trace, records_for(request), ORDER_PER_CPU);
    while ((step = trace_next(trace, &batch, error)) == TRACE_BATCH) {
        take_batch(pass, &batch);
        if (!process_table_check_size(&pass->machine->table, error))
            return TRACE_FAILED;
    }
    return step;
}

/* Returns NULL if it fails. */
static struct recording *finish_pass(struct first_pass *pass, struct trace *trace,
                                     const struct recording_request *request, struct error *error)
{
    struct diagnostics from_reader = NO_DIAGNOSTICS;
    counter_finish(&pass->counter, pass->cpus);
    attribution_finish(&pass->attribution);
    if (request->counts_records)
        trace_count_records(trace, &pass->machine->record_counts);
    machine_freeze(pass->machine, *trace_info(trace));
    trace_add_diagnostics(trace, &from_reader);
    struct usage *usage = usage_of_accounts(&pass->attribution, trace,
                                            request->usage.excludes_dpc_isr, &from_reader, error);
    diagnostics_free(&from_reader);
    return usage ? NEW(struct recording, trace, pass->machine, usage, pass->log) : NULL;
}

static struct recording *make_first_pass(struct trace *trace,
                                         const struct recording_request *request,
                                         const UT_array *owners, struct error *error)
{
    struct recording *recording = NULL;
    for (enum trace_step step = TRACE_AGAIN; step == TRACE_AGAIN;) {
        struct first_pass *pass = memory_alloc(1, sizeof *pass);
        pass->machine = pass->counter.machine =
            machine_create(trace_info(trace), request->keeps_code);
        pass->machine->table.keeps_command_lines = request->keeps_command_lines;
        pass->machine->table.shortest_life_with_code = request->shortest_life_with_code;
        pass->counter.counts.sampled = NOT_SAMPLED;
        pass->cpus = cpus_create(pass->machine, request->usage.range);
        pass->log = busy_log_create(request->logged);
        pass->next_owner = array_first(owners);
        pass->owners_end = array_end(owners);
        attribution_start(&pass->attribution, pass->machine, request->usage.range, NULL);
        step = read_trace(pass, trace, request, error);
        if (step == TRACE_END)
            recording = finish_pass(pass, trace, request, error);
        if (!recording) {
            machine_free(pass->machine);
            busy_log_free(&pass->log);
        }
        attribution_free(&pass->attribution);
        free(pass->cpus);
        free(pass);
    }
    return recording;
}

/* Stacks are slow to read, so they name threads' owners only after a pass shows the need. */
struct recording *recording_open(struct trace *trace, const struct recording_request *request,
                                 struct error *error)
{
    UT_array owners = ARRAY_OF(struct fact);
    struct recording *recording = make_first_pass(trace, request, &owners, error);
    bool is_read = recording && stack_owners_find(trace, recording->machine, &owners, error);
    if (!is_read || array_count(&owners) > 0) {
        recording_free(recording);
        recording = is_read ? make_first_pass(trace, request, &owners, error) : NULL;
    }
    if (recording && array_count(&owners) > 0)
        diagnostics_add(&recording->usage->diagnostics, DIAGNOSTIC_INFERRED_OWNERS,
                        "%zu thread%s no thread record, so the stack records give the process",
                        array_count(&owners), array_count(&owners) == 1 ? " has" : "s have");
    array_free(&owners);
    return recording;
}

struct recording *recording_from_tables(const struct totals *sampled, const struct totals *precise,
                                        const struct trace_options *options, struct error *error)
{
    struct trace_info info = {"summary tables", .cpus = options->cpus,
                              .duration = options->duration, .interval = options->interval};
    struct machine *machine = machine_create(&info, false);
    machine->table.lacks_roles = true;
    struct usage *usage = usage_from_tables(machine, sampled, precise, error);
    if (usage)
        return recording_from_figures(machine, usage);
    machine_free(machine);
    return NULL;
}

struct recording *recording_from_figures(struct machine *machine, struct usage *usage)
{
    return NEW(struct recording, NULL, machine, usage, busy_log_create(0));
}

void recording_free(struct recording *recording)
{
    if (!recording)
        return;
    busy_log_free(&recording->log);
    usage_free(recording->usage);
    machine_free(recording->machine);
    free(recording);
}

const struct machine *recording_machine(const struct recording *recording)
{
    return recording->machine;
}

const struct usage *recording_usage(const struct recording *recording)
{
    return recording->usage;
}

bool recording_replay(struct recording *recording, const struct consumer *consumers, size_t count,
                      struct diagnostics *diagnostics, struct error *error)
{
    if (busy_log_replay(&recording->log, consumers, count))
        return true;
    enum trace_step step = replay_trace(recording->trace, recording->machine,
                                        recording->usage->request.range, consumers, count, error);
    struct diagnostics found = NO_DIAGNOSTICS;
    if (step == TRACE_END)
        trace_add_diagnostics(recording->trace, &found);
    ARRAY_EACH (const struct diagnostic, item, &found.items) {
        enum diagnostic_kind kind =
            diagnostic_is_fault(item) ? DIAGNOSTIC_DAMAGED_DETAILS : item->kind;
        if (!diagnostics_have(&recording->usage->diagnostics, item->kind) &&
            !diagnostics_have(diagnostics, kind))
            diagnostics_add(diagnostics, kind, "%s", item->message);
    }
    diagnostics_free(&found);
    return step != TRACE_FAILED;
}
