/*
 * Each stream holds one slice. Nothing unread lies before the end of the slice that ends first,
 * so that whole slice can go out at once, behind every stream's facts up to its end.
 */
#include "etl/binary/interleave.h"

enum {
    ORDERED_CAPACITY = 2048
};

/* A binary heap of streams, earliest first. Ties go to the lower CPU. */
struct queue {
    struct waiter {
        int64_t time;
        struct stream *stream;
    } * waiters;
    size_t count;
};

struct interleaver {
    struct buffer_index *index;
    struct pass *pass;
    enum trace_order order;
    struct stream *streams;
    size_t stream_count;
    bool has_started;
    struct queue by_event;
    struct queue by_fact;
    struct stream *spent; /* its slice has gone out, and it is still the first of `by_event` */
    UT_array facts;
    struct event ordered[ORDERED_CAPACITY];
};

static bool precedes(struct waiter a, struct waiter b)
{
    return a.time < b.time || (a.time == b.time && a.stream < b.stream);
}

static void queue_add(struct queue *queue, struct waiter waiter)
{
    size_t at = queue->count++;
    for (; at > 0 && precedes(waiter, queue->waiters[(at - 1) / 2]); at = (at - 1) / 2)
        queue->waiters[at] = queue->waiters[(at - 1) / 2];
    queue->waiters[at] = waiter;
}

static void queue_replace_first(struct queue *queue, struct waiter waiter)
{
    size_t at = 0;
    for (size_t child = 1; child < queue->count; at = child, child = 2 * child + 1) {
        if (child + 1 < queue->count && precedes(queue->waiters[child + 1], queue->waiters[child]))
            child++;
        if (!precedes(queue->waiters[child], waiter))
            break;
        queue->waiters[at] = queue->waiters[child];
    }
    queue->waiters[at] = waiter;
}

static void queue_remove_first(struct queue *queue)
{
    queue->count--;
    queue_replace_first(queue, queue->waiters[queue->count]);
}

struct interleaver *interleaver_create(struct buffer_index *index, struct pass *pass,
                                       enum trace_order order)
{
    uint32_t cpus = pass->decoder.header->cpus;
    struct interleaver *interleaver = memory_alloc(1, sizeof *interleaver);
    interleaver->index = index;
    interleaver->pass = pass;
    interleaver->order = order;
    interleaver->streams = memory_alloc(cpus, sizeof(struct stream));
    interleaver->by_event.waiters = memory_alloc(cpus, sizeof(struct waiter));
    interleaver->by_fact.waiters = memory_alloc(cpus, sizeof(struct waiter));
    interleaver->facts = ARRAY_OF(struct fact);
    return interleaver;
}

void interleaver_free(struct interleaver *interleaver)
{
    if (!interleaver)
        return;
    for (size_t i = 0; i < interleaver->stream_count; i++)
        stream_free(&interleaver->streams[i]);
    free(interleaver->streams);
    free(interleaver->by_event.waiters);
    free(interleaver->by_fact.waiters);
    array_free(&interleaver->facts);
    free(interleaver);
}

static bool start_streams(struct interleaver *interleaver, struct error *error)
{
    interleaver->has_started = true;
    for (uint32_t cpu = 0; cpu < interleaver->pass->decoder.header->cpus; cpu++) {
        struct buffer *first = interleaver->index->firsts[cpu];
        if (!first)
            continue;
        struct stream *stream = &interleaver->streams[interleaver->stream_count++];
        if (!stream_start(stream, first, interleaver->pass, error))
            return false;
        queue_add(&interleaver->by_event, (struct waiter){stream->end, stream});
    }
    return true;
}

static struct waiter turn_of(const struct interleaver *interleaver, struct stream *stream)
{
    bool by_event = interleaver->order == ORDER_TIME && stream->events != stream->events_end;
    return (struct waiter){by_event ? stream->events->time : stream->end, stream};
}

static bool refill_spent(struct interleaver *interleaver, struct error *error)
{
    struct stream *stream = interleaver->spent;
    bool awaited_facts = stream->facts != stream->facts_end;
    interleaver->spent = NULL;
    if (!stream_advance(stream, interleaver->pass, error))
        return false;
    if (stream->is_finished)
        queue_remove_first(&interleaver->by_event);
    else
        queue_replace_first(&interleaver->by_event, turn_of(interleaver, stream));
    if (!awaited_facts && stream->facts != stream->facts_end)
        queue_add(&interleaver->by_fact, (struct waiter){stream->facts->time, stream});
    return true;
}

static void take_facts(struct interleaver *interleaver, int64_t until, struct batch *batch)
{
    struct queue *queue = &interleaver->by_fact;
    array_truncate(&interleaver->facts, 0);
    while (queue->count > 0 && queue->waiters[0].time <= until) {
        struct stream *stream = queue->waiters[0].stream;
        array_append(&interleaver->facts, stream->facts++, 1);
        if (stream->facts == stream->facts_end)
            queue_remove_first(queue);
        else
            queue_replace_first(queue, (struct waiter){stream->facts->time, stream});
    }
    batch->facts = array_first(&interleaver->facts);
    batch->fact_count = array_count(&interleaver->facts);
}

/* Both return the time up to which the batch is complete. */
static int64_t take_slice(struct interleaver *interleaver, struct batch *batch)
{
    struct stream *stream = interleaver->by_event.waiters[0].stream;
    batch->events = stream->events;
    batch->event_count = (size_t)(stream->events_end - stream->events);
    interleaver->spent = stream;
    return stream->end;
}

static int64_t take_in_time_order(struct interleaver *interleaver, struct batch *batch)
{
    batch->events = interleaver->ordered;
    for (batch->event_count = 0; batch->event_count < ORDERED_CAPACITY; batch->event_count++) {
        struct stream *stream = interleaver->by_event.waiters[0].stream;
        /* Refilling would free what the batch's events point to. */
        if (stream->events == stream->events_end) {
            interleaver->spent = stream;
            return stream->end;
        }
        interleaver->ordered[batch->event_count] = *stream->events++;
        queue_replace_first(&interleaver->by_event, turn_of(interleaver, stream));
    }
    return interleaver->ordered[ORDERED_CAPACITY - 1].time;
}

enum trace_step interleaver_next(struct interleaver *interleaver, struct batch *batch,
                                 struct error *error)
{
    if (!interleaver->has_started && !start_streams(interleaver, error))
        return TRACE_FAILED;
    if (interleaver->spent && !refill_spent(interleaver, error))
        return TRACE_FAILED;
    if (interleaver->by_event.count == 0)
        return TRACE_END;
    int64_t until = interleaver->order == ORDER_TIME ? take_in_time_order(interleaver, batch)
                                                     : take_slice(interleaver, batch);
    take_facts(interleaver, until, batch);
    batch->sampled = interleaver->pass->sampled;
    return TRACE_BATCH;
}
