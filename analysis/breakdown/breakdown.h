/*
 * What each thread, stack and function has in each bucket of a timeline. From it, a viewer without
 * the trace can work out the figures of any run of buckets, for any process or thread.
 */
#pragma once

#include "analysis/breakdown/split.h"
#include "analysis/stacks/tree_top.h"
#include "analysis/timing/timeline.h"

enum split_kind {
    SPLIT_BY_THREAD,   /* programs, their processes, and their threads */
    SPLIT_BY_STACK,    /* the call tree */
    SPLIT_BY_FUNCTION, /* modules and their functions, by the sampled address */
    SPLIT_KINDS
};

struct breakdown {
    struct consumer consumer;
    struct sample_labeller labeller; /* for the profile of the same replay, if there is one */
    const struct timeline *timeline;
    size_t stride; /* how many of the timeline's buckets each of its own is */
    /* Those of code have Idle only if the selection names it, and have no CPU Usage. */
    struct split splits[SPLIT_KINDS];
    struct call_tree *calls;
    struct tree_top top;      /* of that tree; its nodes are the parts of the split by stack */
    int64_t least_owner_peak; /* the code of a thread with a lower one counts for its process */

    uint32_t *thread_parts; /* by the thread's index; 0 if it is not selected */
    struct interrupt_exclusion *exclusion;
};

/* Borrows both. The timeline must have at most UINT16_MAX buckets. */
struct breakdown *breakdown_create(const struct timeline *timeline,
                                   const struct programs *programs);
void breakdown_free(struct breakdown *breakdown);

struct breakdown_limits {
    size_t sums[SPLIT_KINDS];
    size_t fewest_buckets;
    size_t frames; /* of the call tree, roughly */
};

/*
 * After the replay. To meet the limits, it first joins buckets, and then folds small parts.
 * `profile` must be finished, or NULL.
 */
void breakdown_finish(struct breakdown *breakdown, const struct profile *profile,
                      const struct breakdown_limits *limits);
/* One more step of folding. */
void breakdown_fold(struct breakdown *breakdown, enum split_kind kind);

size_t breakdown_bucket_count(const struct breakdown *breakdown);
struct span breakdown_bucket_span(const struct breakdown *breakdown, size_t bucket);

/* code_splits.c, for breakdown_finish(): until then, a sum by stack has the stack's index. */
void breakdown_name_code(struct breakdown *breakdown, const struct profile *profile,
                         size_t most_frames, size_t widest_stride);
