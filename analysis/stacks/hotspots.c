#include "analysis/stacks/hotspots.h"

#include <math.h>

struct tally {
    struct hotspot spot;
    double estimate;
    double inclusive_estimate;
    const struct stack *latest; /* a recursive function counts once for each stack */
};

static void add_stack(struct pool *tallies, enum hotspot_kind kind, const struct stack *stack)
{
    const struct function *frames[PROFILE_MAX_DEPTH];
    double estimate = stack_estimate(stack);
    size_t depth = stack_frames(stack, frames);
    for (size_t i = 0; i < depth; i++) {
        const char *name = kind == HOTSPOT_MODULE ? frames[i]->module : frames[i]->name;
        struct tally *tally = pool_get(tallies, &name, sizeof name);
        if (i == 0) {
            tally->spot.samples += stack->count;
            tally->spot.weight += stack->amount;
            tally->estimate += estimate;
        }
        if (tally->latest != stack) {
            tally->spot.inclusive_samples += stack->count;
            tally->spot.inclusive_weight += stack->amount;
            tally->inclusive_estimate += estimate;
            tally->latest = stack;
        }
    }
}

static void list(struct pool *tallies, UT_array *hotspots)
{
    POOL_EACH (struct tally, tally, tallies) {
        tally->spot.name = text_copy(*(const char *const *)pool_key(tally));
        tally->spot.estimate = llround(tally->estimate);
        tally->spot.inclusive_estimate = llround(tally->inclusive_estimate);
        array_append(hotspots, &tally->spot, 1);
    }
    hotspots_sort(hotspots);
    pool_free(tallies);
}

void hotspots_from_profile(const struct profile *profile, struct summary *summary)
{
    struct stack *const *stacks = array_first(&profile->stacks);
    size_t count = array_count(&profile->stacks);
    for (enum hotspot_kind kind = 0; kind < HOTSPOT_KINDS; kind++) {
        struct pool tallies = POOL_OF(struct tally);
        for (size_t i = 0; i < count; i++) {
            struct process *process = stacks[i]->thread->process;
            add_stack(&tallies, kind, stacks[i]);
            if (i + 1 == count || stacks[i + 1]->thread->process != process)
                list(&tallies, &process->hotspots[kind]);
        }
        summary->has_hotspots[kind] = true;
    }
    summary->has_inclusive_weight = profile->with_stack > 0;
    summary->has_estimates = summary->has.cpu_usage;
}

static int compare_unnamed(const void *left, const void *right)
{
    const struct unnamed_binary *a = left;
    const struct unnamed_binary *b = right;
    int order = a->samples != b->samples ? COMPARE(b->samples, a->samples)
                                         : strcmp(a->binary->name, b->binary->name);
    if (order == 0)
        order = memcmp(&a->binary->identity, &b->binary->identity, sizeof a->binary->identity);
    return order || !a->binary->pdb_name || !b->binary->pdb_name
               ? order
               : strcmp(a->binary->pdb_name, b->binary->pdb_name);
}

void profile_list_unnamed(const struct profile *profile, UT_array *binaries)
{
    struct pool counts = POOL_OF(struct unnamed_binary);
    ARRAY_EACH (struct stack *, stack, &profile->stacks) {
        const struct binary *binary = stack_leaf(*stack)->binary;
        if (binary && !binary->has_symbols) {
            struct unnamed_binary *entry = pool_get(&counts, &binary, sizeof(void *));
            *entry = (struct unnamed_binary){binary, entry->samples + (*stack)->count};
        }
    }
    POOL_EACH (const struct unnamed_binary, entry, &counts)
        array_append(binaries, entry, 1);
    array_sort(binaries, compare_unnamed);
    pool_free(&counts);
}

int64_t process_unattributed_time(const struct process *process)
{
    int64_t time = 0;
    ARRAY_EACH (struct thread *, thread, &process->threads) {
        if ((*thread)->is_selected && (*thread)->account.figures.samples == 0)
            time += (*thread)->account.figures.cpu_usage;
    }
    return time;
}

int64_t sampling_error(int64_t weight, uint64_t samples)
{
    return samples > 0 ? llround((double)weight / sqrt((double)samples)) : 0;
}
