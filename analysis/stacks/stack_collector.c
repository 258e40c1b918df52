#include "analysis/stacks/stack_collector.h"

#include "analysis/stacks/stack_matcher.h"

enum {
    CACHED_PAIRS = 1 << 15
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
    struct cached_site *cached_sites; /* in pairs, by a hash of the process and the address */
    UT_array key;                     /* the bytes of the latest struct stack_key */
    int64_t off_cpu;
    uint32_t asked; /* how many of the asked stacks the matcher has; each one's tag is its number */
};

/* Narrows `*valid` to the time for which the answer holds. */
static struct site *find_site(struct stack_collector *collector, const struct pending *event,
                              uint64_t address, struct span *valid)
{
    const struct process *process = event->thread->process;
    uint64_t key[] = {process->life.index, address};
    struct cached_site *pair =
        &collector->cached_sites[map_hash(key, sizeof key) % CACHED_PAIRS * 2];
    struct cached_site *cached = &pair[pair[1].process == process && pair[1].address == address];
    bool is_same = cached->process == process && cached->address == address;
    if (!is_same)
        pair[1] = pair[0];
    if (!is_same || !span_holds(cached->valid, event->time)) {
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

static void look_up_sites(struct stack_collector *collector, struct logged_part *part,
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
    array_truncate(&part->sites, 0);
    packer_pack(&profile->packer, numbers, part->depth, &part->sites);
}

/* False if there is no part, or its key was never defined. */
static bool add_part_to_key(struct stack_collector *collector, struct logged_part *part,
                            const struct pending *event)
{
    if (!part || part->is_key)
        return false;
    if (part->process != event->thread->process || !span_holds(part->valid, event->time))
        look_up_sites(collector, part, event);
    array_append(&collector->key, array_first(&part->sites), array_count(&part->sites));
    return true;
}

/* Its key is the collector's, and has no leaf yet. */
static struct stack logged_stack(struct stack_collector *collector, const struct pending *event)
{
    struct stack stack = {collector->profile, event->thread};
    array_truncate(&collector->key, 0);
    array_append(&collector->key, &(struct stack_key){(uint32_t)event->thread->life.index},
                 sizeof(struct stack_key));
    stack.has_kernel_part = add_part_to_key(collector, event->kernel, event);
    stack.has_user_part = add_part_to_key(collector, event->user, event);
    stack.key = array_first(&collector->key);
    return stack;
}

/* The number of the sampled site, or 0 if the stack begins with that. */
static uint32_t separate_leaf(struct stack_collector *collector, const struct pending *event,
                              const struct stack *stack)
{
    if (!stack_is_logged(stack))
        return find_leaf(collector, event)->number;
    /* A first frame that has a name but no address is taken to be the sampled one. */
    uint64_t innermost = part_addresses(stack->has_kernel_part ? event->kernel : event->user)[0];
    if (collector->profile->kind == PROFILE_WAITS || !innermost || innermost == event->address)
        return 0;
    const struct site *leaf = find_leaf(collector, event);
    return leaf == stack_leaf(stack) ? 0 : leaf->number;
}

static void add_to_profile(void *context, const struct pending *event)
{
    struct stack_collector *collector = context;
    struct profile *profile = collector->profile;
    const struct process *process = event->thread->process;
    struct stack found = logged_stack(collector, event);
    struct stack_key *key = array_first(&collector->key);
    size_t key_size = array_count(&collector->key);
    if (event->tag) {
        found.key = map_key(map_get(&profile->asked_keys, key, key_size));
        if (stack_is_logged(&found))
            ((struct asked_stack *)array_at(profile->extras.stacks, event->tag - 1))->found = found;
        return;
    }
    key->leaf = separate_leaf(collector, event, &found);

    struct stack *stack = map_get(&profile->distinct, key, key_size);
    if (!stack->thread) {
        *stack = found;
        stack->key = map_key(stack);
        stack->index = (uint32_t)map_count(&profile->distinct) - 1;
    }
    stack->count += event->count;
    stack->amount += event->amount;
    const struct sample_labeller *labeller = &profile->extras.labeller;
    if (labeller->take)
        labeller->take(labeller->context, &(struct labelled_samples){stack, event->label,
                                                                     event->count, event->amount});
    bool has_every_part =
        stack_is_logged(&found) && !key->leaf && found.has_user_part == (event->user != NULL);
    bool stays_in_kernel = process_is_idle(process) || process->life.id == SYSTEM_PID;
    profile->count += event->count;
    profile->amount += event->amount;
    if (stack_is_logged(&found))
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
            .cached_sites = memory_alloc(CACHED_PAIRS, 2 * sizeof(struct cached_site)),
            .key = ARRAY_OF(uint8_t));
    collector->matcher = stack_matcher_create(&collector->parts, &profile->scope.machine->info,
                                              add_to_profile, report_merge, collector);
    profile->collector = collector;
    profile->consumer = (struct consumer){
        collector,
        .sample = profile->kind == PROFILE_WAITS ? NULL : add_sample,
        .wait = profile->kind == PROFILE_WAITS ? add_wait : NULL,
        .stack = profile->kind == PROFILE_ADDRESSES ? NULL : add_stack,
        .stack_key = add_stack_key,
        .ignores_idle = !profile->with_idle,
    };
}

uint64_t stack_collector_finish(struct stack_collector *collector)
{
    stack_matcher_finish(collector->matcher);
    uint64_t cut_count = collector->parts.cut_count;
    stack_parts_free(&collector->parts);
    free(collector->cached_sites);
    array_free(&collector->key);
    free(collector);
    return cut_count;
}
