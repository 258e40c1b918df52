/* The gate over a series: whether its recent runs show a lasting rise. */
#pragma once

#include "analysis/compare/judgement.h"
#include "analysis/history/trend.h"

enum alarm_reason {
    ALARM_STEADY,
    ALARM_CHANGE,       /* the latest change beyond the threshold is a recent one */
    ALARM_TOO_FEW_RUNS, /* from here on, the outcome is unfit */
    ALARM_HOST_SWAP,
    ALARM_UNCONFIRMED, /* the last runs are high, but too few to show that it lasts */
    ALARM_TOO_NOISY,
    ALARM_UNRECORDED, /* the last runs recorded less of the work than those before them */
    /* These two are not found by alarm_judge(), which knows only the runs that are used. */
    ALARM_LATEST_LEFT_OUT,
    ALARM_RETIRED, /* no recent run has it, so it is not judged */
};

struct alarm_request {
    struct gate_rule rule;
    size_t recent;
    /*
     * By run: the logarithm of a factor that allows for the work which was not recorded. Only its
     * growth matters. May be NULL.
     */
    const double *unrecorded;
};

struct alarm {
    enum outcome_kind outcome;
    enum alarm_reason reason;
    double threshold; /* as a share of the level */
    /*
     * Likewise: the recent part of the change, the height of the last runs, or the upper bound of
     * a rise that may be hidden.
     */
    double share;
    size_t runs; /* how many `share` is of, and the first of them */
    size_t first;
    const struct change *change;
    const struct host_swap *swap;
};

/* It borrows from the trend. */
struct alarm alarm_judge(const struct trend *trend, const struct alarm_request *request);
