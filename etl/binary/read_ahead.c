#include "etl/binary/read_ahead.h"

#include "base/thread_pool.h"

#include <pthread.h>

enum {
    BLOCKS = 64, /* enough to even out the bursts in either thread's work */
    BLOCKS_TO_WAKE = 8,
    BLOCK_EVENTS = 2048, /* a block ends once it has so many events, or so many frames */
    BLOCK_FRAMES = 4 * BLOCK_EVENTS,
};

/* Some batches, with copies of all that they point to. */
struct block {
    UT_array events;
    UT_array stacks; /* struct stack_event, in the order of the events that have one */
    UT_array frames;
    struct span sampled;
    enum trace_step step; /* unless this is TRACE_BATCH, it follows these events */
};

struct read_ahead {
    batch_source *source;
    void *state;
    bool has_stacks;
    struct thread_pool *pool;
    struct block blocks[BLOCKS]; /* a ring */
    struct block *in_use;        /* by the caller, or NULL */
    struct error error;

    pthread_mutex_t lock; /* guards the fields below */
    pthread_cond_t has_changed;
    size_t filled; /* these two count blocks, and only grow */
    size_t released;
    bool is_stopping;
};

static bool has_stack(const struct event *event)
{
    return event->kind == EVENT_STACK || event->kind == EVENT_STACK_KEY;
}

static void copy_stacks(struct block *block, const struct batch *batch)
{
    for (size_t i = 0; i < batch->event_count; i++) {
        const struct event *event = &batch->events[i];
        if (has_stack(event)) {
            ARRAY_ADD(struct stack_event, &block->stacks, *event->stack);
            array_append(&block->frames, event->stack->frames, event->stack->frame_count);
        }
    }
}

/* The copies move while their arrays grow, so this comes last. */
static void point_to_copies(struct block *block)
{
    struct event *event = array_first(&block->events);
    size_t frames = 0;
    ARRAY_EACH (struct stack_event, stack, &block->stacks) {
        while (!has_stack(event))
            event++;
        event++->stack = stack;
        stack->frames = stack->frame_count > 0 ? array_at(&block->frames, frames) : NULL;
        frames += stack->frame_count;
    }
}

static void fill(struct read_ahead *ahead, struct block *block)
{
    struct batch batch = {0};
    array_truncate(&block->events, 0);
    array_truncate(&block->stacks, 0);
    array_truncate(&block->frames, 0);
    while (array_count(&block->events) < BLOCK_EVENTS &&
           array_count(&block->frames) < BLOCK_FRAMES &&
           (block->step = ahead->source(ahead->state, &batch, &ahead->error)) == TRACE_BATCH) {
        array_append(&block->events, batch.events, batch.event_count);
        block->sampled = batch.sampled;
        if (ahead->has_stacks)
            copy_stacks(block, &batch);
    }
    point_to_copies(block);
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

struct read_ahead *read_ahead_start(batch_source *source, void *state, uint32_t wanted)
{
    struct read_ahead *ahead =
        NEW(struct read_ahead, source, state,
            wanted & (WANT_EVENT(EVENT_STACK) | WANT_EVENT(EVENT_STACK_KEY)));
    for (size_t i = 0; i < BLOCKS; i++)
        ahead->blocks[i] = (struct block){ARRAY_OF(struct event), ARRAY_OF(struct stack_event),
                                          ARRAY_OF(uint64_t)};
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
    if (ahead->in_use && ahead->filled - ++ahead->released == BLOCKS - BLOCKS_TO_WAKE)
        pthread_cond_signal(&ahead->has_changed);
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
    *batch = (struct batch){.events = array_first(&block->events),
                            .event_count = array_count(&block->events),
                            .sampled = block->sampled};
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

    for (size_t i = 0; i < BLOCKS; i++) {
        array_free(&ahead->blocks[i].events);
        array_free(&ahead->blocks[i].stacks);
        array_free(&ahead->blocks[i].frames);
    }
    pthread_cond_destroy(&ahead->has_changed);
    pthread_mutex_destroy(&ahead->lock);
    free(ahead);
}
