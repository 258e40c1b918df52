#include "analysis/stacks/joiner.h"

enum {
    /* A thread's events that can wait for the first of their stack: over a second's worth. */
    MOST_BARE = 2048,
    FEW_CLAIMS = 64,
};

/* Stays as short as its claims are alike. */
struct claims {
    UT_array items;
    size_t compact_at;
};

/* Of one thread or, for Idle, one CPU. */
struct backlog {
    UT_array bare; /* struct claim, in time order */
    struct claims in_kernel;
};

struct joiner {
    struct parts *parts;
    uint32_t cpus;
    uint64_t kernel_start;
    claim_taker *take;
    void *context;
    UT_array backlogs;
    struct claims promised;
};

struct joiner *joiner_create(struct parts *parts, const struct trace_info *info, claim_taker *take,
                             void *context)
{
    struct joiner *joiner = memory_alloc(1, sizeof *joiner);
    *joiner = (struct joiner){parts,
                              info->cpus,
                              UINT64_C(1) << (info->pointer_size == 4 ? 31 : 63),
                              take,
                              context,
                              ARRAY_OF(struct backlog),
                              {ARRAY_OF(struct claim)}};
    return joiner;
}

static struct backlog *backlog_of(struct joiner *joiner, const struct thread *thread, uint16_t cpu)
{
    size_t index =
        thread->life.id == 0 && cpu < joiner->cpus ? cpu : joiner->cpus + thread->life.index;
    while (array_count(&joiner->backlogs) <= index)
        *(struct backlog *)array_push(&joiner->backlogs) =
            (struct backlog){ARRAY_OF(struct claim), {ARRAY_OF(struct claim)}};
    return array_at(&joiner->backlogs, index);
}

static int compare_parts(const struct part *a, const struct part *b)
{
    return COMPARE(a ? a->serial : 0, b ? b->serial : 0);
}

static int compare_frames(const struct claim *a, const struct claim *b)
{
    if (a->thread != b->thread)
        return COMPARE(a->thread->life.index, b->thread->life.index);
    if (a->kernel != b->kernel)
        return compare_parts(a->kernel, b->kernel);
    if (a->user != b->user)
        return compare_parts(a->user, b->user);
    return a->address != b->address ? COMPARE(a->address, b->address)
                                    : COMPARE(a->reaches_user_mode, b->reaches_user_mode);
}

static int compare_claims(const void *left, const void *right)
{
    const struct claim *a = left;
    const struct claim *b = right;
    int order = compare_frames(a, b);
    return order ? order : COMPARE(a->time, b->time);
}

static void hand_over(const struct joiner *joiner, struct claim *claim)
{
    part_settle(&claim->kernel);
    part_settle(&claim->user);
    joiner->take(joiner->context, claim);
    part_release(claim->kernel);
    part_release(claim->user);
}

static bool settle(struct claim *claim)
{
    bool has_kernel = part_settle(&claim->kernel);
    return part_settle(&claim->user) && has_kernel;
}

static void compact(const struct joiner *joiner, struct claims *claims)
{
    struct claim *kept = array_first(&claims->items);
    size_t count = 0;
    ARRAY_EACH (struct claim, claim, &claims->items) {
        if (settle(claim) && claims == &joiner->promised)
            hand_over(joiner, claim);
        else
            kept[count++] = *claim;
    }
    array_truncate(&claims->items, count);
    array_sort(&claims->items, compare_claims);
    count = 0;
    ARRAY_EACH (struct claim, claim, &claims->items) {
        if (count == 0 || compare_frames(&kept[count - 1], claim) != 0) {
            kept[count++] = *claim;
            continue;
        }
        kept[count - 1].count += claim->count;
        kept[count - 1].amount += claim->amount;
        part_release(claim->kernel);
        part_release(claim->user);
    }
    array_truncate(&claims->items, count);
    claims->compact_at = 2 * count;
}

static void claims_add(const struct joiner *joiner, struct claims *claims,
                       const struct claim *claim)
{
    array_append(&claims->items, claim, 1);
    if (array_count(&claims->items) > claims->compact_at + FEW_CLAIMS)
        compact(joiner, claims);
}

static void complete(struct joiner *joiner, struct claim claim)
{
    if (settle(&claim))
        hand_over(joiner, &claim);
    else
        claims_add(joiner, &joiner->promised, &claim);
}

static void remove_bare(UT_array *bare, size_t index, size_t count)
{
    struct claim *claims = array_first(bare);
    memmove(claims + index, claims + index + count,
            (array_count(bare) - index - count) * sizeof *claims);
    array_truncate(bare, array_count(bare) - count);
}

void joiner_add_event(struct joiner *joiner, uint16_t cpu, struct claim claim)
{
    UT_array *bare = &backlog_of(joiner, claim.thread, cpu)->bare;
    if (array_count(bare) == MOST_BARE) {
        for (size_t i = 0; i < MOST_BARE / 4; i++)
            hand_over(joiner, array_at(bare, i));
        remove_bare(bare, 0, MOST_BARE / 4);
    }
    array_append(bare, &claim, 1);
}

static bool take_bare(UT_array *bare, int64_t time, struct claim *claim)
{
    for (size_t i = array_count(bare); i-- > 0;) {
        *claim = *(struct claim *)array_at(bare, i);
        if (claim->time == time)
            remove_bare(bare, i, 1);
        if (claim->time <= time)
            return claim->time == time;
    }
    return false;
}

/* A dump gives Idle's stacks no CPU, so the sampled address has to tell them apart. */
static uint16_t cpu_of_idle_stack(struct joiner *joiner, const struct thread *idle,
                                  const struct stack_event *stack)
{
    uint16_t best = 0;
    for (uint16_t cpu = 0; cpu < (uint16_t)joiner->cpus; cpu++) {
        const UT_array *bare = &backlog_of(joiner, idle, cpu)->bare;
        const struct claim *last = array_count(bare) ? array_at(bare, array_count(bare) - 1) : NULL;
        if (last && last->time == stack->event_time && stack->frame_count > 0 &&
            last->address == stack->frames[0])
            return cpu;
        best = last && last->time == stack->event_time ? cpu : best;
    }
    return best;
}

static bool is_in_kernel(const struct joiner *joiner, const struct stack_event *stack, size_t frame)
{
    if (stack->part != STACK_FRAMES)
        return stack->part == STACK_KERNEL_KEY;
    return stack->frames[frame] >= joiner->kernel_start ||
           (stack->frame_names && stack->frame_names[frame].is_in_kernel);
}

void joiner_add_stack(struct joiner *joiner, struct thread *thread, uint16_t cpu,
                      const struct stack_event *stack)
{
    if (stack->part == STACK_FRAMES && stack->frame_count == 0)
        return;
    if (thread->life.id == 0 && cpu == CPU_UNKNOWN)
        cpu = cpu_of_idle_stack(joiner, thread, stack);
    struct backlog *backlog = backlog_of(joiner, thread, cpu);
    struct claim claim;
    bool is_claimed = take_bare(&backlog->bare, stack->event_time, &claim);
    bool is_kernel_part = is_in_kernel(joiner, stack, 0);
    if (!is_claimed && (is_kernel_part || array_count(&backlog->in_kernel.items) == 0))
        return;

    struct part *part = parts_hold(joiner->parts, stack);
    if (is_kernel_part) {
        claim.kernel = part;
        claim.reaches_user_mode = !is_in_kernel(joiner, stack, stack->frame_count - 1);
        if (claim.reaches_user_mode || process_is_idle(thread->process))
            complete(joiner, claim);
        else
            claims_add(joiner, &backlog->in_kernel, &claim);
        return;
    }
    if (is_claimed)
        array_append(&backlog->in_kernel.items, &claim, 1);
    ARRAY_EACH (struct claim, served, &backlog->in_kernel.items) {
        served->user = part_share(part);
        served->reaches_user_mode = true;
        complete(joiner, *served);
    }
    array_truncate(&backlog->in_kernel.items, 0);
    part_release(part);
}

static void hand_over_all(const struct joiner *joiner, UT_array *claims)
{
    ARRAY_EACH (struct claim, claim, claims)
        hand_over(joiner, claim);
    array_free(claims);
}

void joiner_finish(struct joiner *joiner)
{
    ARRAY_EACH (struct backlog, backlog, &joiner->backlogs) {
        hand_over_all(joiner, &backlog->bare);
        hand_over_all(joiner, &backlog->in_kernel.items);
    }
    hand_over_all(joiner, &joiner->promised.items);
    array_free(&joiner->backlogs);
    free(joiner);
}
