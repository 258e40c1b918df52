/* The distinct stacks of the selected threads, with how much each accounts for. */
#ifndef ANALYSIS_STACKS_PROFILE_H
#define ANALYSIS_STACKS_PROFILE_H

#include "analysis/stacks/functions.h"
#include "analysis/stacks/parts.h"
#include "analysis/summary.h"

enum profile_kind {
    PROFILE_ADDRESSES, /* samples, without their stacks */
    PROFILE_SAMPLES,
    PROFILE_WAITS,
};

struct profile_request {
    enum profile_kind kind;
    bool with_idle;
    const struct search_options *symbols; /* NULL to look for none */
};

struct stack {
    const struct thread *thread;
    const struct site *leaf; /* the sampled address, unless the frames start with it */
    const struct path *kernel;
    const struct path *user;
    uint64_t count;
    int64_t amount; /* Weight, or time spent waiting */
};

struct profile {
    enum profile_kind kind;
    UT_array stacks; /* struct stack *, in an order that depends only on what they are */
    uint64_t count;
    int64_t amount;
    uint64_t with_stack;
    uint64_t with_whole_stack;
    int64_t preempted; /* off the CPU without waiting, which is no part of `amount` */

    struct pool distinct;
    struct pool paths;
    struct pool functions;
};

/* The summary must have kept its code map. Adds to its warnings. */
struct profile *profile_create(struct summary *summary, struct trace *trace,
                               const struct profile_request *request, struct error *error);
void profile_free(struct profile *profile);

enum {
    PROFILE_MAX_DEPTH = 2 * TRACE_MAX_STACK_DEPTH + 1
};

/* Fills `frames` leaf first, and returns how many there are: at least one. */
size_t stack_frames(const struct stack *stack, const struct function **frames);
const struct site *stack_leaf(const struct stack *stack);
/* Its share of its thread's CPU Usage, by count of samples. */
double stack_estimate(const struct stack *stack);

#endif
