#include "etl/binary/stream.h"

#include "etl/format/reader.h"

enum {
    MERGED_CAPACITY = 1024
};

static void take_compact_damage(struct stream *stream)
{
    damage_add(&stream->compact_file->pass.damage, &stream->compact->damage);
    stream->compact->damage = (struct damage){0};
}

/*
 * At the end of a file, goes on to the next. The current switch is read again, since the switch
 * after it names its new thread.
 */
static bool continue_compact(struct stream *stream, struct error *error)
{
    struct compact_reader *compact = stream->compact;
    while (!compact->has_following) {
        struct etl_file *file = stream->compact_file->next;
        compact->next_buffer = etl_file_find_cpu(&file, stream->cpu);
        if (!compact->next_buffer)
            break;
        take_compact_damage(stream);
        stream->compact_file = file;
        compact->chunk.ends_in_gap |= compact->gap_is_pending;
        compact->following = compact->current;
        compact->has_following = compact->has_current;
        if (!compact_advance(compact, &file->pass.look_ahead, error) ||
            (!compact->has_current && !compact_advance(compact, &file->pass.look_ahead, error)))
            return false;
    }
    return true;
}

bool stream_start(struct stream *stream, struct etl_file *file, struct buffer *first,
                  struct error *error)
{
    *stream = (struct stream){
        .end = -TIME_LIMIT,
        .cpu = first->cpu,
        .next_buffer = first,
        .file = file,
        .compact_file = file,
        .chunk_end = -TIME_LIMIT,
        .last_event_time = -TIME_LIMIT,
    };
    if (!file->pass.look_ahead.wanted)
        return true;
    stream->compact = memory_alloc(1, sizeof *stream->compact);
    stream->merged = memory_alloc(MERGED_CAPACITY, sizeof *stream->merged);
    return compact_start(stream->compact, first, &file->pass.look_ahead, error) &&
           continue_compact(stream, error);
}

void stream_free(struct stream *stream)
{
    chunk_free(&stream->chunk);
    if (stream->compact)
        chunk_free(&stream->compact->chunk);
    free(stream->compact);
    free(stream->merged);
}

static void turn_into_gap(struct event *event, const struct buffer *buffer, struct etl_file *file)
{
    if (event->kind != EVENT_GAP)
        damage_note(&file->pass.damage, DAMAGE_OUT_OF_ORDER, buffer->offset, 1);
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
            turn_into_gap(event, buffer, stream->file);
            dropped++;
        }
        pass->saw_jitter |= event->kind != EVENT_GAP && event->time < stream->last_event_time;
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
static void check_end(struct stream *stream, const struct buffer *buffer, int64_t limit)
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
        turn_into_gap(last, buffer, stream->file);
        last->time = before;
        chunk->event_count -= gaps;
    }
}

/* A file's threads run only while it is being read, since a series can have hundreds of files. */
static bool take_chunk(struct etl_file *file, const struct buffer *buffer, unsigned jobs,
                       struct chunk *chunk, struct error *error)
{
    struct file_pass *pass = &file->pass;
    if (!pass->prefetcher)
        pass->prefetcher = prefetcher_start(&file->index, &pass->decoder, jobs);
    if (!prefetcher_take(pass->prefetcher, buffer, chunk, error))
        return file->name && error_locate(error, file->name);
    if (++pass->buffers_taken == array_count(&file->index.buffers))
        etl_file_end_pass(file);
    damage_add(&pass->damage, &chunk->damage);
    pass->record_count += chunk->record_count;
    /* Its gaps are no gaps in the kernel's events. */
    if (file->is_user_mode)
        chunk->event_count = 0;
    return true;
}

/* When the CPU's records after this buffer begin, or TIME_LIMIT if that is unknown. */
static int64_t start_after(const struct etl_file *file, const struct buffer *buffer)
{
    if (buffer->next && buffer->next->first_timestamp)
        return timebase_convert(file->header.timebase, buffer->next->first_timestamp);
    /* The records beside a later file's header can be newer than the file's first events. */
    bool is_later_header = buffer->offset == 0 && file->succession != SUCCESSION_NONE;
    if (buffer->next && !is_later_header)
        return TIME_LIMIT;
    for (file = buffer->next ? file : file->next; file; file = file->next) {
        if (buffer->cpu < file->header.cpus && file->survey.cpus[buffer->cpu].first.has_events)
            return MIN(file->survey.cpus[buffer->cpu].first.time + file->offset, TIME_LIMIT);
    }
    return TIME_LIMIT;
}

static bool load_chunk(struct stream *stream, struct pass *pass, struct error *error)
{
    struct chunk *chunk = &stream->chunk;
    struct buffer *buffer = stream->next_buffer;
    const struct file_header *header = &stream->file->header;
    if (!take_chunk(stream->file, buffer, pass->jobs, chunk, error))
        return false;
    pass->record_count += chunk->record_count;
    if (pass->counter)
        record_counter_add_others(
            pass->counter,
            (struct bytes){array_first(&chunk->other_records), array_count(&chunk->other_records)});
    pass->counter_samples += chunk->counter_samples;
    pass->bytes_read += buffer->size;
    pass->saw_jitter |= chunk->has_jitter;
    pass->saw_compact_switches = pass->saw_compact_switches || chunk->has_compact_switches;

    int64_t next_start = start_after(stream->file, buffer);
    check_start(stream, buffer, pass);
    check_end(stream, buffer, MIN(next_start + JITTER_TOLERANCE, header_time_limit(header)));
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
    if (!buffer->next) {
        stream->file = stream->file->next;
        stream->next_buffer = etl_file_find_cpu(&stream->file, stream->cpu);
    }
    return true;
}

/* Fills a slice from the chunk's events and the compact switches up to `until`. */
static bool merge_switches(struct stream *stream, int64_t until, struct error *error)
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
            if (!compact_advance(compact, &stream->compact_file->pass.look_ahead, error) ||
                !continue_compact(stream, error))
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
        return merge_switches(stream, stream->chunk_end, error);

    if (!stream->next_buffer) {
        if (compact && compact->has_current)
            return merge_switches(stream, TIME_LIMIT, error);
        if (compact)
            take_compact_damage(stream);
        for (size_t code = 0; compact && code < COMPACT_STATE_CODES; code++)
            pass->state_codes[code] += compact->state_codes[code];
        stream->is_finished = true;
        return true;
    }
    if (!load_chunk(stream, pass, error))
        return false;
    if (compact)
        return merge_switches(stream, stream->chunk_end, error);
    stream->events = stream->chunk.events;
    stream->events_end = stream->chunk.events + stream->chunk.event_count;
    stream->end = stream->chunk_end;
    return true;
}
