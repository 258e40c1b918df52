/* One buffer, decoded. It depends on no other buffer's contents. */
#ifndef ETL_BINARY_CHUNK_H
#define ETL_BINARY_CHUNK_H

#include "etl/binary/buffer.h"
#include "etl/binary/damage.h"
#include "etl/binary/header.h"
#include "etl/binary/record_counter.h"

/* Beside the kinds of etl/event.h. */
#define WANT_COMPACT_BATCHES (UINT32_C(1) << 31)

/* An event this much earlier than the one before it is clock jitter, not damage. */
#define JITTER_TOLERANCE (50 * MICROSECOND)

struct compact_batch {
    struct bytes payload;
    int64_t logged;
    bool follows_gap;
};

/* Starts zeroed, and can be decoded into again and again. */
struct chunk {
    struct event *events; /* in time order */
    size_t event_count;
    UT_array facts;           /* struct fact, in time order */
    UT_array compact_batches; /* struct compact_batch */
    bool has_compact_switches;
    bool ends_in_gap;
    uint64_t record_count;
    struct damage damage;

    uint8_t *arena; /* what the events, facts and batches point to */
    size_t arena_used;
    size_t capacity; /* the most bytes of records that there is room for */
};

/* What decoding needs, and the room that it works in. */
struct decoder {
    const struct source *source;
    const struct file_header *header;
    uint32_t wanted;
    struct record_counter *counter; /* may be NULL */
    struct buffer_space space;
};

/* Damage leaves EVENT_GAP and a note in the chunk. Only a failed read is an error. */
bool chunk_decode(struct chunk *chunk, const struct buffer *buffer, struct decoder *decoder,
                  struct error *error);
void chunk_free(struct chunk *chunk);

#endif
