/* The distinct stacks of the selected threads, with how much each accounts for. */
#pragma once

#include "analysis/model/replay.h"
#include "analysis/model/selection.h"
#include "analysis/stacks/functions.h"
#include "analysis/stacks/packing.h"

enum profile_kind {
    PROFILE_ADDRESSES, /* samples, without their stacks */
    PROFILE_SAMPLES,
    PROFILE_THREAD_STARTS, /* no events: it only names the functions that threads start in */
    PROFILE_ROUTINES,      /* no events: it only names the routines that are asked for */
    PROFILE_WAITS,         /* from a thread's switch-out to its next run, unless it was preempted */
};

/* What tells a profile's stacks apart. */
struct stack_key {
    uint32_t thread; /* its index */
    uint32_t leaf;   /* the number of the sampled site; 0 if the frames start with it */
    /* The sites of each part that it has, as a packed list: the kernel's first, and leaf first. */
    uint8_t parts[];
};

struct stack {
    const struct profile *profile;
    const struct thread *thread;
    const struct stack_key *key;
    uint64_t count;
    int64_t amount; /* Weight, or time spent waiting */
    uint32_t index; /* from 0, in the order in which the profile's stacks were first seen */
    bool has_kernel_part;
    bool has_user_part; /* clearing this in a copy leaves that part out */
};

/* One event whose stack is wanted, such as a switch-in or a ReadyThread record. */
struct asked_stack {
    const struct thread *thread; /* it must be selected */
    int64_t time;
    uint16_t cpu;
    struct stack found; /* it has no thread if the trace has no such stack */
};

/* A DPC's or an ISR's routine whose name is wanted. */
struct asked_routine {
    uint64_t address;
    int64_t time;
    const struct site *found;
};

/* Some of one stack's samples, which all have one label. */
struct labelled_samples {
    const struct stack *stack; /* its totals are not final, and its functions have no names yet */
    uint64_t label;
    uint64_t count;
    int64_t weight;
};

/*
 * Splits the stacks' totals, for instance by time. A stack can be logged long after its sample, so
 * `label` gets each sample at once, and `take` gets it later, in no fixed order.
 */
struct sample_labeller {
    void *context;
    uint64_t (*label)(void *context, const struct sample *sample);
    void (*take)(void *context, const struct labelled_samples *samples);
    /*
     * For labels that are unique, which would make every sample wait in memory. If this is set,
     * samples that will have the same stack are merged whatever their labels. The label `merged`
     * then never reaches `take`, and `kept`, which may be merged in turn, stands for both.
     */
    void (*merge)(void *context, uint64_t kept, uint64_t merged);
};

/* What a profile is to do besides its totals. It borrows all this, and any part may be NULL. */
struct profile_extras {
    bool (*keeps_sample)(void *context, const struct sample *sample);
    void *context;
    UT_array *stacks;   /* struct asked_stack, in time order */
    UT_array *routines; /* struct asked_routine */
    struct sample_labeller labeller;
};

struct profile {
    struct consumer consumer;
    struct scope scope;
    enum profile_kind kind;
    bool with_idle;
    struct frame_detail detail;   /* none, unless it is set before the profile is finished */
    struct profile_extras extras; /* none, unless they are set before the replay */

    UT_array stacks; /* struct stack *, in an order that depends only on what they are */
    uint64_t count;
    int64_t amount;
    uint64_t with_stack;
    uint64_t with_whole_stack;
    int64_t preempted; /* off the CPU without waiting, which is no part of `amount` */
    struct left_out left_out;
    bool has_waits; /* even if breaks leave none of them known */
    bool has_stack_records;
    bool has_symbol_server; /* on its symbol path */
    struct frame_table frames;
    UT_array start_sites; /* struct site *, by thread index; NULL where there is none */

    struct site_table sites;
    struct map distinct;
    struct map asked_keys; /* those of the asked stacks */
    struct packer packer;
    struct stack_collector *collector; /* NULL once the profile is finished */
};

/* The scope's machine must have kept its code. */
struct profile *profile_create(const struct scope *scope, enum profile_kind kind, bool with_idle);
/* After the replay: names the functions, from PDB files too unless `symbols` is NULL. */
void profile_finish(struct profile *profile, const struct search_options *symbols,
                    struct diagnostics *diagnostics);
void profile_free(struct profile *profile);

/*
 * Puts its frames in `frames`, an array of const struct frame *, in place of what was there, and
 * returns them. They come leaf first, and there is at least one.
 */
const struct frame *const *stack_frames(const struct stack *stack, UT_array *frames);
const struct site *stack_leaf(const struct stack *stack);

/* For samples without a stack, a profile makes one of the sampled address alone. */
static inline bool stack_is_logged(const struct stack *stack)
{
    return stack->has_kernel_part || stack->has_user_part;
}

/* "module!function" from the file or else from `profile`, which may be NULL. NULL if unknown. */
const char *thread_start_function(const struct profile *profile, const struct thread *thread);
