/*
 * A chunk is the events and facts decoded from one buffer. Decoding needs no other buffer, so
 * buffers can be decoded in parallel.
 */
#pragma once

#include "etl/binary/buffer.h"
#include "etl/binary/damage.h"
#include "etl/binary/header.h"
#include "etl/binary/record_counter.h"

/* A flag for `wanted`, in addition to the WANT_ flags of etl/event.h. */
#define WANT_COMPACT_BATCHES (UINT32_C(1) << 31)

/* An event this much earlier than the one before it is clock jitter, not damage. */
#define JITTER_TOLERANCE (50 * MICROSECOND)

/* One record of compact context switches, not yet decoded. See compact_switches.h. */
struct compact_batch {
    struct bytes payload;
    int64_t logged;
    bool follows_gap;
};

/* Starts zeroed. Decoding into it again reuses its memory, and invalidates its old contents. */
struct chunk {
    struct event *events; /* in time order */
    size_t event_count;
    UT_array facts;           /* struct fact, in time order */
    UT_array compact_batches; /* struct compact_batch */
    UT_array other_records;   /* if records are counted: the bytes of those that have no hook */
    bool has_compact_switches;
    bool has_jitter; /* some event has been given the time of the one before it */
    bool ends_in_gap;
    uint64_t record_count;
    uint64_t counter_samples;
    struct damage damage;

    uint8_t *arena; /* what the events, facts and batches point to */
    size_t arena_used;
    size_t capacity; /* the most bytes of records that there is room for */
};

/* The inputs and scratch memory of chunk_decode(). Each thread needs its own. */
struct decoder {
    const struct source *source;
    const struct file_header *header;
    uint32_t wanted;
    struct hook_counts *hooks; /* NULL unless records are counted */
    struct buffer_space space;
};

/*
 * Damage is skipped: it adds an EVENT_GAP and is counted in `chunk->damage`. Only a failed read is
 * an error.
 */
bool chunk_decode(struct chunk *chunk, const struct buffer *buffer, struct decoder *decoder,
                  struct error *error);
void chunk_free(struct chunk *chunk);
