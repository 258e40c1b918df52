/* An ETL buffer: one CPU's records behind a fixed header. */
#pragma once

#include "etl/codec/codec.h"
#include "etl/container/source.h"

enum {
    BUFFER_HEADER_SIZE = 72,
    BUFFER_MAX_SIZE = 64 * 1024 * 1024, /* Windows allows 16 MB */
};

enum buffer_flag {
    BUFFER_EVENTS_LOST = 0x02,
    BUFFER_BUFFER_LOST = 0x04,
    BUFFER_WIDE_CPU = 0x20,
    BUFFER_COMPRESSED = 0x40,
};

struct buffer {
    struct buffer *next; /* the same CPU's next buffer; set by index_build() */
    uint64_t offset;
    uint64_t sequence;
    uint64_t first_timestamp; /* of its first record; 0 if unknown, as when compressed */
    uint32_t size;            /* in the file */
    uint32_t used;            /* header included, after decompression */
    uint32_t min_used;        /* the first bytes of `used`, which cannot be padding */
    uint16_t cpu;
    uint16_t flags;
    bool follows_gap;       /* one of this CPU's buffers may be missing just before it */
    bool has_uncertain_cpu; /* it overlaps a neighbour in time, so `cpu` may be wrong */
};

/* Parses the header in `bytes`, which were read at file offset `offset`. False if it is invalid. */
bool buffer_parse(struct bytes bytes, uint64_t offset, struct buffer *buffer);

/* The decompressor that the first buffer of a file names, or NULL. */
decompressor *buffer_codec(struct bytes first_buffer);

/* Scratch memory that buffer_load() reuses. Starts zeroed. */
struct buffer_space {
    uint8_t *stored;
    uint8_t *expanded;
    size_t capacity;
};

void buffer_space_free(struct buffer_space *space);

/*
 * Reads and decompresses a buffer. `*records` gets the bytes after the header, valid until `space`
 * is next used. They are fewer than the header states if the file is truncated or decompression
 * fails.
 */
bool buffer_load(const struct buffer *buffer, const struct source *source, decompressor *codec,
                 struct buffer_space *space, struct bytes *records, struct error *error);
