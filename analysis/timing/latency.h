/* Why the selected threads did not run: their ready and waiting time, and what was in their way. */
#pragma once

#include "analysis/timing/drivers.h"
#include "analysis/timing/periods.h"
#include "analysis/timing/recent_runs.h"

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
    UT_array waits; /* struct wait_total, longest first */
    struct periods periods;
};

/* A ready delay: from when a thread could run until it did. */
struct delay {
    struct span span;
    struct wait wait;
    /* The CPU that it was preempted on or, if it was not or that fell idle, the one that it got. */
    uint16_t cpu;
    struct holders threads; /* these two had that CPU meanwhile */
    struct holders interrupts;
};

/* How long the lists of the worst are. */
struct latency_limits {
    size_t delays;  /* and stretches; with 0, only the threads' periods are measured */
    size_t periods; /* of each thread */
};

struct latency {
    struct consumer consumer;
    struct scope scope;
    struct latency_limits limits;
    bool has_ready_records;
    struct thread_timing *threads; /* by index */
    UT_array worst_delays;
    struct left_out left_out;
    struct drivers drivers;
    struct recent_runs runs;
    struct holders *interrupts; /* by CPU, since its latest switch */
};

/* The machine must have kept its code. */
struct latency *latency_create(const struct scope *scope, struct latency_limits limits);
void latency_free(struct latency *latency);
