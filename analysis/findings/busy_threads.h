/* The threads that kept a core busy: when, and in which modules. */
#pragma once

#include "analysis/stacks/profile.h"
#include "analysis/usage/summary.h"

#define BUSY_SHARE 0.8 /* of a core, in each window; it is the highest band */
#define LEAST_BUSY_LENGTH (2 * SECOND)
/* No such thread has less CPU time, so its process lives at least this long. */
#define LEAST_BUSY_TIME ((int64_t)(BUSY_SHARE * LEAST_BUSY_LENGTH))

struct module_weight {
    const char *module;
    int64_t weight;
};

struct busy_thread {
    const struct thread *thread; /* the one that was busy longest in its process */

    struct busy_windows busy;
    size_t busy_in_process; /* threads, with this one */
    /* In the longest stretch. */
    int64_t weight;
    UT_array modules; /* struct module_weight, heaviest first; none if it has too few samples */
};

struct busy_threads {
    struct consumer consumer;
    UT_array threads;        /* struct busy_thread, busiest first, and one for each process */
    size_t left_out;         /* in further processes */
    struct profile *profile; /* NULL if no replay is needed */
};

/* The machine must have kept the code of the processes that lived for LEAST_BUSY_TIME. */
struct busy_threads *busy_threads_create(const struct summary *summary, size_t limit);
/* After the replay, if there is one. */
void busy_threads_finish(struct busy_threads *all);
void busy_threads_free(struct busy_threads *all);
