#include "analysis/stacks/stack_collector.h"

#include "analysis/stacks/stack_matcher.h"

enum {
    CACHED_SITES = 1 << 16
};

/* Looking up an address is slow, so recent answers are kept, with the time for which they hold. */
struct cached_site {
    const struct process *process;
    uint64_t address;
    struct span valid;
    struct site *site;
};

struct stack_collector {
    struct profile *profile;
    struct stack_parts parts;
    struct stack_matcher *matcher;
    struct cached_site *cached_sites; /* by a hash of the process and the address */
    UT_array packed;                  /* scratch */
    int64_t off_cpu;
    uint32_t asked; /* how many of the asked stacks the matcher has; each one's tag is its number */
};

/* Narrows `*valid` to the time for which the answer holds. */
static struct site *find_site(struct stack_collector *collector, const struct pending *event,
                              uint64_t address, struct span *valid)
{
    const struct process *process = event->thread->process;
    uint64_t key[] = {process->life.index, address};
    struct cached_site *cached = &collector->cached_sites[map_hash(key, sizeof key) % CACHED_SITES];
    if (cached->process != process || cached->address != address ||
        !span_holds(cached->valid, event->time)) {
        *cached = (struct cached_site){process, address, ALL_TIME};
        cached->site = site_find(&collector->profile->sites, process, address, NULL, event->time,
                                 &cached->valid);
    }
    *valid = span_clip(*valid, cached->valid);
    return cached->site;
}

static const struct site *find_leaf(struct stack_collector *collector, const struct pending *event)
{
    struct profile *profile = collector->profile;
    if (profile->kind == PROFILE_WAITS)
        return site_find(&profile->sites, event->thread->process, 0,
                         &(struct code_name){.function = text_as_raw("(no stack)")}, 0, NULL);
    struct site *site = find_site(collector, event, event->address, &(struct span){0});
    site->uses |= SITE_INTERRUPTED;
    return site;
}

static void look_up_frames(struct stack_collector *collector, struct logged_part *part,
                           const struct pending *event)
{
    struct profile *profile = collector->profile;
    uint32_t numbers[TRACE_MAX_STACK_DEPTH];
    struct code_name names[TRACE_MAX_STACK_DEPTH];
    bool has_names = part_names(part, names);
    part->process = event->thread->process;
    part->valid = ALL_TIME;
    for (size_t i = 0; i < part->depth; i++) {
        uint64_t address = part_addresses(part)[i];
        struct site *site = has_names ? site_find(&profile->sites, part->process, address,
                                                  &names[i], event->time, &part->valid)
                                      : find_site(collector, event, address, &part->valid);
        site->uses |= i == 0 ? SITE_INTERRUPTED : SITE_RETURNED_TO;
        numbers[i] = site->number;
    }
    array_truncate(&collector->packed, 0);
    packer_pack(&profile->packer, numbers, part->depth, &collector->packed);
    struct frame_list *frames = map_get(&profile->frame_lists, array_first(&collector->packed),
                                        array_count(&collector->packed));
    frames->profile = profile;
    part->frames = frames;
}

/* NULL if there is no part, or its key was never defined. */
static const struct frame_list *find_frames(struct stack_collector *collector,
                                            struct logged_part *part, const struct pending *event)
{
    if (!part || part->is_key)
        return NULL;
    if (part->process != event->thread->process || !span_holds(part->valid, event->time))
        look_up_frames(collector, part, event);
    return part->frames;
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
    if (first && key.leaf && key.leaf == frame_list_leaf(first))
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
    struct stack_collector *collector =
        NEW(struct stack_collector, profile, stack_parts_create(),
            .cached_sites = memory_alloc(CACHED_SITES, sizeof(struct cached_site)),
            .packed = ARRAY_OF(uint8_t));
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
    free(collector->cached_sites);
    array_free(&collector->packed);
    free(collector);
    return cut_count;
}
