/* Why threads did not run: their ready and waiting time, and what was in their way. */
#ifndef ANALYSIS_TIMING_LATENCY_H
#define ANALYSIS_TIMING_LATENCY_H

#include "analysis/timing/distribution.h"
#include "analysis/timing/drivers.h"

struct wait_total {
    uint8_t reason;
    uint64_t count;
    int64_t time; /* until it was made ready or, where no record says when, until it ran */
};

/* All of it is between a switch out and the next switch in. */
struct thread_timing {
    const struct thread *thread;
    int64_t off_cpu;
    int64_t ready;
    int64_t waiting;
    struct distribution delays;
    UT_array waits;              /* struct wait_total, longest first */
    struct distribution periods; /* between the starts of the runs that end a wait */
    UT_array longest_periods;    /* struct span */

    enum {
        PRESENCE_UNSEEN,
        PRESENCE_RUNNING,
        PRESENCE_READY,
        PRESENCE_WAITING,
    } state;
    int64_t left_at;
    int64_t ready_at;
    int64_t woke_at;
    uint8_t reason;
    bool has_waited;
    bool is_woken; /* a record has made it ready since it last began to run */
    bool is_woken_by_dpc;
    const struct thread *waker;
};

struct delay {
    struct span span;
    const struct thread *thread;
    uint16_t cpu;                /* on which it ran at last */
    const struct thread *holder; /* that had that CPU for longest meanwhile; NULL if unknown */
    int64_t held;
    struct stretch_share interrupts;
    bool was_preempted;
    bool is_woken_by_dpc;
    const struct thread *waker; /* NULL if unknown */
};

struct latency {
    bool has_ready_records;
    UT_array threads; /* struct thread_timing, by a thread's index; `thread` is NULL for the rest */
    UT_array worst_delays;
    struct drivers drivers;
};

/* Lists hold up to `limit`. Call latency_free() whether this succeeds or not. */
bool latency_measure(struct latency *latency, struct summary *summary, struct trace *trace,
                     size_t limit, struct error *error);
void latency_free(struct latency *latency);

/* 0 unless most of its wake-ups come at about the same distance. */
int64_t timing_period(const struct thread_timing *timing);

#endif
