/* The difference between two sets of runs, with its uncertainty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum side {
    SIDE_BASE,
    SIDE_NEW,
    SIDES
};

#define ERROR_RATE 0.05 /* of each one-sided test */
#define NO_GROUP ((size_t)-1)

/* Runs are compared only within a group, and each group has both sides. */
struct design {
    size_t run_count;
    size_t group_count;
    const enum side *sides;
    const size_t *groups; /* NO_GROUP leaves a run out */
};

/*
 * `groups` has a number below `group_count`, or NO_GROUP, for each run. This numbers them anew, and
 * leaves out those that lack a side. The design borrows both arrays.
 */
struct design design_form(size_t run_count, const enum side *sides, size_t *groups,
                          size_t group_count);

static inline bool design_has_on(const struct design *design, size_t run, enum side side)
{
    return design->groups[run] != NO_GROUP && design->sides[run] == side;
}

size_t design_runs_on(const struct design *design, enum side side);
/* Each run's share in the mean of its side. The caller frees them. */
double *design_shares(const struct design *design);

struct estimate {
    double means[SIDES];
    double change;
    bool has_error; /* not with one run a side */
    double standard_error;
    double freedom; /* the degrees of freedom of that error */
};

/*
 * Welch's, stratified by group with Satterthwaite's degrees of freedom. If some group has a single
 * run on both sides, it is the paired test on the groups' differences.
 */
struct estimate estimate_change(const struct design *design, const double *values);

/* The value that Student's t exceeds with this probability, which is under a half. */
double student_quantile(double tail, double freedom);
/* Fisher's exact test: the chance that the new side has this many of the `marked` runs, or more. */
double fisher_tail(const size_t marked[SIDES], const size_t runs[SIDES]);
/* Sorts the values, of which there must be some. Of two middle ones, it gives the lower. */
double lower_median(double *values, size_t count);
