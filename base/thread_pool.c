#include "base/thread_pool.h"

#include "base/macros.h"
#include "base/memory.h"

#include <pthread.h>

struct thread_pool {
    unsigned count;
    pthread_t threads[MAX_JOBS];
};

struct thread_pool *thread_pool_start(unsigned count, void *(*work)(void *context), void *context)
{
    struct thread_pool *pool = memory_alloc(1, sizeof *pool);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    /* The default is as little as 128 KB on some systems, and decoders keep tables on the stack. */
    pthread_attr_setstacksize(&attributes, (size_t)2 << 20);
    while (pool->count < MIN(count, MAX_JOBS) &&
           pthread_create(&pool->threads[pool->count], &attributes, work, context) == 0)
        pool->count++;
    pthread_attr_destroy(&attributes);
    return pool;
}

unsigned thread_pool_size(const struct thread_pool *pool)
{
    return pool->count;
}

void thread_pool_finish(struct thread_pool *pool)
{
    while (pool && pool->count > 0)
        pthread_join(pool->threads[--pool->count], NULL);
    free(pool);
}
