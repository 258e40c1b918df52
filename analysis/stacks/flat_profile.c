#include "analysis/stacks/flat_profile.h"

#include <math.h>

struct running_sum {
    struct hotspot spot;
    double estimate;
    double inclusive_estimate;
    const struct stack *latest; /* a recursive function counts once for each stack */
};

/* What the frames of one hotspot have in common. */
struct place {
    const char *name;
    const struct source_file *file;
    uint64_t line;
};

static struct place place_of(const struct frame *frame, enum hotspot_kind kind)
{
    if (kind == HOTSPOT_LINE)
        return (struct place){frame->function->name, frame->file, frame->line};
    return (struct place){kind == HOTSPOT_MODULE ? frame->function->module : frame->function->name};
}

static void add_stack(struct map *sums, enum hotspot_kind kind, const struct stack *stack,
                      double estimate, UT_array *scratch)
{
    const struct frame *const *frames = stack_frames(stack, scratch);
    for (size_t i = 0; i < array_count(scratch); i++) {
        struct place place = place_of(frames[i], kind);
        struct running_sum *sum = map_get(sums, &place, sizeof place);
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
        const struct place *place = map_key(sum);
        sum->spot.name = place->name;
        sum->spot.file = place->file;
        sum->spot.line = (uint32_t)place->line;
        sum->spot.estimate = llround(sum->estimate);
        sum->spot.inclusive_estimate = llround(sum->inclusive_estimate);
        hotspots_add(hotspots, process, kind, sum->spot);
    }
    map_free(sums);
}

struct hotspots profile_hotspots(const struct profile *profile, const struct usage *usage,
                                 enum hotspot_kind first, enum hotspot_kind last)
{
    struct hotspots hotspots = NO_HOTSPOTS;
    struct stack *const *stacks = array_first(&profile->stacks);
    size_t count = array_count(&profile->stacks);
    UT_array scratch = ARRAY_OF(const struct frame *);
    for (enum hotspot_kind kind = first; kind <= last; kind++) {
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
    hotspots_sort(&hotspots, true);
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
