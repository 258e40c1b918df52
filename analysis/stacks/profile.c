#include "analysis/stacks/profile.h"

#include "analysis/stacks/joiner.h"

#include <inttypes.h>

enum {
    SYSTEM_PID = 4
};

struct absence {
    bool is_known;
    bool is_wait;
    int64_t since;
};

struct located {
    const struct site *site;
    struct span valid;
};

struct profiler {
    struct profile *profile;
    struct summary *summary;
    bool with_idle;
    struct parts parts;
    struct joiner *joiner;
    struct pool addresses; /* struct located */
    int64_t *last_samples;
    UT_array absences; /* by a thread's index */
    int64_t latest_gap;
    int64_t waited;
};

static const struct site *locate_leaf(struct profiler *profiler, const struct claim *claim)
{
    const struct process *process = claim->thread->process;
    if (profiler->profile->kind == PROFILE_WAITS)
        return code_map_locate(profiler->summary->code, process, 0,
                               (struct code_name){.function = text_as_raw("(no stack)")}, 0, NULL);
    uint64_t key[] = {process->life.index, claim->address};
    struct located *located = pool_get(&profiler->addresses, key, sizeof key);
    if (!span_holds(located->valid, claim->time)) {
        located->valid = ALL_TIME;
        located->site = code_map_locate(profiler->summary->code, process, claim->address,
                                        (struct code_name){0}, claim->time, &located->valid);
    }
    return located->site;
}

static void take_claim(void *context, const struct claim *claim)
{
    struct profiler *profiler = context;
    struct profile *profile = profiler->profile;
    const struct process *process = claim->thread->process;
    struct stack key = {claim->thread, NULL,
                        parts_locate(&profiler->parts, claim->kernel, process, claim->time),
                        parts_locate(&profiler->parts, claim->user, process, claim->time)};
    const struct path *first = key.kernel ? key.kernel : key.user;
    /* A frame that has only a name cannot be told from the sampled address. */
    uint64_t innermost = first ? part_leaf(key.kernel ? claim->kernel : claim->user) : 0;
    if (!first || (profile->kind != PROFILE_WAITS && innermost && innermost != claim->address))
        key.leaf = locate_leaf(profiler, claim);
    if (first && key.leaf == first->sites[0])
        key.leaf = NULL;

    struct stack *stack = pool_get(&profile->distinct, &key, offsetof(struct stack, count));
    key.count = stack->count + claim->count;
    key.amount = stack->amount + claim->amount;
    *stack = key;
    bool has_all = first && !key.leaf && !key.user == !claim->user;
    bool stays_in_kernel = process_is_idle(process) || process->life.id == SYSTEM_PID;
    profile->count += claim->count;
    profile->amount += claim->amount;
    profile->with_stack += first ? claim->count : 0;
    profile->with_whole_stack +=
        has_all && (claim->reaches_user_mode || stays_in_kernel) ? claim->count : 0;
}

static struct thread *chosen_thread(const struct profiler *profiler, uint32_t tid, int64_t time)
{
    return roster_selected(profiler->summary->roster, tid, time, profiler->with_idle);
}

static void add_sample(struct profiler *profiler, const struct event *event)
{
    const struct summary *summary = profiler->summary;
    int64_t previous = profiler->last_samples[event->cpu];
    profiler->last_samples[event->cpu] = event->time;
    struct thread *thread = span_holds(summary->request.range, event->time)
                                ? chosen_thread(profiler, event->sample.tid, event->time)
                                : NULL;
    if (!thread)
        return;
    struct claim claim = {
        thread, event->time, event->sample.address, 1,
        sample_weight(previous, event->time, interval_at(&summary->intervals, event->time))};
    if (profiler->profile->kind == PROFILE_ADDRESSES)
        take_claim(profiler, &claim);
    else
        joiner_add_event(profiler->joiner, event->cpu, claim);
}

static struct absence *absence_of(struct profiler *profiler, const struct thread *thread)
{
    return array_reach(&profiler->absences, thread->life.index);
}

/* The stack that comes with a switch is the new thread's: where it has been waiting. */
static void add_switch(struct profiler *profiler, const struct event *event)
{
    const struct switch_event *change = &event->context_switch;
    struct thread *old = chosen_thread(profiler, change->old_tid, event->time);
    struct thread *new = change->new_tid == ID_UNKNOWN
                             ? NULL
                             : chosen_thread(profiler, change->new_tid, event->time);
    if (old)
        *absence_of(profiler, old) =
            (struct absence){true, !thread_state_is_ready(change->old_state), event->time};
    if (!new || process_is_idle(new->process))
        return;
    struct absence absence = *absence_of(profiler, new);
    int64_t length = span_length(
        span_clip((struct span){absence.since, event->time}, profiler->summary->request.range));
    absence_of(profiler, new)->is_known = false;
    if (!absence.is_known || length == 0 || absence.since < profiler->latest_gap)
        return;
    /* Any number of threads can wait at once, so this sum has no natural bound. */
    length = MIN(length, INT64_MAX / 2 - profiler->waited);
    profiler->waited += length;
    if (absence.is_wait)
        joiner_add_event(profiler->joiner, event->cpu,
                         (struct claim){new, event->time, 0, 1, length});
    else
        profiler->profile->preempted += length;
}

static void add_event(struct profiler *profiler, const struct event *event)
{
    if (event->kind == EVENT_STACK) {
        struct thread *thread =
            chosen_thread(profiler, event->stack->tid, event->stack->event_time);
        if (thread)
            joiner_add_stack(profiler->joiner, thread, event->cpu, event->stack);
    } else if (event->kind == EVENT_SAMPLE) {
        add_sample(profiler, event);
    } else if (event->kind == EVENT_STACK_KEY) {
        parts_define(&profiler->parts, event->stack);
    } else if (event->kind == EVENT_SWITCH) {
        add_switch(profiler, event);
    } else if (event->kind == EVENT_GAP) {
        profiler->latest_gap = event->time;
    }
}

static bool collect(struct profiler *profiler, struct trace *trace, struct error *error)
{
    const uint32_t stacks = WANT_EVENT(EVENT_STACK) | WANT_EVENT(EVENT_STACK_KEY) |
                            (profiler->with_idle ? 0 : WANT_NO_IDLE_STACKS);
    enum profile_kind kind = profiler->profile->kind;
    struct batch batch;
    enum trace_step step;
    if (kind == PROFILE_ADDRESSES)
        trace_begin(trace, WANT_EVENT(EVENT_SAMPLE), ORDER_PER_CPU);
    else
        trace_begin(trace, stacks | WANT_EVENT(kind == PROFILE_WAITS ? EVENT_SWITCH : EVENT_SAMPLE),
                    ORDER_TIME);
    while ((step = trace_next(trace, &batch, error)) == TRACE_BATCH) {
        for (size_t i = 0; i < batch.event_count; i++)
            add_event(profiler, &batch.events[i]);
    }
    return step == TRACE_END;
}

const struct site *stack_leaf(const struct stack *stack)
{
    return stack->leaf     ? stack->leaf
           : stack->kernel ? stack->kernel->sites[0]
                           : stack->user->sites[0];
}

double stack_estimate(const struct stack *stack)
{
    const struct figures *thread = &stack->thread->account.figures;
    return thread->samples > 0
               ? (double)thread->cpu_usage * (double)stack->count / (double)thread->samples
               : 0;
}

size_t stack_frames(const struct stack *stack, const struct function **frames)
{
    const struct path *paths[] = {stack->kernel, stack->user};
    size_t depth = 0;
    if (stack->leaf)
        frames[depth++] = stack->leaf->function;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        for (size_t frame = 0; paths[i] && frame < paths[i]->depth; frame++)
            frames[depth++] = paths[i]->sites[frame]->function;
    }
    return depth;
}

static int compare_stacks(const void *left, const void *right)
{
    const struct stack *a = *(const struct stack *const *)left;
    const struct stack *b = *(const struct stack *const *)right;
    if (a->thread->process != b->thread->process)
        return lifetime_compare(&a->thread->process->life, &b->thread->process->life);
    if (a->thread != b->thread)
        return lifetime_compare(&a->thread->life, &b->thread->life);
    const struct function *frames[2][PROFILE_MAX_DEPTH];
    size_t depths[] = {stack_frames(a, frames[0]), stack_frames(b, frames[1])};
    for (size_t i = 0; i < MIN(depths[0], depths[1]); i++) {
        if (frames[0][i] != frames[1][i])
            return strcmp(frames[0][i]->name, frames[1][i]->name);
    }
    if (depths[0] != depths[1])
        return COMPARE(depths[0], depths[1]);
    return a->amount != b->amount ? COMPARE(a->amount, b->amount) : COMPARE(a->count, b->count);
}

static void name_thread_starts(const struct summary *summary)
{
    ARRAY_EACH (struct thread *, entry, &summary->roster->threads) {
        struct thread *thread = *entry;
        if (!thread->is_selected || !thread->start_address || thread->start_function)
            continue;
        const struct site *site =
            code_map_locate(summary->code, thread->process, thread->start_address,
                            (struct code_name){0}, thread->start_address_time, NULL);
        if (site->function && site->function->is_named)
            thread->start_function = text_copy(site->function->name);
    }
}

static void finish(struct profile *profile, struct summary *summary,
                   const struct profile_request *request)
{
    struct symbol_search *search =
        request->symbols ? symbol_search_new(request->symbols, &summary->diagnostics) : NULL;
    POOL_EACH (struct binary, binary, code_map_binaries(summary->code))
        binary->has_frames = true;
    /* The first look makes the sites, so that they are named with the rest. */
    name_thread_starts(summary);
    functions_name(&profile->functions, summary->code, search);
    name_thread_starts(summary);
    symbol_search_free(search);
    POOL_EACH (struct stack, stack, &profile->distinct)
        array_append(&profile->stacks, &stack, 1);
    array_sort(&profile->stacks, compare_stacks);
}

struct profile *profile_create(struct summary *summary, struct trace *trace,
                               const struct profile_request *request, struct error *error)
{
    struct profile *profile = memory_alloc(1, sizeof *profile);
    *profile =
        (struct profile){request->kind, ARRAY_OF(struct stack *), .distinct = POOL_OF(struct stack),
                         .paths = POOL_OF(struct path), .functions = POOL_OF(struct function)};
    struct profiler profiler = {
        profile,
        summary,
        request->with_idle,
        parts_create(summary->code, &profile->paths),
        .addresses = POOL_OF(struct located),
        .last_samples = memory_alloc(summary->trace.cpus, sizeof(int64_t)),
        .absences = ARRAY_OF(struct absence),
        .latest_gap = NEVER,
    };
    for (uint32_t cpu = 0; cpu < summary->trace.cpus; cpu++)
        profiler.last_samples[cpu] = NEVER;
    profiler.joiner = joiner_create(&profiler.parts, &summary->trace, take_claim, &profiler);
    bool is_collected = collect(&profiler, trace, error);
    joiner_finish(profiler.joiner);
    if (profiler.parts.cut_count > 0)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_DEEP_STACKS,
                        "%" PRIu64 " stacks are cut at the limit of %d frames",
                        profiler.parts.cut_count, TRACE_MAX_STACK_DEPTH);
    parts_free(&profiler.parts);
    pool_free(&profiler.addresses);
    array_free(&profiler.absences);
    free(profiler.last_samples);
    if (is_collected) {
        summary_add_later_diagnostics(summary, trace);
        finish(profile, summary, request);
        return profile;
    }
    profile_free(profile);
    return NULL;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    array_free(&profile->stacks);
    pool_free(&profile->distinct);
    pool_free(&profile->paths);
    pool_free(&profile->functions);
    free(profile);
}
