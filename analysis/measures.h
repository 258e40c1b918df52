/* The rules behind Weight and CPU Usage, for every analysis that follows a CPU's events. */
#ifndef ANALYSIS_MEASURES_H
#define ANALYSIS_MEASURES_H

#include "base/array.h"
#include "etl/event.h"

/* Before a CPU's first sample. */
#define NEVER (-2 * TIME_LIMIT)

/* Whether samples this far apart have none missing between them. */
static inline bool is_within_interval(int64_t distance, int64_t interval)
{
    return distance * 10 <= interval * 11;
}

static inline int64_t sample_weight(int64_t previous_sample, int64_t time, int64_t interval)
{
    return is_within_interval(time - previous_sample, interval) ? time - previous_sample : interval;
}

/* Most runs are short, and a division costs as much as all the rest of booking one. */
static inline int64_t remainder_of(int64_t length, int64_t interval)
{
    return length < interval ? length : length % interval;
}

/* Whole intervals catch one sample each, so only the remainder is left to chance. */
static inline double run_variance(int64_t length, int64_t interval)
{
    int64_t remainder = remainder_of(length, interval);
    return (double)remainder * (double)(interval - remainder);
}

static inline bool is_whole_run(int64_t length, int64_t interval)
{
    return length > interval - interval / 4;
}

/*
 * Whether this is the sampler's own interrupt, if it is the first such after the sample. A text
 * export rounds a span's end and its length separately.
 */
static inline bool encloses_sample(const struct event *interrupt, int64_t sample_time,
                                   int64_t resolution)
{
    return interrupt->interrupt_kind == INTERRUPT_ISR &&
           interrupt->interrupt.start <= sample_time + (resolution >= MICROSECOND ? resolution : 0);
}

/* What a CPU has been doing since its last switch. Starts zeroed. */
struct switch_chain {
    int64_t start;
    uint32_t tid;
    bool has_started;
    bool is_broken; /* set it on EVENT_GAP */
};

enum span_kind {
    SPAN_EDGE,  /* before the CPU's first switch, or after its last */
    SPAN_BREAK, /* switches are missing in it, so it belongs to nobody */
    SPAN_RUN,   /* the chain's thread ran throughout */
};

/* What the span from `chain->start` to this switch was. */
static inline enum span_kind chain_judge(const struct switch_chain *chain,
                                         const struct event *event)
{
    if (!chain->has_started)
        return SPAN_EDGE;
    bool matches = chain->tid == event->context_switch.old_tid && chain->tid != ID_UNKNOWN;
    return matches && !chain->is_broken ? SPAN_RUN : SPAN_BREAK;
}

static inline void chain_follow(struct switch_chain *chain, const struct event *event)
{
    *chain = (struct switch_chain){event->time, event->context_switch.new_tid, true, false};
}

/* The sampling interval through a trace. */
struct interval_change {
    int64_t time;
    int64_t interval;
};

struct intervals {
    struct interval_change latest;
    UT_array changes; /* struct interval_change; the first is the initial interval, at NEVER */
};

void intervals_start(struct intervals *intervals, int64_t initial);
/* In time order. */
void intervals_set(struct intervals *intervals, int64_t time, int64_t interval);
void intervals_free(struct intervals *intervals);

/* The one that is in force for longest. */
int64_t intervals_usual(const struct intervals *intervals, struct span range);
int64_t intervals_search(const struct intervals *intervals, int64_t time);

static inline int64_t interval_at(const struct intervals *intervals, int64_t time)
{
    return time >= intervals->latest.time ? intervals->latest.interval
                                          : intervals_search(intervals, time);
}

#endif
