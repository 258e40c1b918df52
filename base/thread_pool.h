/* Threads that all run one function. */
#ifndef BASE_THREAD_POOL_H
#define BASE_THREAD_POOL_H

enum {
    MAX_JOBS = 256
};

struct thread_pool;

/* Starts as many of them as the system allows, so the caller must be able to do the work alone. */
struct thread_pool *thread_pool_start(unsigned count, void *(*work)(void *context), void *context);
/* Waits for them, and frees the pool. */
void thread_pool_finish(struct thread_pool *pool);

#endif
