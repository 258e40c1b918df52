#include "analysis/model/replay.h"

#define EACH_FUNCTION(DO) \
    DO(sample)            \
    DO(idle_sum)          \
    DO(run)               \
    DO(span)              \
    DO(interrupt)         \
    DO(interrupted_run)   \
    DO(interrupted_span)  \
    DO(wait) DO(unfinished_wait) DO(wake) DO(logged_switch) DO(stack) DO(stack_key) DO(gap) DO(fact)

struct replay {
    const struct machine *machine;
    const struct consumer *consumers;
    const struct consumer *consumers_end;
    struct cpu *cpus;
    struct wait_state *activities; /* by thread; NULL if no consumer needs them */
    struct sample_sum open_sum;    /* of Idle's samples; not yet given to the consumers */
    struct span open_sum_span;
    /* For each function, a bit for each consumer that has it. */
#define DECLARE(function) uint32_t function;
    struct {
        EACH_FUNCTION(DECLARE)
        uint32_t idle_sample;
    } with;
};

#define NOTIFY_THESE(bits, replay, function, ...)                                  \
    do {                                                                           \
        for (uint32_t left = (bits); left != 0; left &= left - 1) {                \
            const struct consumer *to = &(replay)->consumers[__builtin_ctz(left)]; \
            to->function(to->context, __VA_ARGS__);                                \
        }                                                                          \
    } while (0)

/* Calls one function of each consumer that has it. */
#define NOTIFY(replay, function, ...) \
    NOTIFY_THESE((replay)->with.function, replay, function, __VA_ARGS__)

ALWAYS_INLINE const struct thread *find_thread(void *context, uint32_t tid, int64_t time)
{
    const struct replay *replay = context;
    return thread_at(&replay->machine->table, tid, time);
}

static void end_idle_sum(const struct replay *replay)
{
    if (replay->open_sum.samples > 0)
        NOTIFY(replay, idle_sum, &replay->open_sum);
}

RARELY_CALLED void start_idle_sum(struct replay *replay, const struct thread *idle, int64_t time)
{
    end_idle_sum(replay);
    replay->open_sum = (struct sample_sum){idle, time};
    replay->open_sum_span = ALL_TIME;
    for (const struct consumer *one = replay->consumers; one != replay->consumers_end; one++) {
        if (one->idle_sum)
            replay->open_sum_span =
                span_clip(replay->open_sum_span, one->span_to_sum(one->context, time));
    }
}

ALWAYS_INLINE void sum_idle_sample(void *context, const struct sample *sample)
{
    struct replay *replay = context;
    if (!sample->thread)
        return;
    if (!span_holds(replay->open_sum_span, sample->time))
        start_idle_sum(replay, sample->thread, sample->time);
    replay->open_sum.samples++;
    replay->open_sum.weight += sample->weight;
}

ALWAYS_INLINE void take_sample(void *context, const struct sample *sample)
{
    struct replay *replay = context;
    if (sample->is_idle && replay->with.idle_sum)
        sum_idle_sample(replay, sample);
    if (sample->thread)
        NOTIFY_THESE(sample->is_idle ? replay->with.idle_sample : replay->with.sample, replay,
                     sample, sample);
}

static void follow_threads(struct replay *replay, const struct cpu_span *span,
                           const struct switch_event *record)
{
    const struct run *run = &span->run;
    struct logged_switch logged = {
        .time = run->span.end,
        .cpu = run->cpu,
        .old_thread = span->kind == SPAN_RUN ? run->thread
                                             : find_thread(replay, record->old_tid, run->span.end),
        .new_thread = span->next,
        .new_priority = record->new_priority,
        .is_preemption = thread_state_is_ready(record->old_state),
        .previous_switch = run->span.start,
        .record = record,
    };
    struct wait_state *next = span->next ? &replay->activities[span->next->life.index] : NULL;
    logged.new_left_at = next && next->wait.start != WAIT_UNSEEN ? next->left_at : NEVER;
    NOTIFY(replay, logged_switch, &logged);

    struct wait wait;
    if (logged.old_thread)
        wait_state_switch_out(&replay->activities[logged.old_thread->life.index], span, record);
    /* Idle runs on every CPU at once, and never waits. */
    if (next && !process_is_idle(span->next->process) &&
        wait_state_switch_in(next, span, &replay->machine->breaks, &wait))
        NOTIFY(replay, wait, &wait);
}

static void take_span(void *context, const struct cpu_span *span, const struct switch_event *record)
{
    struct replay *replay = context;
    NOTIFY(replay, span, span);
    if (span->kind == SPAN_RUN)
        NOTIFY(replay, run, &span->run);
    if (replay->activities)
        follow_threads(replay, span, record);
}

ALWAYS_INLINE void take_interrupt(void *context, const struct interrupt *interrupt)
{
    const struct replay *replay = context;
    NOTIFY(replay, interrupt, interrupt);
}

static void take_interrupted_run(void *context, const struct run *part)
{
    const struct replay *replay = context;
    NOTIFY(replay, interrupted_run, part);
}

ALWAYS_INLINE void take_interrupted_span(void *context, uint16_t cpu, struct span piece)
{
    const struct replay *replay = context;
    NOTIFY(replay, interrupted_span, cpu, piece);
}

static const struct thread *find_waker(struct replay *replay, const struct event *event)
{
    uint32_t named = event->ready.waker_tid;
    const struct cpu *cpu = event->cpu == CPU_UNKNOWN ? NULL : &replay->cpus[event->cpu];
    /* The running thread goes first, since its ID may have been given to a new one already. */
    if (cpu && (named == ID_UNKNOWN || (cpu->running && named == cpu->tid)))
        return cpu->running;
    return named == ID_UNKNOWN ? NULL : find_thread(replay, named, event->time);
}

static void take_ready(struct replay *replay, const struct event *event)
{
    struct wake wake = {event->time,
                        find_thread(replay, event->ready.tid, event->time),
                        find_waker(replay, event),
                        event->cpu,
                        event->ready.from_dpc,
                        &event->ready};
    NOTIFY(replay, wake, &wake);
    if (wake.thread)
        wait_state_wake(&replay->activities[wake.thread->life.index], &wake,
                        &replay->machine->breaks);
}

static const struct cpu_handlers handlers = {
    find_thread,    take_sample,          take_span,
    take_interrupt, take_interrupted_run, take_interrupted_span};

/* A shorter way for a sample of Idle, if no consumer wants those one by one. */
ALWAYS_INLINE void take_idle_sample(struct replay *replay, const struct event *event)
{
    static const struct cpu_handlers summing = {find_thread, sum_idle_sample};
    if (replay->with.idle_sum)
        cpu_take_sample(&replay->cpus[event->cpu], event, &summing, replay);
    else
        cpu_skip_sample(&replay->cpus[event->cpu], event->time);
}

/* All but samples and interrupts, which are most events. */
NEVER_INLINE void take_other_event(struct replay *replay, const struct event *event)
{
    if (event->kind == EVENT_SWITCH) {
        struct cpu *cpu = &replay->cpus[event->cpu];
        cpu->is_damaged =
            breaks_have_damage(&replay->machine->breaks, cpu->number, cpu->last_switch);
        cpu_take_switch(cpu, event, &handlers, replay);
    } else if (event->kind == EVENT_STACK) {
        const struct thread *thread =
            find_thread(replay, event->stack->tid, event->stack->event_time);
        NOTIFY(replay, stack, thread, event->cpu, event->stack);
    } else if (event->kind == EVENT_STACK_KEY) {
        NOTIFY(replay, stack_key, event->stack);
    } else if (event->kind == EVENT_READY) {
        take_ready(replay, event);
    } else {
        NOTIFY(replay, gap, event);
    }
}

/* Returns the first event from `until` on. */
static const struct event *take_events(struct replay *replay, const struct event *event,
                                       const struct event *end, int64_t until)
{
    for (; event != end && event->time < until; event++) {
        if (event->kind == EVENT_SAMPLE && event->sample.tid == 0 && !replay->with.idle_sample)
            take_idle_sample(replay, event);
        else if (event->kind == EVENT_SAMPLE || event->kind == EVENT_INTERRUPT)
            cpu_step(&replay->cpus[event->cpu], event, &handlers, replay);
        else
            take_other_event(replay, event);
    }
    return event;
}

/* Each fact comes before the events of the same time. */
static void take_batch(struct replay *replay, const struct batch *batch)
{
    const struct event *event = batch->events;
    const struct event *end = batch->event_count > 0 ? event + batch->event_count : event;
    for (size_t fact = 0; fact < batch->fact_count; fact++) {
        event = take_events(replay, event, end, batch->facts[fact].time);
        NOTIFY(replay, fact, &batch->facts[fact]);
    }
    take_events(replay, event, end, INT64_MAX);
}

static bool needs_activities(const struct consumer *consumer)
{
    return consumer->wait || consumer->unfinished_wait || consumer->wake || consumer->logged_switch;
}

static uint32_t records_for(const struct consumer *consumer)
{
    uint32_t wanted = consumer->facts;
    if (consumer->sample || consumer->samples_until)
        wanted |= WANT_EVENT(EVENT_SAMPLE);
    if (consumer->run || consumer->span)
        wanted |= WANT_EVENT(EVENT_SWITCH);
    if (consumer->interrupt || consumer->interrupted_run || consumer->interrupted_span)
        wanted |= WANT_EVENT(EVENT_SWITCH) | WANT_EVENT(EVENT_INTERRUPT);
    if (needs_activities(consumer))
        wanted |= WANT_EVENT(EVENT_SWITCH) | WANT_EVENT(EVENT_READY);
    if (consumer->stack)
        wanted |= WANT_EVENT(EVENT_STACK) | WANT_EVENT(EVENT_STACK_KEY);
    return wanted;
}

bool consumer_takes_only_samples_and_runs(const struct consumer *consumer)
{
    return !(records_for(consumer) & ~(WANT_EVENT(EVENT_SAMPLE) | WANT_EVENT(EVENT_SWITCH))) &&
           !consumer->span && !consumer->gap && !consumer->needs_time_order;
}

static enum trace_order order_for(const struct consumer *consumer)
{
    if (consumer->needs_time_order)
        return ORDER_TIME;
    return needs_activities(consumer) || consumer->stack ? ORDER_THREADS : ORDER_PER_CPU;
}

static void note_functions(struct replay *replay, const struct consumer *consumer)
{
    uint32_t bit = UINT32_C(1) << (consumer - replay->consumers);
#define NOTE(function) replay->with.function |= consumer->function ? bit : 0;
    EACH_FUNCTION(NOTE)
    if (consumer->sample && !consumer->ignores_idle && !consumer->idle_sum)
        replay->with.idle_sample |= bit;
}

/*
 * Samples can be all that tells the sampler's ISR from others. Where events may be out of order,
 * samples also bear on which others the reader keeps or moves, and every pass must agree on that.
 */
static bool interrupts_need_samples(const struct machine *machine)
{
    bool is_in_order = !machine->info.is_text_export && !machine->info.has_jitter &&
                       span_set_is_empty(&machine->breaks.gaps);
    return !is_in_order || (machine->counts.has_sampling_isr && !machine->counts.sampling_routine);
}

static void begin(struct replay *replay, struct trace *trace)
{
    uint32_t wanted = WANT_NO_IDLE_STACKS;
    enum trace_order order = ORDER_PER_CPU;
    for (const struct consumer *one = replay->consumers; one != replay->consumers_end; one++) {
        note_functions(replay, one);
        wanted |= records_for(one);
        if (one->stack && !one->ignores_idle)
            wanted &= ~WANT_NO_IDLE_STACKS;
        order = MAX(order, order_for(one));
        if (needs_activities(one) && !replay->activities)
            replay->activities =
                memory_alloc(machine_thread_count(replay->machine), sizeof *replay->activities);
    }
    if (wanted & WANT_EVENT(EVENT_INTERRUPT) && interrupts_need_samples(replay->machine))
        wanted |= WANT_EVENT(EVENT_SAMPLE);
    trace_begin(trace, wanted, order);
}

static bool has_output_failed(const struct replay *replay)
{
    for (const struct consumer *one = replay->consumers; one != replay->consumers_end; one++) {
        if (one->output && ferror(one->output))
            return true;
    }
    return false;
}

/* 0 if some consumer needs the whole trace. */
static int64_t last_sample_needed(const struct consumer *consumers, size_t count)
{
    int64_t last = 0;
    for (size_t i = 0; i < count; i++) {
        if (consumers[i].samples_until == 0)
            return 0;
        last = MAX(last, consumers[i].samples_until);
    }
    return last;
}

/* CPUs are read at their own pace. `*cpu` is the first that may still have such a sample. */
static bool has_all_samples_before(const struct replay *replay, int64_t time, size_t *cpu)
{
    const UT_array *edges = &replay->machine->cpu_edges;
    while (*cpu < array_count(edges) &&
           replay->cpus[*cpu].last_sample >=
               MIN(time, ((const struct cpu_edges *)array_at(edges, *cpu))->sampled.end))
        ++*cpu;
    return *cpu == array_count(edges);
}

static void finish(const struct replay *replay)
{
    end_idle_sum(replay);
    EACH_THREAD (thread, replay->machine) {
        struct wait wait;
        if (replay->activities && wait_state_finish(&replay->activities[thread->life.index], thread,
                                                    replay->machine, &wait))
            NOTIFY(replay, unfinished_wait, &wait);
    }
    for (const struct consumer *one = replay->consumers; one != replay->consumers_end; one++) {
        if (one->finish)
            one->finish(one->context);
    }
}

enum trace_step replay_trace(struct trace *trace, const struct machine *machine, struct range range,
                             const struct consumer *consumers, size_t count, struct error *error)
{
    struct replay replay = {machine, consumers, consumers + count, cpus_create(machine, range)};
    int64_t until = last_sample_needed(consumers, count);
    size_t cpu_behind = 0;
    struct batch batch;
    enum trace_step step = TRACE_BATCH;
    begin(&replay, trace);
    while (!has_output_failed(&replay) &&
           (step = trace_next(trace, &batch, error)) == TRACE_BATCH) {
        take_batch(&replay, &batch);
        if (until != 0 && has_all_samples_before(&replay, until, &cpu_behind))
            break;
    }
    if (step == TRACE_END)
        finish(&replay);
    free(replay.cpus);
    free(replay.activities);
    return step;
}
