/*
 * Each CPU's stream holds one slice of events at a time. Take the slice that ends first: every
 * stream has already been read up to that time. So the whole slice can be delivered as one batch,
 * with the facts of all streams up to its end. The other two orders merge the slices.
 */
#include "etl/binary/interleave.h"

/* A time and, in the low bits, a stream's number: ties go to the kernel's, and then by CPU. */
__extension__ typedef unsigned __int128 queue_entry;
#define NO_ENTRY (~(queue_entry)0)

/*
 * A priority queue with one entry for each stream, as a tournament tree. Unlike a heap, it is
 * updated without a branch that depends on the times, which the CPU could not predict.
 */
struct queue {
    queue_entry *nodes; /* node 1 is the root, and node n is the earlier of 2n and 2n + 1 */
    size_t first_leaf;
};

struct interleaver {
    const UT_array *files;
    struct pass *pass;
    enum trace_order order;
    bool switches_wait; /* for all earlier events; see ORDER_THREADS */
    struct stream *streams;
    size_t stream_count;
    struct queue by_event; /* by the next event that is to be merged, or else the slice's end */
    struct queue by_head;  /* with `switches_wait`: by the next event, or a time before that */
    struct queue by_fact;
    /*
     * The stream whose slice was delivered last. It stays on top of `by_event` until it is
     * refilled.
     */
    struct stream *drained;
    UT_array facts;
};

static struct queue queue_create(size_t streams)
{
    size_t leaves = MAX(streams, 1);
    struct queue queue = {memory_alloc(2 * leaves, sizeof(queue_entry)), leaves};
    for (size_t at = 0; at < 2 * leaves; at++)
        queue.nodes[at] = NO_ENTRY;
    return queue;
}

static queue_entry queue_top(const struct queue *queue)
{
    return queue->nodes[1];
}

ALWAYS_INLINE void queue_set(const struct queue *queue, size_t stream, queue_entry entry)
{
    queue_entry *nodes = queue->nodes;
    for (size_t at = queue->first_leaf + stream; at > 1; at /= 2) {
        nodes[at] = entry;
        entry = MIN(entry, nodes[at ^ 1]);
    }
    nodes[1] = entry;
}

static queue_entry entry_at(size_t stream, int64_t time)
{
    return (queue_entry)((uint64_t)time ^ UINT64_C(1) << 63) << 64 | stream;
}

static size_t number_of(const struct interleaver *interleaver, const struct stream *stream)
{
    return (size_t)(stream - interleaver->streams);
}

static struct stream *top_stream(const struct interleaver *interleaver, const struct queue *queue)
{
    return &interleaver->streams[(uint64_t)queue_top(queue)];
}

/* The kernel files share a stream for each CPU, and each user-mode file has its own. */
static uint32_t streams_from(const struct etl_file *file)
{
    uint32_t cpus = 0;
    for (bool is_first = file->succession == SUCCESSION_NONE; is_first && file; file = file->next)
        cpus = MAX(cpus, file->header.cpus);
    return cpus;
}

struct interleaver *interleaver_create(const UT_array *files, struct pass *pass, uint32_t wanted,
                                       enum trace_order order)
{
    size_t count = 0;
    ARRAY_EACH_POINTER (const struct etl_file, file, files)
        count += streams_from(file);
    return NEW(struct interleaver, files, pass, order,
               order == ORDER_THREADS && (wanted & WANT_EVENT(EVENT_INTERRUPT)),
               memory_alloc(count, sizeof(struct stream)), .by_event = queue_create(count),
               .by_head = queue_create(count), .by_fact = queue_create(count),
               .facts = ARRAY_OF(struct fact));
}

void interleaver_free(struct interleaver *interleaver)
{
    if (!interleaver)
        return;
    for (size_t i = 0; i < interleaver->stream_count; i++)
        stream_free(&interleaver->streams[i]);
    free(interleaver->streams);
    free(interleaver->by_event.nodes);
    free(interleaver->by_head.nodes);
    free(interleaver->by_fact.nodes);
    array_free(&interleaver->facts);
    free(interleaver);
}

/*
 * `event` may be the slice's end. Times are doubled, so that a switch can come after other CPUs'
 * events of the same time, since one may be its ReadyThread.
 */
ALWAYS_INLINE queue_entry entry_for(const struct interleaver *interleaver,
                                    const struct stream *stream, const struct event *event)
{
    if (stream->is_finished)
        return NO_ENTRY;
    return entry_at(number_of(interleaver, stream),
                    event == stream->events_end ? 2 * stream->end
                                                : 2 * event->time + (event->kind == EVENT_SWITCH));
}

static bool is_in_background(const struct event *event)
{
    return event->kind == EVENT_INTERRUPT ||
           (event->kind == EVENT_SAMPLE && event->sample.tid == 0);
}

/* Finds the stream's next event that has to be merged, and queues the stream by that. */
ALWAYS_INLINE void queue_next_merged(const struct interleaver *interleaver, struct stream *stream)
{
    const struct event *event =
        interleaver->order == ORDER_PER_CPU ? stream->events_end : stream->events;
    if (interleaver->order == ORDER_THREADS) {
        while (event != stream->events_end && is_in_background(event))
            event++;
    }
    stream->next_merged = event;
    queue_set(&interleaver->by_event, number_of(interleaver, stream),
              entry_for(interleaver, stream, event));
}

ALWAYS_INLINE void queue_head(const struct interleaver *interleaver, const struct stream *stream)
{
    queue_set(&interleaver->by_head, number_of(interleaver, stream),
              entry_for(interleaver, stream, stream->events));
}

static void queue_next_fact(const struct interleaver *interleaver, const struct stream *stream)
{
    size_t number = number_of(interleaver, stream);
    queue_set(&interleaver->by_fact, number,
              stream->facts == stream->facts_end ? NO_ENTRY
                                                 : entry_at(number, stream->facts->time));
}

static bool start_streams(struct interleaver *interleaver, struct error *error)
{
    ARRAY_EACH_POINTER (struct etl_file, first_file, interleaver->files) {
        for (uint32_t cpu = 0, cpus = streams_from(first_file); cpu < cpus; cpu++) {
            struct etl_file *file = first_file;
            struct buffer *first = etl_file_find_cpu(&file, cpu);
            if (!first)
                continue;
            struct stream *stream = &interleaver->streams[interleaver->stream_count++];
            if (!stream_start(stream, file, first, error))
                return false;
            queue_next_merged(interleaver, stream);
            queue_head(interleaver, stream);
        }
    }
    return true;
}

static bool refill_drained(struct interleaver *interleaver, struct error *error)
{
    struct stream *stream = interleaver->drained;
    interleaver->drained = NULL;
    if (!stream_advance(stream, interleaver->pass, error))
        return false;
    queue_next_merged(interleaver, stream);
    queue_next_fact(interleaver, stream);
    return true;
}

static void take_facts(struct interleaver *interleaver, int64_t until, struct batch *batch)
{
    array_truncate(&interleaver->facts, 0);
    while (queue_top(&interleaver->by_fact) < entry_at(0, until + 1)) {
        struct stream *stream = top_stream(interleaver, &interleaver->by_fact);
        array_append(&interleaver->facts, stream->facts++, 1);
        queue_next_fact(interleaver, stream);
    }
    batch->facts = array_first(&interleaver->facts);
    batch->fact_count = array_count(&interleaver->facts);
}

/* This and merge_slices() return the time up to which facts must go into the batch. */
static int64_t take_slice(struct interleaver *interleaver, struct batch *batch)
{
    struct stream *stream = top_stream(interleaver, &interleaver->by_event);
    batch->events = stream->events;
    batch->event_count = (size_t)(stream->events_end - stream->events);
    interleaver->drained = stream;
    return stream->end;
}

/*
 * Takes the stream's events that come before both `until` and its next merged one. Returns false
 * once the room is full.
 */
ALWAYS_INLINE bool take_background(struct stream *stream, int64_t until, struct event_room *room)
{
    const struct event *event = stream->events;
    while (event != stream->next_merged && event->time < until && room->next != room->end)
        *room->next++ = *event++;
    stream->events = event;
    return room->next != room->end;
}

/* Takes every stream's events up to the switch on top of `by_event`. False if the room fills. */
ALWAYS_INLINE bool catch_up(struct interleaver *interleaver, int64_t time, struct event_room *room)
{
    while (queue_top(&interleaver->by_head) < queue_top(&interleaver->by_event)) {
        struct stream *stream = top_stream(interleaver, &interleaver->by_head);
        if (!take_background(stream, time + 1, room))
            return false;
        queue_head(interleaver, stream);
    }
    return true;
}

HOT_LOOP int64_t merge_slices(struct interleaver *interleaver, struct event_room room,
                              struct batch *batch)
{
    int64_t until;
    batch->events = room.next;
    do {
        struct stream *stream = top_stream(interleaver, &interleaver->by_event);
        bool is_at_end = stream->next_merged == stream->events_end;
        until = is_at_end ? stream->end : stream->next_merged->time;
        if (!take_background(stream, INT64_MAX, &room))
            break;
        /* Refilling would free what the batch's events point to. */
        if (is_at_end) {
            interleaver->drained = stream;
            break;
        }
        if (interleaver->switches_wait && stream->events->kind == EVENT_SWITCH &&
            !catch_up(interleaver, until, &room))
            break;
        *room.next++ = *stream->events++;
        queue_next_merged(interleaver, stream);
    } while (room.next != room.end);
    batch->event_count = (size_t)(room.next - batch->events);
    return until;
}

enum trace_step interleaver_next(struct interleaver *interleaver, struct event_room room,
                                 struct batch *batch, struct error *error)
{
    if (interleaver->stream_count == 0 && !start_streams(interleaver, error))
        return TRACE_FAILED;
    if (interleaver->drained && !refill_drained(interleaver, error))
        return TRACE_FAILED;
    if (queue_top(&interleaver->by_event) == NO_ENTRY)
        return TRACE_END;
    int64_t until = interleaver->order == ORDER_PER_CPU ? take_slice(interleaver, batch)
                                                        : merge_slices(interleaver, room, batch);
    take_facts(interleaver, until, batch);
    batch->sampled = interleaver->pass->sampled;
    return TRACE_BATCH;
}
