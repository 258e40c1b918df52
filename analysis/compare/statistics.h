/* The difference between two sets of runs, with its uncertainty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum side {
    SIDE_BASE,
    SIDE_NEW,
    SIDES
};

#define NO_GROUP ((size_t)-1)

/* Runs are compared only within a group, and each group has both sides. */
struct design {
    size_t run_count;
    size_t group_count;
    const enum side *sides;
    const size_t *groups; /* NO_GROUP leaves a run out */
};

struct estimate {
    double means[SIDES];
    double change;
    bool has_error; /* not with one run a side */
    double standard_error;
    double freedom; /* the degrees of freedom of that error */
};

/*
 * Welch's, stratified by group with Satterthwaite's degrees of freedom. If some group has a single
 * run on a side, it is the paired test on the groups' differences.
 */
struct estimate estimate_change(const struct design *design, const double *values);

/* The value that Student's t exceeds with this probability, which is under a half. */
double student_quantile(double tail, double freedom);
