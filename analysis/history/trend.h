/* One series of values over many runs: its hosts' levels, its lasting changes and its odd runs. */
#pragma once

#include "analysis/history/level_fit.h"
#include "base/array.h"

#include <math.h>

enum {
    FEWEST_RUNS = LASTING_RUNS + LASTING_RUNS_AT_END /* with fewer, no change is looked for */
};

/* The score at which a difference is reported, though it is no lasting change: p is 0.001. */
#define NOTABLE_SCORE 10.8

struct observation {
    double log; /* of the value */
    size_t host;

    bool is_odd;
    double level; /* the sum of the changes so far; with the host's level, it is the usual `log` */
};

/* Its runs are places among the observations, and its sizes are differences of logarithms. */
struct change {
    bool is_drift;
    size_t last_before;
    size_t first;
    size_t last; /* where the new level is reached; `first`, for a step */
    double size;
    double margin;        /* of the two-sided 95% interval */
    struct window window; /* from the change before it to the one after it */

    /* For a step: the chance that `first` is right, and the runs that hold it at 95%. */
    double certainty;
    size_t earliest;
    size_t latest;
};

/* A place where no host has runs on both sides, so that no change can be seen. */
struct host_swap {
    size_t last_before;
    size_t first;
    double size;     /* of the hosts and any change together */
    bool is_notable; /* that is more than noise */
};

struct trend {
    UT_array observations; /* in the order of time */
    size_t host_count;

    /* From trend_find(). */
    double *host_levels;
    UT_array changes;
    UT_array swaps;
    size_t odd_count;
    double inflation; /* as in struct points */
    double noise;     /* one sd of a run; NAN if it is unknown */
};

#define EMPTY_TREND                                                                   \
    ((struct trend){ARRAY_OF(struct observation), .changes = ARRAY_OF(struct change), \
                    .swaps = ARRAY_OF(struct host_swap)})

/* Hosts are numbered from 0, in the order of their first runs. */
void trend_add(struct trend *trend, double value, size_t host);
/* Changes of under `least_share` are not looked for. */
void trend_find(struct trend *trend, double least_share);
void trend_free(struct trend *trend);

static inline size_t trend_length(const struct trend *trend)
{
    return array_count(&trend->observations);
}

static inline struct observation *trend_at(const struct trend *trend, size_t run)
{
    return array_at(&trend->observations, run);
}

/* For changes to be looked for. */
static inline bool trend_is_long_enough(const struct trend *trend)
{
    return trend_length(trend) - trend->odd_count >= FEWEST_RUNS && !isnan(trend->noise);
}

/* What is usual for a host at the time of a run. */
static inline double trend_usual(const struct trend *trend, size_t host, size_t run)
{
    return exp(trend->host_levels[host] + trend_at(trend, run)->level);
}

/* The same at the time of the latest run. */
static inline double trend_host_level(const struct trend *trend, size_t host)
{
    return trend_usual(trend, host, trend_length(trend) - 1);
}

/* How far a run is from what is usual for it. */
static inline double trend_residual(const struct trend *trend, size_t run)
{
    const struct observation *observation = trend_at(trend, run);
    return observation->log - trend->host_levels[observation->host] - observation->level;
}

/* How many of the last runs are all odd. */
size_t trend_trailing_odd_runs(const struct trend *trend);
