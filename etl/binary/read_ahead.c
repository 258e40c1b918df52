#include "etl/binary/read_ahead.h"

#include "base/thread_pool.h"

#include <pthread.h>

enum {
    BLOCKS = 64, /* enough to even out the bursts in either thread's work */
    BLOCKS_TO_WAKE = 8,
    BLOCK_EVENTS = 2048,
    BLOCK_FRAMES = UINT16_MAX / sizeof(uint32_t), /* as many as one record can have */
};

/* Some events, with copies of all that they point to. Pages that stay unused cost no memory. */
struct block {
    enum trace_step step; /* unless this is TRACE_BATCH, it follows these events */
    struct span sampled;
    size_t event_count;
    size_t stack_count;
    size_t frame_count;
    struct event events[BLOCK_EVENTS];
    struct stack_event stacks[BLOCK_EVENTS];
    uint64_t frames[BLOCK_FRAMES];
};

struct read_ahead {
    batch_maker *source;
    void *state;
    bool has_stacks;
    struct thread_pool *pool;
    struct batch rest;    /* of the source's latest: what is in no block yet */
    struct block *blocks; /* a ring */
    struct block *in_use; /* by the caller, or NULL */
    struct error error;

    pthread_mutex_t lock; /* guards the fields below */
    pthread_cond_t has_changed;
    size_t filled; /* these two count blocks, and only grow */
    size_t released;
    bool is_stopping;
};

/* Points the events to copies of their stacks. Returns for how many of them there was room. */
static size_t copy_stacks(struct block *block, struct event *events, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind != EVENT_STACK && events[i].kind != EVENT_STACK_KEY)
            continue;
        const struct stack_event *stack = events[i].stack;
        if (stack->frame_count > BLOCK_FRAMES - block->frame_count)
            return i;
        struct stack_event *copy = &block->stacks[block->stack_count++];
        *copy = *stack;
        copy->frames = memcpy(&block->frames[block->frame_count], stack->frames,
                              stack->frame_count * sizeof *stack->frames);
        block->frame_count += stack->frame_count;
        events[i].stack = copy;
    }
    return count;
}

static void fill(struct read_ahead *ahead, struct block *block)
{
    struct batch *rest = &ahead->rest;
    block->event_count = block->stack_count = block->frame_count = 0;
    block->step = TRACE_BATCH;
    do {
        struct event_room room = {block->events + block->event_count, block->events + BLOCK_EVENTS};
        while (rest->event_count == 0) {
            if ((block->step = ahead->source(ahead->state, room, rest, &ahead->error)) !=
                TRACE_BATCH)
                return;
        }
        size_t count = rest->event_count;
        /* Events whose stacks did not fit in the previous block are still in that block. */
        if (rest->events != room.next)
            memcpy(room.next, rest->events, count * sizeof *room.next);
        if (ahead->has_stacks)
            count = copy_stacks(block, room.next, count);
        block->event_count += count;
        block->sampled = rest->sampled;
        rest->events += count;
        rest->event_count -= count;
    } while (rest->event_count == 0 && block->event_count < BLOCK_EVENTS);
}

static void *work(void *context)
{
    struct read_ahead *ahead = context;
    pthread_mutex_lock(&ahead->lock);
    for (enum trace_step step = TRACE_BATCH; step == TRACE_BATCH && !ahead->is_stopping;) {
        if (ahead->filled - ahead->released == BLOCKS) {
            pthread_cond_wait(&ahead->has_changed, &ahead->lock);
            continue;
        }
        struct block *block = &ahead->blocks[ahead->filled % BLOCKS];
        pthread_mutex_unlock(&ahead->lock);
        fill(ahead, block);
        pthread_mutex_lock(&ahead->lock);
        step = block->step;
        /* Waking a thread costs as much as filling a block, so let several accumulate. */
        if (++ahead->filled - ahead->released == BLOCKS_TO_WAKE || step != TRACE_BATCH)
            pthread_cond_signal(&ahead->has_changed);
    }
    pthread_mutex_unlock(&ahead->lock);
    return NULL;
}

struct read_ahead *read_ahead_start(batch_maker *source, void *state, uint32_t wanted)
{
    struct read_ahead *ahead =
        NEW(struct read_ahead, source, state,
            wanted & (WANT_EVENT(EVENT_STACK) | WANT_EVENT(EVENT_STACK_KEY)));
    ahead->blocks = memory_alloc(BLOCKS, sizeof *ahead->blocks);
    pthread_mutex_init(&ahead->lock, NULL);
    pthread_cond_init(&ahead->has_changed, NULL);
    ahead->pool = thread_pool_start(1, work, ahead);
    if (thread_pool_size(ahead->pool) > 0)
        return ahead;
    read_ahead_stop(ahead);
    return NULL;
}

static struct block *take_next_block(struct read_ahead *ahead)
{
    pthread_mutex_lock(&ahead->lock);
    if (ahead->in_use) {
        ahead->released++;
        if (ahead->filled - ahead->released == BLOCKS - BLOCKS_TO_WAKE)
            pthread_cond_signal(&ahead->has_changed);
    }
    while (ahead->filled == ahead->released)
        pthread_cond_wait(&ahead->has_changed, &ahead->lock);
    struct block *block = &ahead->blocks[ahead->released % BLOCKS];
    pthread_mutex_unlock(&ahead->lock);
    return block;
}

enum trace_step read_ahead_next(struct read_ahead *ahead, struct batch *batch, struct error *error)
{
    if (ahead->in_use && ahead->in_use->step != TRACE_BATCH) {
        if (ahead->in_use->step == TRACE_FAILED)
            *error = ahead->error;
        return ahead->in_use->step;
    }
    const struct block *block = ahead->in_use = take_next_block(ahead);
    *batch = (struct batch){NULL, 0, block->events, block->event_count, block->sampled};
    return TRACE_BATCH;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    if (!ahead)
        return;
    pthread_mutex_lock(&ahead->lock);
    ahead->is_stopping = true;
    pthread_cond_signal(&ahead->has_changed);
    pthread_mutex_unlock(&ahead->lock);
    thread_pool_finish(ahead->pool);

    free(ahead->blocks);
    pthread_cond_destroy(&ahead->has_changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}
