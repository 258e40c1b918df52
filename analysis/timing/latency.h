/* Why the selected threads did not run: their ready and waiting time, and what was in their way. */
#pragma once

#include "analysis/timing/distribution.h"
#include "analysis/timing/drivers.h"

struct wait_total {
    uint8_t reason;
    uint64_t count;
    int64_t time; /* until it was made ready or, where no record says when, until it ran */
};

/* Only time that ends in a switch-in counts. */
struct thread_timing {
    const struct thread *thread; /* NULL unless it is selected, and was switched or woken */
    int64_t off_cpu;
    int64_t ready;
    int64_t waiting;
    bool has_left_out; /* some wait or delay overlaps a break */
    struct distribution delays;
    UT_array waits;              /* struct wait_total, longest first */
    struct distribution periods; /* between the starts of the runs that end a wait */
    UT_array longest_periods;    /* struct span */
    int64_t woke_at;             /* the latest such start, or NEVER */
};

/* A ready delay: from when a thread could run until it did. */
struct delay {
    struct span span;
    struct wait wait;
    const struct thread *holder; /* that had its CPU for longest meanwhile; NULL if unknown */
    int64_t held;
    struct driver_time interrupts;
};

struct latency {
    struct consumer consumer;
    struct scope scope;
    size_t limit;
    bool has_ready_records;
    struct thread_timing *threads; /* by index */
    UT_array worst_delays;
    struct left_out left_out;
    struct drivers drivers;
    struct recent_runs *cpus;
};

/* Its lists of the worst hold up to `limit`. The machine must have kept its code. */
struct latency *latency_create(const struct scope *scope, size_t limit);
void latency_free(struct latency *latency);

/* The usual time from one wake-up to the next; 0 unless most of them are about the same. */
int64_t timing_period(const struct thread_timing *timing);
