/*
 * Least squares for one change in a window of runs. Each host has a level of its own in the fit, so
 * only differences between runs of one host count, and the mix of hosts has no effect.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    /* How many runs a level must last. At either end of a series, fewer will do. */
    LASTING_RUNS = 5,
    LASTING_RUNS_AT_END = 3,
};

struct point {
    double log; /* of the value, since hosts and changes multiply it */
    size_t host;
    size_t run; /* its place in the series, which has odd runs too */
};

struct points {
    struct point *all;
    size_t count;
    double inflation;       /* of a mean's variance, where successive runs are alike; otherwise 1 */
    struct host_sums *sums; /* working space */
};

/* The points from `from` up to, but not including, `to`. */
struct window {
    size_t from;
    size_t to;
};

/* The level moves evenly from before `first`, and is there at `last`. In a step they are equal. */
struct shape {
    size_t first;
    size_t last;
};

struct fit {
    struct shape shape;
    struct window window;
    bool is_known; /* not if no host has runs on both sides */
    double size;
    double standard_error;
    double freedom;
    double score; /* twice the logarithm of the likelihood ratio to no change */
};

/* With room for `most` points. */
struct points points_create(size_t most, size_t host_count);
void points_free(struct points *points);

/* How much of the change has happened at a point, from 0 to 1. */
static inline double shape_share(struct shape shape, size_t point)
{
    if (point < shape.first)
        return 0;
    return point >= shape.last
               ? 1
               : (double)(point - shape.first + 1) / (double)(shape.last - shape.first + 1);
}

struct fit fit_shape(const struct points *points, struct window window, struct shape shape);
/* The places in the window at which a step leaves a lasting level on both sides. May be empty. */
struct window lasting_places(const struct points *points, struct window window);
/* A step must rest on `least_information`, of which one run against many gives just under 1. */
struct fit fit_best_step(const struct points *points, struct window window, struct window places,
                         double least_information);
/* The score of a step at each of the places. The caller frees them. */
double *step_scores(const struct points *points, struct window window, struct window places);
/* The score of several fits together, with their sizes in the proportions that they have. */
double score_together(const struct points *points, struct window window, const struct fit *fits,
                      size_t count);
