/* The threads that kept a core busy: when, and in which modules. */
#pragma once

#include "analysis/stacks/profile.h"
#include "analysis/usage/summary.h"

#define BUSY_SHARE 0.8 /* of a core, in each window; it is the highest band */
#define LEAST_BUSY_LENGTH (2 * SECOND)
/* No shorter process can have such a thread. */
#define SHORTEST_BUSY_LIFE ((int64_t)(BUSY_SHARE * LEAST_BUSY_LENGTH))

struct module_weight {
    const char *module;
    int64_t weight;
};

struct busy_thread {
    const struct thread *thread; /* the one that was busy longest in its process */
    int64_t time;                /* its CPU time in the whole range */
    struct busy_windows busy;
    size_t count; /* of the busy threads in its process */
    /* In the longest stretch. */
    int64_t weight;
    UT_array modules; /* struct module_weight, heaviest first */
};

struct busy_threads {
    struct consumer consumer; /* it has a context only if it needs a replay */
    UT_array threads;         /* struct busy_thread, busiest first, and one for each process */
    size_t left_out;          /* in further processes */
    struct profile *profile;
};

/* The machine must have kept the code of the processes that lived for SHORTEST_BUSY_LIFE. */
struct busy_threads *busy_threads_create(const struct summary *summary, size_t limit);
/* After the replay, if there is one. */
void busy_threads_finish(struct busy_threads *all);
void busy_threads_free(struct busy_threads *all);
