#include "etl/binary/stream.h"

#include "etl/format/reader.h"

enum {
    MERGED_CAPACITY = 1024
};

bool stream_start(struct stream *stream, struct buffer *first, struct pass *pass,
                  struct error *error)
{
    *stream = (struct stream){
        .end = -TIME_LIMIT,
        .next_buffer = first,
        .chunk_end = -TIME_LIMIT,
        .last_event_time = -TIME_LIMIT,
    };
    if (!pass->look_ahead.wanted)
        return true;
    stream->compact = memory_alloc(1, sizeof *stream->compact);
    stream->merged = memory_alloc(MERGED_CAPACITY, sizeof *stream->merged);
    return compact_start(stream->compact, first, &pass->look_ahead, error);
}

void stream_free(struct stream *stream)
{
    chunk_free(&stream->chunk);
    if (stream->compact)
        chunk_free(&stream->compact->chunk);
    free(stream->compact);
    free(stream->merged);
}

static void turn_into_gap(struct event *event, const struct buffer *buffer, struct pass *pass)
{
    if (event->kind != EVENT_GAP)
        damage_note(&pass->damage, DAMAGE_OUT_OF_ORDER, buffer->offset, 1);
    event->kind = EVENT_GAP;
}

/*
 * Checks the order of a chunk's first events against the CPU's previous chunk, which chunk_decode()
 * cannot see.
 */
static void check_start(struct stream *stream, struct buffer *buffer, struct pass *pass)
{
    struct chunk *chunk = &stream->chunk;
    size_t dropped = 0;
    for (size_t i = 0; i < chunk->event_count && chunk->events[i].time < stream->end; i++) {
        struct event *event = &chunk->events[i];
        if (event->kind != EVENT_GAP && event->time < stream->last_event_time - JITTER_TOLERANCE) {
            turn_into_gap(event, buffer, pass);
            dropped++;
        }
        event->time = stream->end;
    }
    /*
     * The two buffers overlap in time, so one may have the wrong CPU number. Its real CPU would
     * then be missing events with no other sign of it.
     */
    if (dropped > 1 && !buffer->has_uncertain_cpu) {
        buffer->has_uncertain_cpu = stream->buffer->has_uncertain_cpu = true;
        pass->saw_overlap = true;
    }
}

/*
 * Checks a chunk's last event against `limit`, because no later event in the chunk can show that
 * its time is wrong. If several events are past the limit, the limit is taken to be wrong.
 */
static void check_end(struct stream *stream, const struct buffer *buffer, int64_t limit,
                      struct pass *pass)
{
    struct chunk *chunk = &stream->chunk;
    size_t count = chunk->event_count;
    size_t gaps = count > 1 && chunk->events[count - 1].kind == EVENT_GAP;
    if (count == 0)
        return;
    struct event *last = &chunk->events[count - 1 - gaps];
    int64_t before = last > chunk->events ? last[-1].time : stream->end;
    /* Stack keys are defined in a rundown, which can come long after the trace's end. */
    if (last->time > limit && before <= limit && last->kind != EVENT_STACK_KEY) {
        turn_into_gap(last, buffer, pass);
        last->time = before;
        chunk->event_count -= gaps;
    }
}

static bool load_chunk(struct stream *stream, struct pass *pass, struct error *error)
{
    struct chunk *chunk = &stream->chunk;
    struct buffer *buffer = stream->next_buffer;
    const struct file_header *header = pass->decoder.header;
    if (!prefetcher_take(pass->prefetcher, buffer, chunk, error))
        return false;
    damage_add(&pass->damage, &chunk->damage);
    pass->record_count += chunk->record_count;
    pass->counter_samples += chunk->counter_samples;
    pass->bytes_read += buffer->size;
    pass->saw_compact_switches = pass->saw_compact_switches || chunk->has_compact_switches;

    int64_t next_start = TIME_LIMIT;
    if (buffer->next && buffer->next->first_timestamp)
        next_start = timebase_convert(header->timebase, buffer->next->first_timestamp);
    check_start(stream, buffer, pass);
    check_end(stream, buffer, MIN(next_start + JITTER_TOLERANCE, header_time_limit(header)), pass);
    sampled_span_extend(&pass->sampled, chunk->events, chunk->event_count);

    stream->chunk_end = stream->end;
    if (chunk->event_count > 0)
        stream->chunk_end = stream->last_event_time = chunk->events[chunk->event_count - 1].time;
    /* Clamp the facts' times, so that one wrong time cannot delay the rest of this CPU's events. */
    int64_t fact_limit = MAX(stream->chunk_end, next_start);
    ARRAY_EACH (struct fact, fact, &chunk->facts) {
        fact->time = MAX(stream->end, MIN(fact->time, fact_limit));
        stream->chunk_end = MAX(stream->chunk_end, fact->time);
    }
    stream->facts = array_first(&chunk->facts);
    stream->facts_end = array_end(&chunk->facts);
    stream->merged_count = 0;
    stream->buffer = buffer;
    stream->next_buffer = buffer->next;
    return true;
}

/* Fills a slice from the chunk's events and the compact switches up to `until`. */
static bool merge_switches(struct stream *stream, int64_t until, struct pass *pass,
                           struct error *error)
{
    const struct chunk *chunk = &stream->chunk;
    struct compact_reader *compact = stream->compact;
    size_t count = 0;
    for (; count < MERGED_CAPACITY; count++) {
        const struct event *other =
            stream->merged_count < chunk->event_count ? &chunk->events[stream->merged_count] : NULL;
        /* At equal times the switch goes last, since it follows a DPC's end or a ReadyThread. */
        if (compact->has_current && compact->current.time < (other ? other->time : until)) {
            stream->merged[count] = compact->current;
            if (!compact_advance(compact, &pass->look_ahead, error))
                return false;
        } else if (other) {
            stream->merged[count] = *other;
            stream->merged_count++;
        } else {
            break;
        }
    }
    stream->events = stream->merged;
    stream->events_end = stream->merged + count;
    stream->end = count == MERGED_CAPACITY ? stream->merged[count - 1].time : until;
    return true;
}

bool stream_advance(struct stream *stream, struct pass *pass, struct error *error)
{
    struct compact_reader *compact = stream->compact;
    bool is_midway = compact && (stream->merged_count < stream->chunk.event_count ||
                                 stream->end < stream->chunk_end);
    if (is_midway)
        return merge_switches(stream, stream->chunk_end, pass, error);

    if (!stream->next_buffer) {
        if (compact && compact->has_current)
            return merge_switches(stream, TIME_LIMIT, pass, error);
        if (compact)
            damage_add(&pass->damage, &compact->damage);
        for (size_t code = 0; compact && code < COMPACT_STATE_CODES; code++)
            pass->state_codes[code] += compact->state_codes[code];
        stream->is_finished = true;
        return true;
    }
    if (!load_chunk(stream, pass, error))
        return false;
    if (compact)
        return merge_switches(stream, stream->chunk_end, pass, error);
    stream->events = stream->chunk.events;
    stream->events_end = stream->chunk.events + stream->chunk.event_count;
    stream->end = stream->chunk_end;
    return true;
}
