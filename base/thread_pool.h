/* Threads that all run one function. */
#pragma once

enum {
    MAX_JOBS = 256
};

struct thread_pool;

/*
 * Starts up to `count` threads. The system may allow fewer, or none, so the caller must be able to
 * do the work alone.
 */
struct thread_pool *thread_pool_start(unsigned count, void *(*work)(void *context), void *context);
unsigned thread_pool_size(const struct thread_pool *pool);
/* Waits for the threads to return, and frees the pool. NULL is allowed. */
void thread_pool_finish(struct thread_pool *pool);
