/* How bursty CPU use is: the share of time spent in each 20% band of one core. */
#pragma once

#include "analysis/model/range.h"

enum {
    BANDS = 5,
    MAX_WINDOWS = 256, /* of a second each; they double in length until the range fits */
};

/* Run time in each window. Starts zeroed; release `times` with free(). */
struct usage_windows {
    int64_t *times;
    uint16_t first;
    uint16_t count;
    uint16_t doublings;
};

/* Windows count from `origin`. */
void windows_add(struct usage_windows *windows, struct span run, int64_t origin);
/* For a thread that ran for some percent of the span, at times that are unknown. */
void windows_spread(struct usage_windows *windows, struct span span, int64_t origin,
                    int64_t percent);

/* Adds up several threads' windows, which must count from the start of the range. */
struct band_counter {
    struct range range;
    int64_t times[MAX_WINDOWS];
};

struct bands {
    bool is_known;
    double shares[BANDS]; /* in percent */
};

/* The length of a window. */
int64_t band_window(const struct range *range);
void band_counter_add(struct band_counter *counter, const struct usage_windows *windows);
struct bands band_counter_result(const struct band_counter *counter);

/* The windows in which CPU use reached some level. */
struct busy_windows {
    int64_t length;      /* of them all, within the range */
    struct span longest; /* the first of the longest stretches of them */
    int64_t time_around; /* the CPU time in that stretch and the window on each side */
};

/* `cores` is the level: 0.8 is 80% of one core. */
struct busy_windows band_counter_busy(const struct band_counter *counter, double cores);

/* From 100, for never above 40% of a core, to 800, for never under 80%. */
double burst_score(const struct bands *bands);
