/* The sampling interval through a trace, and the rule that gives a sample its Weight. */
#pragma once

#include "analysis/model/range.h"

/* The time of something that has not happened yet, such as the sample before a CPU's first. */
#define NEVER (-2 * TIME_LIMIT)

enum {
    PAUSE_INTERVALS = 100 /* so long without a sample is a pause */
};

/* Whether samples this far apart have none missing between them. */
static inline bool is_within_interval(int64_t distance, int64_t interval)
{
    return distance * 10 <= interval * 11;
}

static inline int64_t sample_weight(int64_t previous_sample, int64_t time, int64_t interval)
{
    return is_within_interval(time - previous_sample, interval) ? time - previous_sample : interval;
}

/* Whether a whole sample is missing between two this far apart, which is more than lateness. */
static inline bool is_skip(int64_t distance, int64_t interval)
{
    return distance * 2 >= interval * 3;
}

struct interval_change {
    int64_t time;
    int64_t interval;
};

struct intervals {
    struct interval_change latest;
    UT_array changes; /* struct interval_change; the first is the initial interval, at NEVER */
};

void intervals_start(struct intervals *intervals, int64_t initial);
/* Changes must come in time order. */
void intervals_set(struct intervals *intervals, int64_t time, int64_t interval);

/* The interval that is in force for the longest part of the range. */
int64_t intervals_usual(const struct intervals *intervals, const struct range *range);
int64_t intervals_search(const struct intervals *intervals, int64_t time);

static inline int64_t interval_at(const struct intervals *intervals, int64_t time)
{
    return time >= intervals->latest.time ? intervals->latest.interval
                                          : intervals_search(intervals, time);
}
