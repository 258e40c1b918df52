/* The gate over a series: whether its recent runs show a lasting rise. */
#pragma once

#include "analysis/compare/judgement.h"
#include "analysis/history/trend.h"

enum alarm_reason {
    ALARM_STEADY,
    ALARM_CHANGE, /* the recent changes together are beyond the threshold, or the latest one is */
    /* With the rest, but the last, the series is unfit. */
    ALARM_TOO_FEW_RUNS,
    ALARM_HOST_SWAP,
    ALARM_SLOW_MORE_OFTEN, /* the recent runs have more slow odd ones than chance allows */
    ALARM_UNCONFIRMED,     /* the last runs are high, but too few to show that it lasts */
    ALARM_ONE_HOST,        /* one host's last runs are all odd and slow */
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
    double level;     /* before the recent runs, on the latest run's host */
    double threshold; /* as a share of that */

    /* What the reason is about, as far as that applies. */
    double size;  /* of the rise that was seen or may be hidden, as in struct change */
    size_t runs;  /* how many show it */
    size_t first; /* of those */
    const struct change *change; /* the largest of the recent ones */
    size_t changes;              /* how many `size` is of */
};

/* It borrows from the trend. */
struct alarm alarm_judge(const struct trend *trend, const struct alarm_request *request);
