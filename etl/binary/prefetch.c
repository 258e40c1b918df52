/*
 * Worker threads decode buffers in the order in which they will probably be needed: by the time of
 * their first record or, where compression hides that, by the sequence number of the same CPU's
 * previous buffer. A wrong guess costs only time: a buffer that is not ready is decoded on demand.
 */
#include "etl/binary/prefetch.h"

#include "base/thread_pool.h"

#include <pthread.h>

enum {
    BYTES_AHEAD = 2 << 20,
    MAX_SLOTS = 128,
};

/* A buffer's state. FIRST_SLOT + n means that it is decoded, or being decoded, in slot n. */
enum {
    NOT_STARTED,
    TAKEN,
    FIRST_SLOT,
};

struct slot {
    struct chunk chunk;
    bool is_ready;
    bool succeeded;
};

struct work_item {
    uint64_t due; /* a timestamp or a sequence number */
    const struct buffer *buffer;
};

struct prefetcher {
    const struct buffer_index *index;
    UT_array queue;
    struct decoder *decoder;
    struct decoder prototype; /* each worker thread copies it */
    struct thread_pool *pool;
    size_t slot_count;
    struct slot slots[MAX_SLOTS];

    pthread_mutex_t lock; /* guards the fields below, and each slot's `is_ready` */
    pthread_cond_t has_room;
    pthread_cond_t has_chunk;
    uint8_t *states; /* of each buffer */
    size_t next_item;
    size_t free_count;
    uint8_t free_slots[MAX_SLOTS];
    bool is_stopping;
};

static uint8_t *state_of(const struct prefetcher *prefetcher, const struct buffer *buffer)
{
    const struct buffer *buffers = array_first(&prefetcher->index->buffers);
    return &prefetcher->states[buffer - buffers];
}

/*
 * Decodes the next buffer in the queue. The lock must be held, and is released during the decoding.
 * Returns false if there is no buffer left, or no free slot.
 */
static bool decode_ahead(struct prefetcher *prefetcher, struct decoder *decoder)
{
    while (prefetcher->free_count > 0 && prefetcher->next_item < array_count(&prefetcher->queue)) {
        const struct work_item *next = array_at(&prefetcher->queue, prefetcher->next_item++);
        const struct buffer *buffer = next->buffer;
        if (*state_of(prefetcher, buffer) != NOT_STARTED)
            continue;
        uint8_t number = prefetcher->free_slots[--prefetcher->free_count];
        struct slot *slot = &prefetcher->slots[number];
        struct error ignored; /* prefetcher_take() tries again, and reports it */
        *state_of(prefetcher, buffer) = FIRST_SLOT + number;
        pthread_mutex_unlock(&prefetcher->lock);
        slot->succeeded = chunk_decode(&slot->chunk, buffer, decoder, &ignored);
        pthread_mutex_lock(&prefetcher->lock);
        slot->is_ready = true;
        pthread_cond_signal(&prefetcher->has_chunk);
        return true;
    }
    return false;
}

static void *work(void *context)
{
    struct prefetcher *prefetcher = context;
    struct decoder decoder = prefetcher->prototype;
    if (decoder.hooks)
        decoder.hooks = memory_alloc(1, sizeof *decoder.hooks);
    pthread_mutex_lock(&prefetcher->lock);
    while (!prefetcher->is_stopping) {
        if (!decode_ahead(prefetcher, &decoder))
            pthread_cond_wait(&prefetcher->has_room, &prefetcher->lock);
    }
    if (decoder.hooks)
        hook_counts_add_all(prefetcher->prototype.hooks, decoder.hooks);
    pthread_mutex_unlock(&prefetcher->lock);
    free(decoder.hooks);
    buffer_space_free(&decoder.space);
    return NULL;
}

static int compare_due(const void *left, const void *right)
{
    return COMPARE(((const struct work_item *)left)->due, ((const struct work_item *)right)->due);
}

static void fill_queue(UT_array *queue, const struct buffer_index *index, bool is_compressed)
{
    ARRAY_EACH (const struct buffer, buffer, &index->buffers) {
        const struct buffer *next = buffer->next;
        if (buffer == index->firsts[buffer->cpu])
            array_append(queue, &(struct work_item){0, buffer}, 1);
        if (next && (is_compressed || next->first_timestamp))
            array_append(
                queue,
                &(struct work_item){is_compressed ? buffer->sequence : next->first_timestamp, next},
                1);
    }
    array_sort(queue, compare_due);
}

struct prefetcher *prefetcher_start(const struct buffer_index *index, struct decoder *decoder,
                                    unsigned jobs)
{
    struct prefetcher *prefetcher = memory_alloc(1, sizeof *prefetcher);
    size_t count = array_count(&index->buffers);
    prefetcher->index = index;
    prefetcher->decoder = decoder;
    prefetcher->prototype = *decoder;
    prefetcher->states = memory_alloc(count, sizeof *prefetcher->states);
    prefetcher->queue = ARRAY_OF(struct work_item);
    pthread_mutex_init(&prefetcher->lock, NULL);
    pthread_cond_init(&prefetcher->has_room, NULL);
    pthread_cond_init(&prefetcher->has_chunk, NULL);
    if (jobs < 2)
        return prefetcher;

    fill_queue(&prefetcher->queue, index, decoder->header->codec != NULL);
    size_t wanted = BYTES_AHEAD / (decoder->header->buffer_size + 1U) + 2 * (size_t)jobs;
    prefetcher->slot_count = MIN(wanted, MAX_SLOTS);
    for (size_t slot = 0; slot < prefetcher->slot_count; slot++)
        prefetcher->free_slots[prefetcher->free_count++] = (uint8_t)slot;
    prefetcher->pool = thread_pool_start(jobs - 1, work, prefetcher);
    return prefetcher;
}

void prefetcher_stop(struct prefetcher *prefetcher)
{
    if (!prefetcher)
        return;
    pthread_mutex_lock(&prefetcher->lock);
    prefetcher->is_stopping = true;
    pthread_cond_broadcast(&prefetcher->has_room);
    pthread_mutex_unlock(&prefetcher->lock);
    thread_pool_finish(prefetcher->pool);

    for (size_t i = 0; i < prefetcher->slot_count; i++)
        chunk_free(&prefetcher->slots[i].chunk);
    pthread_cond_destroy(&prefetcher->has_room);
    pthread_cond_destroy(&prefetcher->has_chunk);
    pthread_mutex_destroy(&prefetcher->lock);
    array_free(&prefetcher->queue);
    free(prefetcher->states);
    free(prefetcher);
}

/* Waits for the slot, and swaps its chunk with the caller's old one, whose memory is reused. */
static bool take_slot(struct prefetcher *prefetcher, uint8_t number, struct chunk *chunk)
{
    struct slot *slot = &prefetcher->slots[number];
    while (!slot->is_ready) {
        if (!decode_ahead(prefetcher, prefetcher->decoder))
            pthread_cond_wait(&prefetcher->has_chunk, &prefetcher->lock);
    }
    struct chunk old = *chunk;
    *chunk = slot->chunk;
    slot->chunk = old;
    slot->is_ready = false;
    prefetcher->free_slots[prefetcher->free_count++] = number;
    /* Waking a thread costs as much as decoding a small buffer, so let free slots accumulate. */
    if (prefetcher->free_count > prefetcher->slot_count / 4)
        pthread_cond_broadcast(&prefetcher->has_room);
    return slot->succeeded;
}

bool prefetcher_take(struct prefetcher *prefetcher, const struct buffer *buffer,
                     struct chunk *chunk, struct error *error)
{
    uint8_t *state = state_of(prefetcher, buffer);
    pthread_mutex_lock(&prefetcher->lock);
    bool is_decoded = *state >= FIRST_SLOT && take_slot(prefetcher, *state - FIRST_SLOT, chunk);
    *state = TAKEN;
    pthread_mutex_unlock(&prefetcher->lock);
    return is_decoded || chunk_decode(chunk, buffer, prefetcher->decoder, error);
}
