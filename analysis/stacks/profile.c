#include "analysis/stacks/profile.h"

#include "analysis/stacks/stack_collector.h"

#include <inttypes.h>

struct profile *profile_create(const struct scope *scope, enum profile_kind kind, bool with_idle)
{
    struct profile *profile =
        NEW(struct profile, .scope = *scope, .kind = kind, .with_idle = with_idle,
            .stacks = ARRAY_OF(struct stack *), .functions = MAP_OF(struct function),
            .start_sites = ARRAY_OF(struct site *), .sites = site_table_create(scope->machine),
            .distinct = MAP_OF(struct stack), .frame_lists = MAP_OF(struct frame_list));
    stack_collector_start(profile);
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    if (profile->collector)
        stack_collector_finish(profile->collector);
    array_free(&profile->stacks);
    array_free(&profile->start_sites);
    map_free(&profile->functions);
    site_table_free(&profile->sites);
    map_free(&profile->distinct);
    map_free(&profile->frame_lists);
    free(profile);
}

const struct site *stack_leaf(const struct stack *stack)
{
    if (stack->leaf)
        return stack->leaf;
    return (stack->kernel ? stack->kernel : stack->user)->sites[0];
}

size_t stack_frames(const struct stack *stack, const struct function **frames)
{
    const struct frame_list *parts[] = {stack->kernel, stack->user};
    size_t depth = 0;
    if (stack->leaf)
        frames[depth++] = stack->leaf->function;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (size_t frame = 0; parts[i] && frame < parts[i]->depth; frame++)
            frames[depth++] = parts[i]->sites[frame]->function;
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

static void find_start_sites(struct profile *profile)
{
    EACH_THREAD (thread, profile->scope.machine) {
        const struct site **site = array_push(&profile->start_sites);
        if (selection_has_thread(profile->scope.selection, thread) && thread->start_address &&
            !thread->start_function)
            *site = site_find(&profile->sites, thread->process, thread->start_address, NULL,
                              thread->start_address_time, NULL);
    }
}

const char *thread_start_function(const struct profile *profile, const struct thread *thread)
{
    const struct site *site =
        profile && !profile->collector
            ? *(const struct site **)array_at(&profile->start_sites, thread->life.index)
            : NULL;
    return site && site->function->is_named ? site->function->name : thread->start_function;
}

void profile_finish(struct profile *profile, const struct search_options *symbols,
                    struct diagnostics *diagnostics)
{
    uint64_t cut_count = stack_collector_finish(profile->collector);
    profile->collector = NULL;
    if (cut_count > 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_DEEP_STACKS,
                        "%" PRIu64 " stacks are cut at the limit of %d frames", cut_count,
                        TRACE_MAX_STACK_DEPTH);
    find_start_sites(profile);
    struct symbol_search *search = symbols ? symbol_search_new(symbols, diagnostics) : NULL;
    functions_name(&profile->functions, &profile->sites, search);
    symbol_search_free(search);
    MAP_EACH (struct stack, stack, &profile->distinct) {
        array_append(&profile->stacks, &stack, 1);
        if (stack_leaf(stack)->binary)
            stack_leaf(stack)->binary->samples += stack->count;
    }
    array_sort(&profile->stacks, compare_stacks);
}
