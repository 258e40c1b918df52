/*
 * Each CPU's stream holds one slice of events at a time. Take the slice that ends first: every
 * stream has already been read up to that time. So the whole slice can be delivered as one batch,
 * with the facts of all streams up to its end. The other two orders merge the slices.
 */
#include "etl/binary/interleave.h"

enum {
    MERGED_EVENTS = 256 /* a batch ends once it has so many */
};

__extension__ typedef unsigned __int128 heap_entry;
#define LATEST_ENTRY (~(heap_entry)0)

/*
 * A binary heap of streams, earliest first. An entry is a time and, in the low bits, a stream's
 * number, so that ties go to the kernel's streams, and then to the lower CPU.
 */
struct heap {
    heap_entry *entries; /* the one after the last is LATEST_ENTRY */
    size_t count;
};

struct interleaver {
    const UT_array *files;
    struct pass *pass;
    enum trace_order order;
    bool switches_wait; /* for all earlier events; see ORDER_THREADS */
    struct stream *streams;
    size_t stream_count;
    struct heap by_event; /* by the next event that is to be merged, or else the slice's end */
    struct heap by_head;  /* with `switches_wait`: by the next event, or a time before that */
    struct heap by_fact;
    /*
     * The stream whose slice was delivered last. It stays on top of `by_event` until it is
     * refilled.
     */
    struct stream *drained;
    UT_array facts;
    UT_array merged; /* only the room for a batch's events */
    struct event *merged_end;
    size_t in_slices; /* how many events the streams have left */
};

static heap_entry entry_at(const struct interleaver *interleaver, const struct stream *stream,
                           int64_t time)
{
    return (heap_entry)((uint64_t)time ^ UINT64_C(1) << 63) << 64 |
           (uint64_t)(stream - interleaver->streams);
}

static int64_t entry_time(heap_entry entry)
{
    return (int64_t)((uint64_t)(entry >> 64) ^ UINT64_C(1) << 63);
}

static struct stream *top_stream(const struct interleaver *interleaver, const struct heap *heap)
{
    return &interleaver->streams[(uint64_t)heap->entries[0]];
}

static void heap_push(struct heap *heap, heap_entry entry)
{
    size_t at = heap->count++;
    heap->entries[heap->count] = LATEST_ENTRY;
    for (; at > 0 && entry < heap->entries[(at - 1) / 2]; at = (at - 1) / 2)
        heap->entries[at] = heap->entries[(at - 1) / 2];
    heap->entries[at] = entry;
}

ALWAYS_INLINE void heap_replace_top(struct heap *heap, heap_entry entry)
{
    heap_entry *entries = heap->entries;
    size_t at = 0;
    for (size_t child = 1, count = heap->count; child < count; at = child, child = 2 * child + 1) {
        child += entries[child + 1] < entries[child];
        if (entry <= entries[child])
            break;
        entries[at] = entries[child];
    }
    entries[at] = entry;
}

static void heap_pop(struct heap *heap)
{
    heap_entry last = heap->entries[--heap->count];
    heap->entries[heap->count] = LATEST_ENTRY;
    heap_replace_top(heap, last);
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
               memory_alloc(count, sizeof(struct stream)),
               .by_event.entries = memory_alloc(count + 1, sizeof(heap_entry)),
               .by_head.entries = memory_alloc(count + 1, sizeof(heap_entry)),
               .by_fact.entries = memory_alloc(count + 1, sizeof(heap_entry)),
               .facts = ARRAY_OF(struct fact), .merged = ARRAY_OF(struct event));
}

void interleaver_free(struct interleaver *interleaver)
{
    if (!interleaver)
        return;
    for (size_t i = 0; i < interleaver->stream_count; i++)
        stream_free(&interleaver->streams[i]);
    free(interleaver->streams);
    free(interleaver->by_event.entries);
    free(interleaver->by_head.entries);
    free(interleaver->by_fact.entries);
    array_free(&interleaver->merged);
    array_free(&interleaver->facts);
    free(interleaver);
}

/*
 * `event` may be the slice's end. Times are doubled, so that a switch can come after other CPUs'
 * events of the same time, since one may be its ReadyThread.
 */
ALWAYS_INLINE heap_entry entry_for(const struct interleaver *interleaver,
                                   const struct stream *stream, const struct event *event)
{
    return entry_at(interleaver, stream,
                    event == stream->events_end ? 2 * stream->end
                                                : 2 * event->time + (event->kind == EVENT_SWITCH));
}

static bool is_in_background(const struct event *event)
{
    return event->kind == EVENT_INTERRUPT ||
           (event->kind == EVENT_SAMPLE && event->sample.tid == 0);
}

/* Finds the stream's next event that has to be merged, and returns its entry. */
ALWAYS_INLINE heap_entry find_next_merged(const struct interleaver *interleaver,
                                          struct stream *stream)
{
    const struct event *event =
        interleaver->order == ORDER_PER_CPU ? stream->events_end : stream->events;
    if (interleaver->order == ORDER_THREADS) {
        while (event != stream->events_end && is_in_background(event))
            event++;
    }
    stream->next_merged = event;
    return entry_for(interleaver, stream, event);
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
            heap_push(&interleaver->by_event, find_next_merged(interleaver, stream));
            heap_push(&interleaver->by_head, entry_for(interleaver, stream, stream->events));
        }
    }
    return true;
}

static bool refill_drained(struct interleaver *interleaver, struct error *error)
{
    struct stream *stream = interleaver->drained;
    bool had_facts = stream->facts != stream->facts_end;
    interleaver->drained = NULL;
    if (!stream_advance(stream, interleaver->pass, error))
        return false;
    interleaver->in_slices +=
        stream->is_finished ? 0 : (size_t)(stream->events_end - stream->events);
    if (stream->is_finished)
        heap_pop(&interleaver->by_event);
    else
        heap_replace_top(&interleaver->by_event, find_next_merged(interleaver, stream));
    if (!had_facts && stream->facts != stream->facts_end)
        heap_push(&interleaver->by_fact, entry_at(interleaver, stream, stream->facts->time));
    return true;
}

static void take_facts(struct interleaver *interleaver, int64_t until, struct batch *batch)
{
    struct heap *heap = &interleaver->by_fact;
    array_truncate(&interleaver->facts, 0);
    while (heap->count > 0 && entry_time(heap->entries[0]) <= until) {
        struct stream *stream = top_stream(interleaver, heap);
        array_append(&interleaver->facts, stream->facts++, 1);
        if (stream->facts == stream->facts_end)
            heap_pop(heap);
        else
            heap_replace_top(heap, entry_at(interleaver, stream, stream->facts->time));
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

/* Takes the stream's events that come before both `until` and its next merged one. */
ALWAYS_INLINE void take_background(struct interleaver *interleaver, struct stream *stream,
                                   int64_t until)
{
    const struct event *event = stream->events;
    struct event *next = interleaver->merged_end;
    while (event != stream->next_merged && event->time < until)
        *next++ = *event++;
    stream->events = event;
    interleaver->merged_end = next;
}

/* Takes every stream's events up to a switch, whose entry this is. */
ALWAYS_INLINE void catch_up(struct interleaver *interleaver, heap_entry entry, int64_t time)
{
    struct heap *heap = &interleaver->by_head;
    while (heap->entries[0] < entry) {
        struct stream *stream = top_stream(interleaver, heap);
        take_background(interleaver, stream, time + 1);
        heap_replace_top(heap, stream->is_finished
                                   ? LATEST_ENTRY
                                   : entry_for(interleaver, stream, stream->events));
    }
}

HOT_LOOP int64_t merge_slices(struct interleaver *interleaver, struct batch *batch)
{
    int64_t until;
    array_reserve(&interleaver->merged, interleaver->in_slices + 1);
    batch->events = interleaver->merged_end = array_first(&interleaver->merged);
    do {
        struct stream *stream = top_stream(interleaver, &interleaver->by_event);
        take_background(interleaver, stream, INT64_MAX);
        /* Refilling would free what the batch's events point to. */
        if (stream->events == stream->events_end) {
            interleaver->drained = stream;
            until = stream->end;
            break;
        }
        until = stream->events->time;
        if (interleaver->switches_wait && stream->events->kind == EVENT_SWITCH)
            catch_up(interleaver, interleaver->by_event.entries[0], until);
        *interleaver->merged_end++ = *stream->events++;
        heap_replace_top(&interleaver->by_event, find_next_merged(interleaver, stream));
    } while (interleaver->merged_end - batch->events < MERGED_EVENTS);
    batch->event_count = (size_t)(interleaver->merged_end - batch->events);
    return until;
}

enum trace_step interleaver_next(struct interleaver *interleaver, struct batch *batch,
                                 struct error *error)
{
    if (interleaver->stream_count == 0 && !start_streams(interleaver, error))
        return TRACE_FAILED;
    if (interleaver->drained && !refill_drained(interleaver, error))
        return TRACE_FAILED;
    if (interleaver->by_event.count == 0)
        return TRACE_END;
    int64_t until = interleaver->order == ORDER_PER_CPU ? take_slice(interleaver, batch)
                                                        : merge_slices(interleaver, batch);
    interleaver->in_slices -= batch->event_count;
    take_facts(interleaver, until, batch);
    batch->sampled = interleaver->pass->sampled;
    return TRACE_BATCH;
}
