#include "analysis/stacks/flat_profile.h"

#include <math.h>

struct running_sum {
    struct hotspot spot;
    double estimate;
    double inclusive_estimate;
    const struct stack *latest; /* a recursive function counts once for each stack */
};

static void add_stack(struct map *sums, enum hotspot_kind kind, const struct stack *stack,
                      double estimate, UT_array *scratch)
{
    const struct frame *const *frames = stack_frames(stack, scratch);
    for (size_t i = 0; i < array_count(scratch); i++) {
        const struct function *function = frames[i]->function;
        const char *name = kind == HOTSPOT_MODULE ? function->module : function->name;
        struct running_sum *sum = map_get(sums, &name, sizeof name);
        if (i == 0) {
            sum->spot.samples += stack->count;
            sum->spot.weight += stack->amount;
            sum->estimate += estimate;
        }
        if (sum->latest != stack) {
            sum->spot.inclusive_samples += stack->count;
            sum->spot.inclusive_weight += stack->amount;
            sum->inclusive_estimate += estimate;
            sum->latest = stack;
        }
    }
}

/* Empties the map. */
static void list_sums(struct map *sums, struct hotspots *hotspots, const struct process *process,
                      enum hotspot_kind kind)
{
    MAP_EACH (struct running_sum, sum, sums) {
        sum->spot.name = text_copy(*(const char *const *)map_key(sum));
        sum->spot.estimate = llround(sum->estimate);
        sum->spot.inclusive_estimate = llround(sum->inclusive_estimate);
        hotspots_add(hotspots, process, kind, sum->spot);
    }
    map_free(sums);
}

struct hotspots profile_hotspots(const struct profile *profile, const struct usage *usage)
{
    struct hotspots hotspots = NO_HOTSPOTS;
    struct stack *const *stacks = array_first(&profile->stacks);
    size_t count = array_count(&profile->stacks);
    UT_array scratch = ARRAY_OF(const struct frame *);
    for (enum hotspot_kind kind = 0; kind < HOTSPOT_KINDS; kind++) {
        struct map sums = MAP_OF(struct running_sum);
        /* Each process's stacks are together. */
        for (size_t i = 0; i < count; i++) {
            const struct thread *thread = stacks[i]->thread;
            add_stack(&sums, kind, stacks[i], usage_estimate(usage, thread, stacks[i]->count),
                      &scratch);
            if (i + 1 == count || stacks[i + 1]->thread->process != thread->process)
                list_sums(&sums, &hotspots, thread->process, kind);
        }
        hotspots.has[kind] = true;
    }
    array_free(&scratch);
    hotspots_sort(&hotspots);
    hotspots.has_inclusive_weight = profile->with_stack > 0;
    hotspots.has_estimates = usage->has.cpu_usage;
    return hotspots;
}

static int compare_binaries(const void *left, const void *right)
{
    const struct binary *a = left;
    const struct binary *b = right;
    int order =
        a->samples != b->samples ? COMPARE(b->samples, a->samples) : strcmp(a->name, b->name);
    if (order || !a->pdb || !b->pdb)
        return order ? order : COMPARE(a->pdb != NULL, b->pdb != NULL);
    order = memcmp(&a->pdb->identity, &b->pdb->identity, sizeof a->pdb->identity);
    return order ? order : strcmp(a->pdb->name, b->pdb->name);
}

UT_array profile_unnamed_binaries(const struct profile *profile)
{
    UT_array binaries = ARRAY_OF(struct binary);
    MAP_EACH (const struct binary, binary, &profile->sites.binaries) {
        if (binary->samples > 0 && !binary->has_symbols)
            array_append(&binaries, binary, 1);
    }
    array_sort(&binaries, compare_binaries);
    return binaries;
}
