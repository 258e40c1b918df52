#include "etl/binary/chunk.h"

#include "etl/binary/facts.h"
#include "etl/binary/kernel.h"

enum {
    SMALLEST_EVENT_RECORD = 16,
    /* A record's address depends on the size of the one before, so prefetch explicitly. */
    PREFETCH_DISTANCE = 1536,
    /* Reading a large buffer pushes the memory for its events out of the cache. */
    EVENTS_PREFETCHED = 24,
    /*
     * The most arena bytes that one byte of records can need. At worst a 16-byte stack record takes
     * a struct stack_event twice: once in the hot loop, and again on the slow path. Widening 32-bit
     * frames only doubles their size.
     */
    ARENA_GROWTH = 2 * sizeof(struct stack_event) / SMALLEST_EVENT_RECORD,
    /*
     * After damage, decoding resumes at this many valid records in a row. Chance does not give so
     * many.
     */
    RECORDS_TO_RESUME = 4,
};

#define PROVIDER_FACTS \
    (WANT_FACT(FACT_PROVIDER_EVENT) | WANT_FACT(FACT_MANIFEST_CHUNK) | WANT_FACT(FACT_EVENT_INFO))

/* The state of one call of chunk_decode(). */
struct context {
    struct chunk *chunk;
    const struct buffer *buffer;
    const struct decoder *decoder;
    struct bytes records;
};

static void chunk_reset(struct chunk *chunk, size_t size)
{
    if (chunk->capacity < size || !chunk->events) {
        chunk_free(chunk);
        /* Pages that are never written cost no memory. */
        chunk->events = memory_resize(NULL, size / SMALLEST_EVENT_RECORD + 3, sizeof(struct event));
        chunk->arena = memory_resize(NULL, size + 1, ARENA_GROWTH);
        chunk->capacity = size;
        chunk->facts = ARRAY_OF(struct fact);
        chunk->compact_batches = ARRAY_OF(struct compact_batch);
        chunk->other_records = ARRAY_OF(uint8_t);
    }
    chunk->event_count = chunk->arena_used = chunk->record_count = chunk->counter_samples = 0;
    chunk->has_compact_switches = chunk->has_jitter = chunk->ends_in_gap = false;
    chunk->damage = (struct damage){0};
    array_truncate(&chunk->facts, 0);
    array_truncate(&chunk->compact_batches, 0);
}

void chunk_free(struct chunk *chunk)
{
    free(chunk->events);
    free(chunk->arena);
    array_free(&chunk->facts);
    array_free(&chunk->compact_batches);
    array_free(&chunk->other_records);
    *chunk = (struct chunk){0};
}

static void *arena_alloc(struct chunk *chunk, size_t size)
{
    void *block = chunk->arena + chunk->arena_used;
    chunk->arena_used += (size + 7) & ~(size_t)7;
    return block;
}

static const uint8_t *arena_copy(struct chunk *chunk, const uint8_t *bytes, size_t size)
{
    return size > 0 ? memcpy(arena_alloc(chunk, size), bytes, size) : NULL;
}

static int64_t latest_time(const struct chunk *chunk, size_t count)
{
    return count > 0 ? chunk->events[count - 1].time : -TIME_LIMIT;
}

static void add_gap(const struct context *context)
{
    struct chunk *chunk = context->chunk;
    size_t count = chunk->event_count;
    chunk->ends_in_gap = true;
    if (count == 0 || chunk->events[count - 1].kind != EVENT_GAP)
        chunk->events[chunk->event_count++] =
            (struct event){latest_time(chunk, count), context->buffer->cpu, EVENT_GAP};
}

static void note_damage(const struct context *context, enum damage_kind kind, const uint8_t *at,
                        uint64_t amount)
{
    uint64_t offset = context->buffer->offset;
    if (!(context->buffer->flags & BUFFER_COMPRESSED))
        offset += BUFFER_HEADER_SIZE + (uint64_t)(at - context->records.data);
    damage_note(&context->chunk->damage, kind, offset, amount);
    add_gap(context);
}

/* Not every pass decodes these, so doubt about one must never cost a sample or a switch. */
static bool is_detail(const struct event *event)
{
    return event->kind == EVENT_READY || event->kind == EVENT_STACK ||
           event->kind == EVENT_STACK_KEY;
}

/*
 * Handles a new event, in the slot after the chunk's last, that is earlier than that last one. A
 * small difference is clock jitter. Otherwise one of the two times is wrong.
 */
static void handle_out_of_order(const struct context *context, const uint8_t *at)
{
    struct chunk *chunk = context->chunk;
    size_t count = chunk->event_count;
    struct event *event = &chunk->events[count];
    if (latest_time(chunk, count) - event->time <= JITTER_TOLERANCE) {
        event->time = latest_time(chunk, count);
        chunk->has_jitter = true;
        chunk->event_count++;
        return;
    }
    /* If the new event is in order with the last but one, either may be wrong. */
    size_t suspect = count - (count > 1 && chunk->events[count - 1].kind == EVENT_GAP ? 2 : 1);
    struct event new = *event;
    bool is_either = new.time >= latest_time(chunk, suspect);
    bool drops_old = is_either && (is_detail(&chunk->events[suspect]) || !is_detail(&new));
    bool keeps_new = is_either && is_detail(&chunk->events[suspect]) && !is_detail(&new);
    if (drops_old)
        chunk->event_count = suspect;
    note_damage(context, DAMAGE_OUT_OF_ORDER, at, (uint64_t)drops_old + !keeps_new);
    if (keeps_new)
        chunk->events[chunk->event_count++] = new;
}

ALWAYS_INLINE bool decode_stack(struct chunk *chunk, const struct record *record,
                                struct timebase timebase, struct event *event)
{
    struct stack_event *stack = arena_alloc(chunk, sizeof *stack);
    uint64_t *frames =
        arena_alloc(chunk, record->payload.size / record->pointer_size * sizeof *frames);
    event->kind = (uint8_t)kernel_event_kind(record->hook);
    event->stack = stack;
    return kernel_decode_stack(record, timebase, stack, frames);
}

static void add_fact(const struct context *context, struct fact *fact)
{
    struct chunk *chunk = context->chunk;
    fact->name.bytes = arena_copy(chunk, fact->name.bytes, fact->name.size);
    fact->scope.bytes = arena_copy(chunk, fact->scope.bytes, fact->scope.size);
    /* A fact that is out of order is still needed, so clamp its time rather than drop it. */
    size_t count = array_count(&chunk->facts);
    const struct fact *previous = count > 0 ? array_at(&chunk->facts, count - 1) : fact;
    fact->time = MAX(fact->time, previous->time);
    array_append(&chunk->facts, fact, 1);
}

static void add_provider_fact(const struct context *context, const struct record *record,
                              int64_t time)
{
    enum fact_kind kind = fact_provider_kind(record);
    if (kind == FACT_KINDS || !(context->decoder->wanted & WANT_FACT(kind)))
        return;
    struct provider_event *event = arena_alloc(context->chunk, sizeof *event);
    *event = record_provider_event(record);
    struct bytes *parts[] = {&event->provider_item, &event->schema_item, &event->payload};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i]->data = arena_copy(context->chunk, parts[i]->data, parts[i]->size);
    add_fact(context,
             &(struct fact){time, (uint8_t)kind, .pid = event->pid, .provider_event = event});
}

/* Decodes a batch of compact switches or a fact. Other records are ignored. */
static void decode_non_event(const struct context *context, const struct record *record,
                             const uint8_t *at)
{
    struct chunk *chunk = context->chunk;
    const struct decoder *decoder = context->decoder;
    int64_t time = timebase_convert(decoder->header->timebase, record->timestamp);
    if (record->family == RECORD_KERNEL && record->hook == HOOK_COMPACT_SWITCHES) {
        chunk->has_compact_switches = true;
        if (decoder->wanted & WANT_COMPACT_BATCHES) {
            struct bytes copy = {arena_copy(chunk, record->payload.data, record->payload.size),
                                 record->payload.size};
            struct compact_batch *batch = array_push(&chunk->compact_batches);
            *batch = (struct compact_batch){copy, time, chunk->ends_in_gap};
            chunk->ends_in_gap = false;
        }
        return;
    }
    chunk->counter_samples +=
        record->family == RECORD_KERNEL && record->hook == HOOK_COUNTER_SAMPLE;
    if (!(decoder->wanted & ALL_FACTS))
        return;
    if (decoder->wanted & PROVIDER_FACTS)
        add_provider_fact(context, record, time);
    struct fact fact;
    enum fact_result result = fact_decode(record, decoder->wanted, &fact);
    fact.time = time;
    if (result == FACT_DECODED)
        add_fact(context, &fact);
    else if (result == FACT_MALFORMED)
        note_damage(context, DAMAGE_BAD_RECORD, at, 1);
}

ALWAYS_INLINE bool decode_event(struct chunk *chunk, enum event_kind kind,
                                const struct record *record, const struct timebase *timebase,
                                struct event *event)
{
    event->time = timebase_convert(*timebase, record->timestamp);
    if (kind == EVENT_SAMPLE)
        return kernel_decode_sample(record, event);
    if (kind == EVENT_INTERRUPT)
        return kernel_decode_interrupt(record, *timebase, event);
    if (kind == EVENT_SWITCH)
        return kernel_decode_switch(record, event);
    return kind == EVENT_READY ? kernel_decode_ready(record, event)
                               : decode_stack(chunk, record, *timebase, event);
}

/* What the hot loop only reads. Behind one pointer, it leaves the loop enough registers. */
struct hot_loop {
    struct chunk *chunk;
    struct timebase timebase;
    uint32_t unwanted;
    bool skips_idle_stacks;
    uint16_t cpu;
    const uint8_t *end;
};

/* Where the hot loop is. */
struct loop_position {
    const uint8_t *at;
    struct event *next;
    int64_t latest;
    uint64_t record_count;
    bool is_after_event; /* the last record that was taken became one */
};

/* False if the record is to be left to decode_any_record(). */
ALWAYS_INLINE bool take_record(const struct hot_loop *restrict loop, struct loop_position *done,
                               struct record record, uint16_t hook)
{
    enum event_kind kind = kernel_event_kind(record.hook = hook);
    struct event *event = done->next;
    if (loop->unwanted >> kind & 1 ||
        (kind == EVENT_STACK && loop->skips_idle_stacks && kernel_stack_is_idle(&record))) {
        done->is_after_event = false;
        return true;
    }
    if (kind == EVENT_KINDS || !decode_event(loop->chunk, kind, &record, &loop->timebase, event) ||
        event->time < done->latest)
        return false;
    done->latest = event->time;
    __builtin_prefetch(event + EVENTS_PREFETCHED, 1);
    done->is_after_event = true;
    done->next++->cpu = loop->cpu;
    return true;
}

/*
 * Decodes records while they are plain (see record_is_plain()), valid and in time order, and leaves
 * the first other one to decode_any_record().
 */
ALWAYS_INLINE struct loop_position take_plain(const struct hot_loop *loop,
                                              struct loop_position done, struct hook_counts *hooks)
{
    for (;; done.record_count++) {
        struct cursor in = {done.at, (size_t)(loop->end - done.at)};
        struct record record;
        if (!record_next_plain(&in, &record))
            return done;
        __builtin_prefetch(done.at + PREFETCH_DISTANCE);
        /* With its hook as a constant, each of the commonest records gets code of its own. */
        bool is_taken = record.hook == HOOK_SAMPLE  ? take_record(loop, &done, record, HOOK_SAMPLE)
                        : record.hook == HOOK_STACK ? take_record(loop, &done, record, HOOK_STACK)
                        : record.hook == HOOK_ISR   ? take_record(loop, &done, record, HOOK_ISR)
                                                    : take_record(loop, &done, record, record.hook);
        if (!is_taken)
            return done;
        if (hooks)
            hook_counts_add(hooks, &record);
        done.at = in.at;
    }
}

/* The loop is compiled twice, so that counting costs nothing unless it is asked for. */
HOT_LOOP void take_plain_records(const struct hot_loop *loop, struct loop_position *done,
                                 struct hook_counts *hooks)
{
    *done = hooks ? take_plain(loop, *done, hooks) : take_plain(loop, *done, NULL);
}

/* Runs the hot loop. Takes and returns whether the latest record became an event. */
static bool decode_plain_records(const struct context *context, struct cursor *in, bool was_event)
{
    struct chunk *chunk = context->chunk;
    struct hot_loop loop = {
        .chunk = chunk,
        .timebase = context->decoder->header->timebase,
        .unwanted = ~context->decoder->wanted & (WANT_EVENT(EVENT_KINDS) - 1),
        .skips_idle_stacks = context->decoder->wanted & WANT_NO_IDLE_STACKS,
        .cpu = context->buffer->cpu,
        .end = in->at + in->left,
    };
    struct loop_position done = {in->at, &chunk->events[chunk->event_count],
                                 latest_time(chunk, chunk->event_count), 0, was_event};
    take_plain_records(&loop, &done, context->decoder->hooks);
    chunk->event_count = (size_t)(done.next - chunk->events);
    chunk->record_count += done.record_count;
    cursor_skip(in, (size_t)(done.at - in->at));
    return done.is_after_event;
}

static void count_record(const struct context *context, const struct record *record)
{
    UT_array *others = &context->chunk->other_records;
    if (record->family == RECORD_KERNEL) {
        hook_counts_add(context->decoder->hooks, record);
        return;
    }
    array_append(others, record->start,
                 (size_t)(record->payload.data - record->start) + record->payload.size);
    while (array_count(others) % RECORD_ALIGNMENT != 0)
        ARRAY_ADD(uint8_t, others, 0);
}

/* The slow path, for any record. Returns whether the record became the chunk's last event. */
static bool decode_any_record(const struct context *context, const struct record *record,
                              const uint8_t *at)
{
    struct chunk *chunk = context->chunk;
    const struct decoder *decoder = context->decoder;
    enum event_kind kind =
        record->family == RECORD_KERNEL ? kernel_event_kind(record->hook) : EVENT_KINDS;
    struct event *event = &chunk->events[chunk->event_count];
    chunk->record_count++;
    if (decoder->hooks)
        count_record(context, record);
    if (kind == EVENT_KINDS)
        decode_non_event(context, record, at);
    if (kind == EVENT_KINDS || !(decoder->wanted & WANT_EVENT(kind)))
        return false;

    event->cpu = context->buffer->cpu;
    if (!decode_event(chunk, kind, record, &decoder->header->timebase, event)) {
        note_damage(context, DAMAGE_BAD_RECORD, at, 1);
        return false;
    }
    if (event->time < latest_time(chunk, chunk->event_count)) {
        handle_out_of_order(context, at);
        return false;
    }
    chunk->event_count++;
    return true;
}

/*
 * Decodes until the records end or one is malformed, and leaves `position` there. Returns whether
 * the record before that became the chunk's last event.
 */
static bool decode_records(const struct context *context, struct cursor *position)
{
    for (bool was_event = false;;) {
        struct record record;
        if (record_is_plain(*position))
            was_event = decode_plain_records(context, position, was_event);
        const uint8_t *start = position->at;
        if (!record_next(position, &record))
            return was_event;
        was_event = decode_any_record(context, &record, start);
    }
}

/*
 * 0xFFFFFFFF marks the end of the records. Within `min_used` there must be more records, so there
 * the same bytes are damage, such as erased storage.
 */
static bool is_end_of_records(const struct context *context, struct cursor in)
{
    size_t offset = BUFFER_HEADER_SIZE + context->records.size - in.left;
    bool is_in_min_used = offset + SMALLEST_EVENT_RECORD <= context->buffer->min_used;
    return in.left == 0 || (!is_in_min_used && cursor_u32(&in) == UINT32_MAX);
}

static bool starts_valid_records(struct cursor in, int64_t not_before, struct timebase timebase)
{
    for (int i = 0; i < RECORDS_TO_RESUME; i++) {
        struct record record;
        if (!record_next(&in, &record) || record.family == RECORD_OTHER)
            return false;
        int64_t time = timebase_convert(timebase, record.timestamp);
        if (time < not_before || time == TIME_LIMIT)
            return false;
        not_before = time;
    }
    return true;
}

static void skip_to_valid_records(const struct context *context, struct cursor *in)
{
    const uint8_t *start = in->at;
    size_t before = in->left;
    int64_t not_before = MAX(latest_time(context->chunk, context->chunk->event_count), 0);
    do {
        cursor_skip(in, MIN(in->left, RECORD_ALIGNMENT));
    } while (in->left > 0 &&
             !starts_valid_records(*in, not_before, context->decoder->header->timebase));
    note_damage(context, DAMAGE_IN_BUFFER, start, before - in->left);
}

/*
 * Drops all that was decoded. Damaged compressed data can expand to copies of earlier bytes, which
 * look like valid records.
 */
static void discard_compressed(const struct context *context)
{
    uint64_t record_count = context->chunk->record_count;
    chunk_reset(context->chunk, 0);
    context->chunk->record_count = record_count;
    note_damage(context, DAMAGE_COMPRESSED, NULL, context->buffer->size);
}

bool chunk_decode(struct chunk *chunk, const struct buffer *buffer, struct decoder *decoder,
                  struct error *error)
{
    struct context context = {chunk, buffer, decoder};
    if (!buffer_load(buffer, decoder->source, decoder->header->codec, &decoder->space,
                     &context.records, error))
        return false;
    chunk_reset(chunk, context.records.size);
    array_truncate(&chunk->other_records, 0);
    if (decoder->hooks)
        decoder->hooks->latest_kind = EVENT_KINDS;
    if (buffer->follows_gap)
        add_gap(&context);

    bool is_short = context.records.size < buffer->used - BUFFER_HEADER_SIZE;
    bool is_truncated = is_short && buffer->size > source_size(decoder->source) - buffer->offset;
    bool is_compressed = buffer->flags & BUFFER_COMPRESSED;
    struct cursor in = cursor_over(context.records);
    while (in.left > 0 && (is_truncated || !is_short)) {
        bool last_was_event = decode_records(&context, &in);
        /*
         * A truncated file ends in part of a record. The index reports that, so it is not damage.
         */
        if (is_end_of_records(&context, in) || (is_truncated && in.left < UINT16_MAX))
            break;
        if (is_compressed) {
            is_short = true;
            break;
        }
        /* The damage may have begun inside the previous record, so drop its event too. */
        chunk->event_count -= last_was_event;
        skip_to_valid_records(&context, &in);
    }
    if (is_truncated)
        add_gap(&context);
    else if (is_short)
        discard_compressed(&context);
    return true;
}
