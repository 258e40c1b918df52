#include "analysis/stacks/stack_collector.h"

#include "analysis/stacks/stack_matcher.h"

/* Looking up an address is slow, so each answer is kept with the time for which it holds. */
struct cached_site {
    struct site *site;
    struct span valid;
};

struct cached_frames {
    const struct frame_list *frames;
    struct span valid;
};

struct stack_collector {
    struct profile *profile;
    struct stack_parts parts;
    struct stack_matcher *matcher;
    struct map cached_sites;  /* by process and address */
    struct map cached_frames; /* by process and part */
    int64_t off_cpu;
    uint32_t asked; /* how many of the asked stacks the matcher has; each one's tag is its number */
};

static const struct site *find_leaf(struct stack_collector *collector, const struct pending *event)
{
    struct profile *profile = collector->profile;
    const struct process *process = event->thread->process;
    if (profile->kind == PROFILE_WAITS)
        return site_find(&profile->sites, process, 0,
                         &(struct code_name){.function = text_as_raw("(no stack)")}, 0, NULL);
    uint64_t key[] = {process->life.index, event->address};
    struct cached_site *cached = map_get(&collector->cached_sites, key, sizeof key);
    if (!span_holds(cached->valid, event->time)) {
        cached->valid = ALL_TIME;
        cached->site =
            site_find(&profile->sites, process, event->address, NULL, event->time, &cached->valid);
        cached->site->uses |= SITE_INTERRUPTED;
    }
    return cached->site;
}

static struct cached_frames look_up_frames(struct profile *profile, const struct logged_part *part,
                                           const struct pending *event)
{
    const struct site *sites[TRACE_MAX_STACK_DEPTH];
    struct code_name names[TRACE_MAX_STACK_DEPTH];
    bool has_names = part_names(part, names);
    struct span valid = ALL_TIME;
    for (size_t i = 0; i < part->depth; i++) {
        struct site *site =
            site_find(&profile->sites, event->thread->process, part_addresses(part)[i],
                      has_names ? &names[i] : NULL, event->time, &valid);
        site->uses |= i == 0 ? SITE_INTERRUPTED : SITE_RETURNED_TO;
        sites[i] = site;
    }
    struct frame_list *frames =
        map_get(&profile->frame_lists, sites, part->depth * sizeof(struct site *));
    *frames = (struct frame_list){part->depth, map_key(frames)};
    return (struct cached_frames){frames, valid};
}

/* NULL if there is no part, or its key was never defined. */
static const struct frame_list *find_frames(struct stack_collector *collector,
                                            const struct logged_part *part,
                                            const struct pending *event)
{
    if (!part || part->is_key)
        return NULL;
    const void *key[] = {part, event->thread->process};
    struct cached_frames *cached = map_get(&collector->cached_frames, key, sizeof key);
    if (!span_holds(cached->valid, event->time))
        *cached = look_up_frames(collector->profile, part, event);
    return cached->frames;
}

static void add_to_profile(void *context, const struct pending *event)
{
    struct stack_collector *collector = context;
    struct profile *profile = collector->profile;
    const struct process *process = event->thread->process;
    struct stack key = {event->thread};
    key.kernel = find_frames(collector, event->kernel, event);
    key.user = find_frames(collector, event->user, event);
    const struct frame_list *first = key.kernel ? key.kernel : key.user;
    if (event->tag) {
        if (first)
            ((struct asked_stack *)array_at(profile->extras.stacks, event->tag - 1))->found = key;
        return;
    }
    /* A first frame that has a name but no address is taken to be the sampled one. */
    uint64_t innermost = first ? part_addresses(key.kernel ? event->kernel : event->user)[0] : 0;
    if (!first || (profile->kind != PROFILE_WAITS && innermost && innermost != event->address))
        key.leaf = find_leaf(collector, event);
    if (first && key.leaf == first->sites[0])
        key.leaf = NULL;

    struct stack *stack = map_get(&profile->distinct, &key, offsetof(struct stack, count));
    key.count = stack->count + event->count;
    key.amount = stack->amount + event->amount;
    key.index = stack->thread ? stack->index : map_count(&profile->distinct) - 1;
    *stack = key;
    const struct sample_labeller *labeller = &profile->extras.labeller;
    if (labeller->take)
        labeller->take(labeller->context, &(struct labelled_samples){stack, event->label,
                                                                     event->count, event->amount});
    bool has_every_part = first && !key.leaf && !key.user == !event->user;
    bool stays_in_kernel = process_is_idle(process) || process->life.id == SYSTEM_PID;
    profile->count += event->count;
    profile->amount += event->amount;
    if (first)
        profile->with_stack += event->count;
    if (has_every_part && (event->reaches_user_mode || stays_in_kernel))
        profile->with_whole_stack += event->count;
}

static void report_merge(void *context, uint64_t kept, uint64_t merged)
{
    const struct stack_collector *collector = context;
    const struct sample_labeller *labeller = &collector->profile->extras.labeller;
    labeller->merge(labeller->context, kept, merged);
}

static bool counts(const struct stack_collector *collector, const struct thread *thread)
{
    return selection_includes(collector->profile->scope.selection, thread,
                              collector->profile->with_idle);
}

/* The matcher needs each thread's events in time order, and before their stacks. */
static void add_asked_up_to(struct stack_collector *collector, int64_t time)
{
    const UT_array *all = collector->profile->extras.stacks;
    while (all && collector->asked < array_count(all)) {
        const struct asked_stack *asked = array_at(all, collector->asked);
        if (asked->time > time)
            return;
        stack_matcher_add_event(
            collector->matcher, asked->cpu,
            (struct pending){asked->thread, asked->time, .tag = ++collector->asked});
    }
}

static void add_sample(void *context, const struct sample *sample)
{
    struct stack_collector *collector = context;
    const struct profile_extras *extras = &collector->profile->extras;
    if (!counts(collector, sample->thread) ||
        (extras->keeps_sample && !extras->keeps_sample(extras->context, sample)))
        return;
    add_asked_up_to(collector, sample->time);
    struct pending event = {sample->thread, sample->time, sample->address, 1, sample->weight};
    event.merges_any_label = extras->labeller.merge != NULL;
    if (extras->labeller.label)
        event.label = extras->labeller.label(extras->labeller.context, sample);
    if (collector->profile->kind == PROFILE_ADDRESSES)
        add_to_profile(collector, &event);
    else
        stack_matcher_add_event(collector->matcher, sample->cpu, event);
}

/* The stack that comes with a switch is the new thread's: where it has been waiting. */
static void add_wait(void *context, const struct wait *wait)
{
    struct stack_collector *collector = context;
    struct profile *profile = collector->profile;
    if (!counts(collector, wait->thread))
        return;
    left_out_add(&profile->left_out, wait, &profile->scope.range);
    int64_t length = range_overlap(&profile->scope.range, wait->span);
    profile->has_waits |= wait->start == WAIT_BLOCKED && length > 0;
    if (!wait->is_known || wait->start == WAIT_UNSEEN || length == 0)
        return;
    /* Any number of threads can wait at once, so this sum has no natural bound. */
    length = MIN(length, INT64_MAX / 2 - collector->off_cpu);
    collector->off_cpu += length;
    if (wait->start == WAIT_PREEMPTED)
        profile->preempted += length;
    else
        stack_matcher_add_event(collector->matcher, wait->cpu,
                                (struct pending){wait->thread, wait->span.end, 0, 1, length});
}

static void add_stack(void *context, const struct thread *thread, uint16_t cpu,
                      const struct stack_event *stack)
{
    struct stack_collector *collector = context;
    collector->profile->has_stack_records = true;
    if (!counts(collector, thread))
        return;
    add_asked_up_to(collector, stack->event_time);
    stack_matcher_add_stack(collector->matcher, thread, cpu, stack);
}

static void add_stack_key(void *context, const struct stack_event *definition)
{
    struct stack_collector *collector = context;
    stack_parts_define(&collector->parts, definition);
}

void stack_collector_start(struct profile *profile)
{
    struct stack_collector *collector = NEW(struct stack_collector, profile, stack_parts_create(),
                                            .cached_sites = MAP_OF(struct cached_site),
                                            .cached_frames = MAP_OF(struct cached_frames));
    collector->matcher = stack_matcher_create(&collector->parts, &profile->scope.machine->info,
                                              add_to_profile, report_merge, collector);
    profile->collector = collector;
    profile->consumer = (struct consumer){
        collector,
        .sample = profile->kind == PROFILE_WAITS ? NULL : add_sample,
        .wait = profile->kind == PROFILE_WAITS ? add_wait : NULL,
        .stack = profile->kind == PROFILE_ADDRESSES ? NULL : add_stack,
        .stack_key = add_stack_key,
        .ignores_idle_stacks = !profile->with_idle,
    };
}

uint64_t stack_collector_finish(struct stack_collector *collector)
{
    stack_matcher_finish(collector->matcher);
    uint64_t cut_count = collector->parts.cut_count;
    stack_parts_free(&collector->parts);
    map_free(&collector->cached_sites);
    map_free(&collector->cached_frames);
    free(collector);
    return cut_count;
}
