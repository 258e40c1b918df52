/*
 * Reads one CPU's compact context switches. Windows logs them in batches, seconds after they
 * happened, so this reads that CPU's buffers a second time, ahead of its other events.
 */
#pragma once

#include "etl/binary/chunk.h"

enum {
    COMPACT_THREADS = 16,
    COMPACT_STATE_CODES = 64,
};

struct compact_reader {
    const struct buffer *buffer; /* the buffer that `chunk` was decoded from */
    const struct buffer *next_buffer;
    struct chunk chunk;
    size_t next_batch;
    bool gap_is_pending;
    uint32_t wait_reasons; /* the header's */

    struct cursor packets; /* what is left of the current batch */
    uint32_t tids[COMPACT_THREADS];
    int8_t base_priorities[COMPACT_THREADS];
    int64_t time_limit;
    uint64_t timestamp;

    /*
     * A packet names only the old thread. The new thread of `current` is the old thread of
     * `following`, so the reader stays one switch ahead.
     */
    struct event current;
    struct event following;
    bool has_current;
    bool has_following;
    struct damage damage;
    uint64_t state_codes[COMPACT_STATE_CODES]; /* how often each was read */
};

/*
 * Reads the buffers from `first` on. Leaves the first switch, if any, in `current`. The caller
 * frees `chunk`.
 */
bool compact_start(struct compact_reader *reader, const struct buffer *first,
                   struct decoder *decoder, struct error *error);
bool compact_advance(struct compact_reader *reader, struct decoder *decoder, struct error *error);

/*
 * One code gives either a wait reason or, from the kernel's number of wait reasons up, a thread
 * state. No record states that number, so this finds it from how often each code occurs. It
 * returns 0 if the codes do not settle it.
 */
uint32_t compact_wait_reasons(const uint64_t codes[COMPACT_STATE_CODES], uint32_t os_build);
/* What a first pass assumes. */
uint32_t compact_usual_wait_reasons(uint32_t os_build);
