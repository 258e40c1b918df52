/* Works out each thread's true ready and waiting times, leaving out what the trace cannot show. */
#pragma once

#include "testdata/scenario.h"

enum off_cpu_cause {
    OFF_CPU_NOT_STARTED, /* the thread has not run yet, so the span starts at its first wake-up */
    OFF_CPU_WAITING,
    OFF_CPU_PREEMPTED,
};

/* The time from a thread's switch-out to its next switch-in, as it really was. */
struct off_cpu_span {
    struct sim_thread *thread;
    enum off_cpu_cause cause;
    int64_t start, ready_at, end;
    bool is_start_logged; /* whether the switch-out is in the trace */
};

struct truth_counter;

struct truth_counter *truth_start(struct scenario *scenario);
/* Call it for every switch. The IDs are those of the threads switched out and in, or 0 for Idle. */
void truth_add_switch(struct truth_counter *counter, size_t cpu, int64_t time, uint32_t old_tid,
                      uint32_t new_tid, bool is_logged);
/* Call it for each span that ends with a logged switch-in. */
void truth_add_span(struct truth_counter *counter, const struct off_cpu_span *span);
/* Completes the `truth` of the scenario and of its threads, and frees the counter. */
void truth_finish(struct truth_counter *counter);
