/* One CPU's events and facts in time order, a slice at a time. */
#ifndef ETL_BINARY_STREAM_H
#define ETL_BINARY_STREAM_H

#include "etl/binary/compact_switches.h"
#include "etl/binary/prefetch.h"

/* What the streams of one pass share. */
struct pass {
    struct decoder decoder;
    struct decoder look_ahead; /* for compact switches; wants nothing if there are none */
    struct prefetcher *prefetcher;
    struct span sampled;
    struct damage damage;
    uint64_t record_count;
    uint64_t bytes_read;
    bool saw_compact_switches;
    bool saw_overlap;
};

struct stream {
    /* The slice. Its reader moves `events` and `facts` along as it takes them. */
    const struct event *events;
    const struct event *events_end;
    const struct fact *facts;
    const struct fact *facts_end;
    int64_t end; /* none of the slice's events is later, and nothing still to come is earlier */
    bool is_finished;

    struct buffer *buffer; /* the chunk's */
    struct buffer *next_buffer;
    struct chunk chunk;
    int64_t chunk_end;
    size_t merged_count; /* of the chunk's events */
    int64_t last_event_time;
    struct compact_reader *compact; /* NULL without compact switches */
    struct event *merged;
};

/* Over one CPU's buffers. The first slice is empty. */
bool stream_start(struct stream *stream, struct buffer *first, struct pass *pass,
                  struct error *error);
/* Moves to the next slice, or sets `is_finished`. The facts up to `end` must have been taken. */
bool stream_advance(struct stream *stream, struct pass *pass, struct error *error);
void stream_free(struct stream *stream);

#endif
