#include "analysis/stacks/profile.h"

#include "analysis/stacks/stack_collector.h"

#include <inttypes.h>

struct profile *profile_create(const struct scope *scope, enum profile_kind kind, bool with_idle)
{
    struct profile *profile =
        NEW(struct profile, .scope = *scope, .kind = kind, .with_idle = with_idle,
            .stacks = ARRAY_OF(struct stack *), .frames = frame_table_create(),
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
    frame_table_free(&profile->frames);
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

enum {
    MOST_SITES = 2 * TRACE_MAX_STACK_DEPTH + 1
};

/* Fills `sites` leaf first, and returns how many there are. */
static size_t stack_sites(const struct stack *stack, const struct site **sites)
{
    const struct frame_list *parts[] = {stack->kernel, stack->user};
    size_t depth = 0;
    if (stack->leaf)
        sites[depth++] = stack->leaf;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        for (size_t frame = 0; parts[i] && frame < parts[i]->depth; frame++)
            sites[depth++] = parts[i]->sites[frame];
    }
    return depth;
}

static void add_frames(UT_array *frames, const struct frame *frame)
{
    for (; frame; frame = frame->caller)
        array_append(frames, &frame, 1);
}

const struct frame *const *stack_frames(const struct stack *stack, UT_array *frames)
{
    const struct frame_list *parts[] = {stack->kernel, stack->user};
    array_truncate(frames, 0);
    if (stack->leaf)
        add_frames(frames, stack->leaf->frame);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        /* A part begins where the thread was interrupted. The rest are return addresses. */
        for (size_t at = 0; parts[i] && at < parts[i]->depth; at++)
            add_frames(frames,
                       at == 0 ? parts[i]->sites[at]->frame : parts[i]->sites[at]->call_frame);
    }
    return array_first(frames);
}

static int compare_stacks(const void *left, const void *right)
{
    const struct stack *a = *(const struct stack *const *)left;
    const struct stack *b = *(const struct stack *const *)right;
    if (a->thread != b->thread)
        return thread_compare(a->thread, b->thread);
    const struct site *sites[2][MOST_SITES];
    size_t depths[] = {stack_sites(a, sites[0]), stack_sites(b, sites[1])};
    int by_offset = 0;
    for (size_t i = 0; i < MIN(depths[0], depths[1]); i++) {
        const struct function *functions[] = {sites[0][i]->frame->function,
                                              sites[1][i]->frame->function};
        if (functions[0] != functions[1])
            return strcmp(functions[0]->name, functions[1]->name);
        if (by_offset == 0)
            by_offset = COMPARE(sites[0][i]->offset, sites[1][i]->offset);
    }
    if (depths[0] != depths[1])
        return COMPARE(depths[0], depths[1]);
    if (a->amount != b->amount)
        return COMPARE(a->amount, b->amount);
    return a->count != b->count ? COMPARE(a->count, b->count) : by_offset;
}

static void find_start_sites(struct profile *profile)
{
    EACH_THREAD (thread, profile->scope.machine) {
        const struct site **site = array_push(&profile->start_sites);
        if (selection_has_thread(profile->scope.selection, thread) && thread->start_address &&
            !thread->start_function && profile->kind != PROFILE_ROUTINES)
            *site = site_find(&profile->sites, thread->process, thread->start_address, NULL,
                              thread->start_address_time, NULL);
    }
}

static void find_routines(struct profile *profile)
{
    ARRAY_EACH (struct asked_routine, routine, profile->extras.routines)
        routine->found =
            site_find(&profile->sites, NULL, routine->address, NULL, routine->time, NULL);
}

const char *thread_start_function(const struct profile *profile, const struct thread *thread)
{
    const struct site *site =
        profile && !profile->collector
            ? *(const struct site **)array_at(&profile->start_sites, thread->life.index)
            : NULL;
    const struct function *function = site ? frame_procedure(site->frame) : NULL;
    return function && function->is_named ? function->name : thread->start_function;
}

static bool has_server(const struct symbol_path *path)
{
    ARRAY_EACH (const struct symbol_place, place, &path->places) {
        if (place->kind == PLACE_SERVER)
            return true;
    }
    return false;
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
    if (profile->extras.routines)
        find_routines(profile);
    profile->has_symbol_server = symbols && symbols->path && has_server(symbols->path);
    struct symbol_search *search = symbols ? symbol_search_new(symbols, diagnostics) : NULL;
    functions_name(&profile->frames, &profile->sites, search, profile->detail, diagnostics);
    symbol_search_free(search);
    MAP_EACH (struct stack, stack, &profile->distinct) {
        array_append(&profile->stacks, &stack, 1);
        if (stack_leaf(stack)->binary)
            stack_leaf(stack)->binary->samples += stack->count;
    }
    array_sort(&profile->stacks, compare_stacks);
}
