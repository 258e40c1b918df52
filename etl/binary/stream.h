/*
 * One CPU's events and facts in time order. They come in slices: a slice is one decoded buffer or,
 * when compact switches are merged in, a part of one. A stream goes on from a kernel file to the
 * next.
 */
#pragma once

#include "etl/binary/compact_switches.h"
#include "etl/binary/file.h"

/* What the streams of one pass share. */
struct pass {
    unsigned jobs;
    struct record_counter *counter; /* NULL unless records are counted */
    struct span sampled;
    uint64_t record_count;
    uint64_t counter_samples;
    uint64_t bytes_read;
    uint64_t state_codes[COMPACT_STATE_CODES]; /* how often compact switches had each */
    bool saw_compact_switches;
    bool saw_jitter;
    bool saw_overlap;
};

struct stream {
    /* The current slice. The caller advances `events` and `facts` as it consumes them. */
    const struct event *events;
    const struct event *events_end;
    const struct fact *facts;
    const struct fact *facts_end;
    int64_t end; /* none of the slice's events is later, and nothing still to come is earlier */
    bool is_finished;
    const struct event *next_merged; /* for the caller's use */

    uint16_t cpu;
    struct buffer *buffer; /* the buffer that `chunk` was decoded from */
    struct buffer *next_buffer;
    struct etl_file *file; /* that `next_buffer` is in */
    struct chunk chunk;
    int64_t chunk_end;
    size_t merged_count; /* how many of the chunk's events have been merged */
    int64_t last_event_time;
    struct compact_reader *compact; /* NULL without compact switches */
    struct etl_file *compact_file;  /* that `compact` is reading */
    struct event *merged;
};

/* Starts at a CPU's first buffer, in `file`. The first slice is empty: call stream_advance(). */
bool stream_start(struct stream *stream, struct etl_file *file, struct buffer *first,
                  struct error *error);
/* Moves to the next slice, or sets `is_finished`. The facts up to `end` must have been taken. */
bool stream_advance(struct stream *stream, struct pass *pass, struct error *error);
void stream_free(struct stream *stream);
