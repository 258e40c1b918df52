#include "analysis/stacks/profile.h"

#include "analysis/stacks/stack_collector.h"

#include <inttypes.h>

struct profile *profile_create(const struct scope *scope, enum profile_kind kind, bool with_idle)
{
    struct profile *profile =
        NEW(struct profile, .scope = *scope, .kind = kind, .with_idle = with_idle,
            .stacks = ARRAY_OF(struct stack *), .frames = frame_table_create(),
            .start_sites = ARRAY_OF(struct site *), .sites = site_table_create(scope->machine),
            .distinct = MAP_OF(struct stack), .asked_keys = MAP_OF(char), .packer = NEW_PACKER);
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
    map_free(&profile->asked_keys);
    packer_free(&profile->packer);
    free(profile);
}

/* Goes through a stack's sites, leaf first. */
struct site_reader {
    const struct stack *stack;
    uint32_t leaf; /* 0 once it has been read */
    unsigned parts_left;
    struct unpacking at;
    bool is_return_address; /* the latest; a part begins where the thread was interrupted */
};

static struct site_reader read_sites(const struct stack *stack)
{
    return (struct site_reader){stack, stack->key->leaf,
                                (unsigned)stack->has_kernel_part + stack->has_user_part};
}

/* NULL at the end. */
ALWAYS_INLINE const struct site *next_site(struct site_reader *reader)
{
    const struct profile *profile = reader->stack->profile;
    uint32_t number = reader->leaf;
    reader->leaf = 0;
    while (number == 0 && reader->parts_left > 0) {
        reader->is_return_address = reader->at.number != 0;
        number = packer_next(&profile->packer, reader->stack->key->parts, &reader->at);
        if (number == 0) {
            reader->parts_left--;
            reader->at = unpacking_of_next_list(reader->at);
        }
    }
    return number ? site_numbered(&profile->sites, number) : NULL;
}

const struct site *stack_leaf(const struct stack *stack)
{
    struct site_reader reader = read_sites(stack);
    return next_site(&reader);
}

const struct frame *const *stack_frames(const struct stack *stack, UT_array *frames)
{
    struct site_reader reader = read_sites(stack);
    array_truncate(frames, 0);
    for (const struct site *site; (site = next_site(&reader));) {
        for (const struct frame *frame = reader.is_return_address ? site->call_frame : site->frame;
             frame; frame = frame->caller)
            ARRAY_ADD(const struct frame *, frames, frame);
    }
    return array_first(frames);
}

/* Unpacking is slow, so a stack is sorted with the two things that decide most comparisons. */
struct sorted_stack {
    const struct thread *thread;
    const char *leaf_name;
    struct stack *stack;
};

static int compare_frames(const struct stack *a, const struct stack *b)
{
    struct site_reader readers[] = {read_sites(a), read_sites(b)};
    int by_offset = 0;
    for (;;) {
        const struct site *in_a = next_site(&readers[0]);
        const struct site *in_b = next_site(&readers[1]);
        if (!in_a && !in_b)
            break;
        if (!in_a || !in_b)
            return in_a ? 1 : -1;
        if (in_a->frame->function != in_b->frame->function)
            return strcmp(in_a->frame->function->name, in_b->frame->function->name);
        if (by_offset == 0)
            by_offset = COMPARE(in_a->offset, in_b->offset);
    }
    if (a->amount != b->amount)
        return COMPARE(a->amount, b->amount);
    return a->count != b->count ? COMPARE(a->count, b->count) : by_offset;
}

static int compare_stacks(const void *left, const void *right)
{
    const struct sorted_stack *a = left;
    const struct sorted_stack *b = right;
    if (a->thread != b->thread)
        return thread_compare(a->thread, b->thread);
    return a->leaf_name != b->leaf_name ? strcmp(a->leaf_name, b->leaf_name)
                                        : compare_frames(a->stack, b->stack);
}

static void list_stacks(struct profile *profile)
{
    UT_array sorted = ARRAY_OF(struct sorted_stack);
    MAP_EACH (struct stack, stack, &profile->distinct) {
        const struct site *leaf = stack_leaf(stack);
        array_append(&sorted,
                     &(struct sorted_stack){stack->thread, leaf->frame->function->name, stack}, 1);
        if (leaf->binary)
            leaf->binary->samples += stack->count;
    }
    array_sort(&sorted, compare_stacks);
    ARRAY_EACH (const struct sorted_stack, one, &sorted)
        array_append(&profile->stacks, &one->stack, 1);
    array_free(&sorted);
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
    list_stacks(profile);
}
