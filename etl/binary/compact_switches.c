#include "etl/binary/compact_switches.h"

enum packet_kind {
    PACKET_IDLE_SHORT,
    PACKET_IDLE,
    PACKET_LITE,
    PACKET_FULL,
};

enum {
    /* The kernel has had these numbers of wait reasons. */
    FEWEST_WAIT_REASONS = 39,
    WITH_PHYSICAL_FAULT = 40,
    WITH_IO_RING = 43,
    FIRST_BUILD_WITH_IO_RING = 22000,
    THREAD_TERMINATED = 4,
};

static bool explains_codes(const uint64_t *codes, uint32_t wait_reasons)
{
    for (uint32_t code = wait_reasons; code < COMPACT_STATE_CODES; code++) {
        uint8_t state = (uint8_t)(code - wait_reasons);
        if (codes[code] > 0 && !thread_state_is_ready(state) && state != THREAD_TERMINATED)
            return false;
    }
    return true;
}

uint32_t compact_usual_wait_reasons(uint32_t os_build)
{
    return os_build >= FIRST_BUILD_WITH_IO_RING ? WITH_IO_RING : FEWEST_WAIT_REASONS;
}

uint32_t compact_wait_reasons(const uint64_t codes[COMPACT_STATE_CODES], uint32_t os_build)
{
    uint32_t commonest = FEWEST_WAIT_REASONS;
    for (uint32_t code = commonest; code < COMPACT_STATE_CODES; code++) {
        if (codes[code] > codes[commonest])
            commonest = code;
    }
    if (codes[commonest] == 0)
        return compact_usual_wait_reasons(os_build); /* all are waits, so any number will do */
    /* A thread that is switched out without waiting is nearly always Ready. */
    uint32_t count = commonest - THREAD_READY;
    bool is_known = count == FEWEST_WAIT_REASONS || count == WITH_PHYSICAL_FAULT ||
                    (count == WITH_IO_RING && os_build >= FIRST_BUILD_WITH_IO_RING);
    return is_known && explains_codes(codes, count) ? count : 0;
}

static uint32_t bits(uint32_t word, unsigned first, unsigned count)
{
    return word >> first & ((UINT32_C(1) << count) - 1);
}

static void set_old_state(struct compact_reader *reader, struct switch_event *change, uint32_t code)
{
    bool waits = code < MAX(reader->wait_reasons, FEWEST_WAIT_REASONS);
    reader->state_codes[code]++;
    change->old_wait_reason = waits ? (uint8_t)code : WAIT_REASON_UNKNOWN;
    change->old_state = waits                  ? THREAD_WAITING
                        : reader->wait_reasons ? (uint8_t)(code - reader->wait_reasons)
                                               : THREAD_STATE_UNKNOWN;
}

/* Returns the time since the previous switch, in raw timestamp units. */
static uint32_t decode_packet(struct compact_reader *reader, struct switch_event *change)
{
    *change = (struct switch_event){
        .new_tid = ID_UNKNOWN,
        .new_priority = PRIORITY_UNKNOWN,
        .old_state = THREAD_RUNNING,
        .old_wait_reason = WAIT_REASON_UNKNOWN,
    };
    uint32_t word = cursor_u16(&reader->packets);
    enum packet_kind kind = bits(word, 0, 2);
    if (kind != PACKET_IDLE_SHORT)
        word |= (uint32_t)cursor_u16(&reader->packets) << 16;

    if (kind == PACKET_LITE) {
        uint32_t thread = bits(word, 2, 4);
        change->old_tid = reader->tids[thread];
        change->old_priority = (int8_t)(reader->base_priorities[thread] + (int)bits(word, 6, 3));
        set_old_state(reader, change, bits(word, 9, 6));
        return bits(word, 15, 17);
    }
    if (kind == PACKET_FULL) {
        uint32_t second = cursor_u32(&reader->packets);
        change->old_tid = reader->tids[bits(second, 0, 4)];
        change->old_priority = (int8_t)bits(second, 10, 5);
        set_old_state(reader, change, bits(second, 4, 6));
    }
    return bits(word, 2, 30);
}

static void drop_batch(struct compact_reader *reader)
{
    damage_note(&reader->damage, DAMAGE_BAD_RECORD, reader->buffer->offset, 1);
    reader->packets.left = 0;
    reader->gap_is_pending = true;
}

static void open_batch(struct compact_reader *reader, const struct file_header *header)
{
    const struct compact_batch *batch =
        array_at(&reader->chunk.compact_batches, reader->next_batch++);
    struct cursor in = cursor_over(batch->payload);
    reader->timestamp = cursor_u64(&in);
    for (size_t i = 0; i < COMPACT_THREADS; i++)
        reader->tids[i] = cursor_u32(&in);
    for (size_t i = 0; i < COMPACT_THREADS; i++)
        reader->base_priorities[i] = (int8_t)cursor_u8(&in);
    reader->packets = in;
    /* A time of TIME_LIMIT was clamped, so it is damage. The merge would never reach it. */
    reader->time_limit = MIN(MAX(batch->logged, header_time_limit(header)), TIME_LIMIT - 1);
    reader->gap_is_pending = reader->gap_is_pending || batch->follows_gap;
    if (in.overrun ||
        timebase_convert(header->timebase, reader->timestamp) > batch->logged + JITTER_TOLERANCE)
        drop_batch(reader);
}

/* Loads batches and buffers until there are packets to read, or the CPU's buffers end. */
static bool find_packets(struct compact_reader *reader, struct decoder *decoder,
                         struct error *error)
{
    while (reader->packets.left == 0) {
        if (reader->next_batch < array_count(&reader->chunk.compact_batches)) {
            open_batch(reader, decoder->header);
            continue;
        }
        if (!reader->next_buffer)
            break;
        reader->gap_is_pending = reader->gap_is_pending || reader->chunk.ends_in_gap;
        reader->next_batch = 0;
        reader->buffer = reader->next_buffer;
        reader->next_buffer = reader->buffer->next;
        if (!chunk_decode(&reader->chunk, reader->buffer, decoder, error))
            return false;
    }
    return true;
}

static bool read_following(struct compact_reader *reader, struct decoder *decoder,
                           struct error *error)
{
    int64_t earliest = reader->has_current ? reader->current.time : -TIME_LIMIT;
    struct event *event = &reader->following;
    for (reader->has_following = false; !reader->has_following;) {
        if (!find_packets(reader, decoder, error))
            return false;
        if (reader->packets.left == 0)
            return true;
        reader->timestamp += decode_packet(reader, &event->context_switch);
        event->time = timebase_convert(decoder->header->timebase, reader->timestamp);
        event->cpu = reader->buffer->cpu;
        event->kind = EVENT_SWITCH;
        reader->has_following = !reader->packets.overrun && event->time >= earliest &&
                                event->time <= reader->time_limit;
        if (!reader->has_following)
            drop_batch(reader);
    }
    return true;
}

bool compact_advance(struct compact_reader *reader, struct decoder *decoder, struct error *error)
{
    reader->current = reader->following;
    reader->has_current = reader->has_following;
    reader->gap_is_pending = false;
    if (!read_following(reader, decoder, error))
        return false;
    if (reader->has_following && !reader->gap_is_pending) {
        reader->current.context_switch.new_tid = reader->following.context_switch.old_tid;
        reader->current.context_switch.new_priority = reader->following.context_switch.old_priority;
    }
    return true;
}

bool compact_start(struct compact_reader *reader, const struct buffer *first,
                   struct decoder *decoder, struct error *error)
{
    *reader = (struct compact_reader){.next_buffer = first,
                                      .wait_reasons = decoder->header->wait_reasons};
    return read_following(reader, decoder, error) && compact_advance(reader, decoder, error);
}
