/*
 * One thread's periods, each from a wake-up to the end of the work that follows, and why the worst
 * of them ended late. Whether the thread is periodic at all is known only at the end.
 */
#pragma once

#include "analysis/model/selection.h"
#include "analysis/model/waits.h"
#include "analysis/timing/distribution.h"
#include "analysis/timing/holders.h"

enum {
    FEWEST_PERIODS = 16 /* of a periodic thread */
};

/* What shows whether a wake-up came late. */
struct wake_up {
    int64_t earlier[2]; /* the two before it, latest first; NEVER if unknown */
    struct span wait;   /* up to it */
    int64_t held;       /* for how long before it the CPU could not have woken or run the thread */
};

/* From the start of one run that ends a wait to the start of the next. */
struct period_gap {
    struct span span;
    struct wake_up wake_up;
};

/* What made up most of a period's lateness. */
enum lateness_cause {
    LATE_BY_OWN_WORK,
    LATE_BY_WAKE_UP, /* which nothing on its CPU held up */
    LATE_BY_THREAD,
    LATE_BY_DRIVER,
    LATE_BY_DELAY, /* on an idle CPU, or behind many holders */
};

struct period {
    struct span span; /* from its wake-up or, without `has_ready`, from its first run */
    bool has_ready;
    int64_t work; /* these four add up to the span */
    int64_t ready;
    int64_t preempted;
    int64_t interrupted; /* by DPCs and ISRs in its runs */

    int64_t late; /* the sum of the next three */
    int64_t late_wake_up;
    int64_t extra_work; /* beyond the usual */
    int64_t extra_loss; /* likewise, of the time that was not its work */
    enum lateness_cause cause;

    struct holders holders; /* of its CPUs, in all the time that it lost */
    struct wake_up wake_up;
    struct holder wake_up_holder; /* the main one of `wake_up.held` */
    const struct thread *waker;   /* NULL unless another thread woke it */
};

/*
 * A skip is a wait of several periods that nothing on its CPU explains. It is a pause if it is very
 * long or the thread works in bursts, and otherwise it is a late wake-up.
 */
struct periods {
    int64_t period; /* the median time between wake-ups; at the end, 0 unless it is periodic */
    int64_t usual_work;
    int64_t usual_loss;
    UT_array worst;            /* struct period, most late first */
    UT_array longest_gaps;     /* struct period_gap, but for pauses */
    struct span pause;         /* the longest; empty if there is none */
    struct span unfinished;    /* a long period that the trace's end cuts off; otherwise empty */
    struct distribution gaps;  /* between wake-ups */
    struct distribution works; /* these two are of the periods that were measured */
    struct distribution losses;

    /*
     * What is usual can change, and whether there are bursts shows only at the end. So until then
     * these candidates are kept apart, where others cannot push them out.
     */
    UT_array most_delayed; /* struct period, by the lateness that is not its own work */
    UT_array after_skips;  /* struct period */
    UT_array skips;        /* struct period_gap */
    bool has_bursts;
    uint64_t updated_at; /* the count of gaps or works at which the medians were last taken */

    size_t limit;
    int64_t woke_at[2]; /* as in struct wake_up */
    int64_t resumed_at; /* NEVER until a wait has ended */
    bool is_open;
    struct period open;
};

/* `worst` will hold up to `limit`. */
void periods_start(struct periods *periods, size_t limit);
void periods_free(struct periods *periods);

/* What kept a thread from its CPU: during its ready delay, and just before its wake-up. */
struct wait_holders {
    struct holders in_delay;
    struct holders before_wake_up;
};

/* Both take the thread's own, in time order. */
void periods_add_wait(struct periods *periods, const struct scope *scope, const struct wait *wait,
                      const struct wait_holders *holders);
void periods_add_run(struct periods *periods, const struct scope *scope, const struct run *run,
                     const struct holders *interrupts);
void periods_finish(struct periods *periods, const struct scope *scope,
                    const struct thread *thread);

/* Whether that much is more than the jitter of a healthy thread. */
static inline bool periods_is_glitch(const struct periods *periods, int64_t lateness)
{
    return lateness >= periods->period / 20;
}
