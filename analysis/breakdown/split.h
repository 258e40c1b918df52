/*
 * One way to split each bucket of a timeline, such as by thread. Its parts form a tree, so that
 * where there are too many, small ones can be folded into their parents and the totals stay exact.
 */
#pragma once

#include "analysis/stacks/frames.h"
#include "analysis/usage/programs.h"

enum part_kind {
    PART_ROOT,
    PART_PROGRAM,
    PART_PROCESS,
    PART_THREAD,
    PART_CALL,     /* a node of a call tree, with the same index */
    PART_FUNCTION, /* or a whole module */
};

/* A split's first part is its root, and every part comes after its parent. */
struct part {
    enum part_kind kind;
    uint32_t parent;
    union {
        const struct program *program;
        const struct process *process;
        const struct thread *thread;
        const struct function *function;
    };
    int64_t peak; /* the most that it and its descendants have of a measure in any one bucket */
};

/*
 * A call's peak counts as at least a fiftieth of its total. Where a bucket holds only one sample,
 * every call would otherwise have the same peak, and main() would be folded with the rest.
 */
static inline int64_t call_peak(int64_t peak, int64_t total)
{
    return MAX(peak, total / 50);
}

struct part_sum {
    uint32_t part;
    uint32_t owner; /* in a split of code: whose it is, as a part of the split by thread */
    uint16_t bucket;
    bool is_folded; /* it is that of some of the part's descendants */
    uint32_t samples;
    int64_t weight;
    int64_t cpu_usage;
};

struct split {
    UT_array parts;
    UT_array sums;      /* struct part_sum; after split_merge(), distinct and in order of bucket */
    int64_t least_peak; /* all the parts that are folded have a lower one; 0 until any is */
    UT_array latest;    /* uint32_t, by part: where its last sum was put */
    size_t merge_at;
};

struct split split_create(void);
void split_free(struct split *split);

/* Returns its index. */
uint32_t split_add_part(struct split *split, struct part part);
/* For split_sum(): adds an empty sum, which becomes the part's latest. */
struct part_sum *split_start_sum(struct split *split, uint32_t part, uint32_t owner,
                                 uint16_t bucket);

/*
 * A sum to add to, which is valid until the next call. Events come roughly in time order, so most
 * belong to the sum that their part had last.
 */
static inline struct part_sum *split_sum(struct split *split, uint32_t part, uint32_t owner,
                                         uint16_t bucket)
{
    uint32_t latest = *(uint32_t *)array_reach(&split->latest, part);
    struct part_sum *sums = array_first(&split->sums);
    bool is_same = latest < array_count(&split->sums) && sums[latest].bucket == bucket &&
                   sums[latest].part == part && sums[latest].owner == owner;
    return is_same ? &sums[latest] : split_start_sum(split, part, owner, bucket);
}

/* Call this after adding or changing sums. */
void split_merge(struct split *split);

/* These take a merged split. Folding needs the peaks. */
void split_halve_buckets(struct split *split);
void split_find_peaks(struct split *split);
/* Raises `least_peak` by one step, and folds the parts that fall below it. */
void split_fold(struct split *split);

static inline struct part *split_part(const struct split *split, uint32_t index)
{
    return array_at(&split->parts, index);
}

/* The part itself or, if its peak is lower than this, its nearest ancestor whose peak is not. */
uint32_t split_part_reaching(const struct split *split, uint32_t index, int64_t least_peak);
