#include "analysis/stacks/stack_matcher.h"

enum {
    /* How many of a thread's events can wait for a stack: over a second's worth of samples. */
    MOST_WITHOUT_STACK = 2048,
    FEW_EVENTS = 64,
};

/* Events that wait for more of their stack. Equal ones are merged, so the list stays short. */
struct pending_list {
    UT_array items;
    size_t compact_at;
};

/* The pending events of one thread or, for Idle, of one CPU. */
struct thread_events {
    UT_array without_stack;                /* struct pending, in time order */
    struct pending_list without_user_part; /* these have a kernel part, and wait for a user part */
};

struct stack_matcher {
    struct stack_parts *parts;
    uint32_t cpus;
    uint64_t kernel_start;
    match_handler *handler;
    merge_handler *merge;
    void *context;
    UT_array threads;
    struct pending_list unresolved; /* these have their parts, but one is an unresolved key */
};

struct stack_matcher *stack_matcher_create(struct stack_parts *parts, const struct trace_info *info,
                                           match_handler *handler, merge_handler *merge,
                                           void *context)
{
    return NEW(struct stack_matcher, parts, info->cpus,
               UINT64_C(1) << (info->pointer_size == 4 ? 31 : 63), handler, merge, context,
               ARRAY_OF(struct thread_events), {ARRAY_OF(struct pending)});
}

static struct thread_events *events_of(struct stack_matcher *matcher, const struct thread *thread,
                                       uint16_t cpu)
{
    size_t index =
        thread->life.id == 0 && cpu < matcher->cpus ? cpu : matcher->cpus + thread->life.index;
    while (array_count(&matcher->threads) <= index)
        *(struct thread_events *)array_push(&matcher->threads) =
            (struct thread_events){ARRAY_OF(struct pending), {ARRAY_OF(struct pending)}};
    return array_at(&matcher->threads, index);
}

static int compare_parts(const struct logged_part *a, const struct logged_part *b)
{
    return COMPARE(a ? a->serial : 0, b ? b->serial : 0);
}

static int compare_frames(const struct pending *a, const struct pending *b)
{
    if (a->thread != b->thread)
        return COMPARE(a->thread->life.index, b->thread->life.index);
    if (a->tag != b->tag)
        return COMPARE(a->tag, b->tag);
    if (a->label != b->label && !a->merges_any_label)
        return COMPARE(a->label, b->label);
    if (a->kernel != b->kernel)
        return compare_parts(a->kernel, b->kernel);
    if (a->user != b->user)
        return compare_parts(a->user, b->user);
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(a->reaches_user_mode, b->reaches_user_mode);
}

static int compare_events(const void *left, const void *right)
{
    const struct pending *a = left;
    const struct pending *b = right;
    int order = compare_frames(a, b);
    return order ? order : COMPARE(a->time, b->time);
}

static void emit(const struct stack_matcher *matcher, struct pending *event)
{
    part_resolve(&event->kernel);
    part_resolve(&event->user);
    matcher->handler(matcher->context, event);
    part_release(event->kernel);
    part_release(event->user);
}

static bool resolve_keys(struct pending *event)
{
    bool has_kernel = part_resolve(&event->kernel);
    return part_resolve(&event->user) && has_kernel;
}

static void compact(const struct stack_matcher *matcher, struct pending_list *events)
{
    struct pending *kept = array_first(&events->items);
    size_t count = 0;
    ARRAY_EACH (struct pending, event, &events->items) {
        if (resolve_keys(event) && events == &matcher->unresolved)
            emit(matcher, event);
        else
            kept[count++] = *event;
    }
    array_truncate(&events->items, count);
    array_sort(&events->items, compare_events);
    count = 0;
    ARRAY_EACH (struct pending, event, &events->items) {
        if (count == 0 || compare_frames(&kept[count - 1], event) != 0) {
            kept[count++] = *event;
            continue;
        }
        if (event->label != kept[count - 1].label)
            matcher->merge(matcher->context, kept[count - 1].label, event->label);
        kept[count - 1].count += event->count;
        kept[count - 1].amount += event->amount;
        part_release(event->kernel);
        part_release(event->user);
    }
    array_truncate(&events->items, count);
    events->compact_at = 2 * count;
}

static void add_pending(const struct stack_matcher *matcher, struct pending_list *events,
                        const struct pending *event)
{
    ARRAY_ADD(struct pending, &events->items, *event);
    if (array_count(&events->items) > events->compact_at + FEW_EVENTS)
        compact(matcher, events);
}

static void complete(struct stack_matcher *matcher, struct pending event)
{
    if (resolve_keys(&event))
        emit(matcher, &event);
    else
        add_pending(matcher, &matcher->unresolved, &event);
}

static void remove_events(UT_array *without_stack, size_t index, size_t count)
{
    struct pending *events = array_first(without_stack);
    memmove(events + index, events + index + count,
            (array_count(without_stack) - index - count) * sizeof *events);
    array_truncate(without_stack, array_count(without_stack) - count);
}

void stack_matcher_add_event(struct stack_matcher *matcher, uint16_t cpu, struct pending event)
{
    UT_array *without_stack = &events_of(matcher, event.thread, cpu)->without_stack;
    if (array_count(without_stack) == MOST_WITHOUT_STACK) {
        for (size_t i = 0; i < MOST_WITHOUT_STACK / 4; i++)
            emit(matcher, array_at(without_stack, i));
        remove_events(without_stack, 0, MOST_WITHOUT_STACK / 4);
    }
    ARRAY_ADD(struct pending, without_stack, event);
}

/* Takes the event with this time off the list, if there is one. */
static bool take_event(UT_array *without_stack, int64_t time, struct pending *event)
{
    for (size_t i = array_count(without_stack); i-- > 0;) {
        *event = *(struct pending *)array_at(without_stack, i);
        if (event->time == time)
            remove_events(without_stack, i, 1);
        if (event->time <= time)
            return event->time == time;
    }
    return false;
}

/* A dump gives Idle's stacks no CPU, so the sampled address has to tell them apart. */
static uint16_t cpu_of_idle_stack(struct stack_matcher *matcher, const struct thread *idle,
                                  const struct stack_event *stack)
{
    uint16_t best = 0;
    for (uint16_t cpu = 0; cpu < (uint16_t)matcher->cpus; cpu++) {
        const UT_array *without_stack = &events_of(matcher, idle, cpu)->without_stack;
        const struct pending *last = array_count(without_stack)
                                         ? array_at(without_stack, array_count(without_stack) - 1)
                                         : NULL;
        if (last && last->time == stack->event_time && stack->frame_count > 0 &&
            last->address == stack->frames[0])
            return cpu;
        if (last && last->time == stack->event_time)
            best = cpu;
    }
    return best;
}

static bool is_in_kernel(const struct stack_matcher *matcher, const struct stack_event *stack,
                         size_t frame)
{
    if (stack->part != STACK_FRAMES)
        return stack->part == STACK_KERNEL_KEY;
    return stack->frames[frame] >= matcher->kernel_start ||
           (stack->frame_names && stack->frame_names[frame].is_in_kernel);
}

void stack_matcher_add_stack(struct stack_matcher *matcher, const struct thread *thread,
                             uint16_t cpu, const struct stack_event *stack)
{
    if (stack->part == STACK_FRAMES && stack->frame_count == 0)
        return;
    if (thread->life.id == 0 && cpu == CPU_UNKNOWN)
        cpu = cpu_of_idle_stack(matcher, thread, stack);
    struct thread_events *own = events_of(matcher, thread, cpu);
    struct pending event;
    bool has_event = take_event(&own->without_stack, stack->event_time, &event);
    bool is_kernel_part = is_in_kernel(matcher, stack, 0);
    if (!has_event && (is_kernel_part || array_count(&own->without_user_part.items) == 0))
        return;

    struct logged_part *part = stack_parts_acquire(matcher->parts, stack);
    if (is_kernel_part) {
        event.kernel = part;
        event.reaches_user_mode = !is_in_kernel(matcher, stack, stack->frame_count - 1);
        if (event.reaches_user_mode || process_is_idle(thread->process))
            complete(matcher, event);
        else
            add_pending(matcher, &own->without_user_part, &event);
        return;
    }
    if (has_event)
        ARRAY_ADD(struct pending, &own->without_user_part.items, event);
    ARRAY_EACH (struct pending, waiting, &own->without_user_part.items) {
        waiting->user = part_share(part);
        waiting->reaches_user_mode = true;
        complete(matcher, *waiting);
    }
    array_truncate(&own->without_user_part.items, 0);
    part_release(part);
}

static void hand_over_all(const struct stack_matcher *matcher, UT_array *events)
{
    ARRAY_EACH (struct pending, event, events)
        emit(matcher, event);
    array_free(events);
}

void stack_matcher_finish(struct stack_matcher *matcher)
{
    ARRAY_EACH (struct thread_events, own, &matcher->threads) {
        hand_over_all(matcher, &own->without_stack);
        hand_over_all(matcher, &own->without_user_part.items);
    }
    hand_over_all(matcher, &matcher->unresolved.items);
    array_free(&matcher->threads);
    free(matcher);
}
