/* The framing of ETL records: the header types, and where each keeps its size and time. */
#pragma once

#include "etl/event.h"

/* How a trace's raw timestamps become times. */
struct timebase {
    uint64_t zero;
    int64_t whole;    /* whole nanoseconds per timestamp unit */
    int64_t fraction; /* the fractional part of that, times 2^63 */
    int64_t limit;    /* TIME_LIMIT, in timestamp units */
};

/* For a frequency from 1 kHz to 100 GHz. */
struct timebase timebase_create(uint64_t zero, uint64_t frequency);

ALWAYS_INLINE int64_t timebase_convert(struct timebase timebase, uint64_t count)
{
    __extension__ typedef __int128 wide;
    int64_t counts = (int64_t)(count - timebase.zero);
    if (__builtin_expect((uint64_t)counts >= (uint64_t)timebase.limit, 0) &&
        (counts >= 0 || counts <= -timebase.limit))
        return counts < 0 ? -TIME_LIMIT : TIME_LIMIT;
    /* Using only the product's upper half keeps the hot loop in registers. */
    int64_t halves = (int64_t)((wide)(4 * counts) * timebase.fraction >> 64);
    return counts * timebase.whole + ((halves + 1) >> 1);
}

enum record_family {
    RECORD_KERNEL,   /* named by a hook */
    RECORD_CLASSIC,  /* named by a GUID and an opcode */
    RECORD_MANIFEST, /* named by a GUID and an event ID */
    RECORD_OTHER,    /* an instance record, or a WPP message, which may have no time */
};

enum {
    RECORD_ALIGNMENT = 8
};

struct record {
    enum record_family family;
    uint32_t pid; /* of a provider's record */
    /* Or the opcode, or the event ID. Next to `family`, the two would be read in one slow load. */
    uint16_t hook;
    uint8_t version;
    uint8_t pointer_size;
    bool has_ticks;
    uint64_t ticks;     /* the logging thread's kernel and user clock ticks */
    uint64_t timestamp; /* raw; 0 for RECORD_OTHER */
    struct bytes guid;
    struct bytes payload;
    const uint8_t *start; /* of its header; the payload follows in the same bytes */
};

enum header_type {
    HEADER_SYSTEM_32 = 0x01,
    HEADER_SYSTEM_64 = 0x02,
    HEADER_COMPACT_32 = 0x03,
    HEADER_COMPACT_64 = 0x04,
    HEADER_CLASSIC_32 = 0x0A,
    HEADER_INSTANCE_32 = 0x0B,
    HEADER_PERFINFO_32 = 0x10,
    HEADER_PERFINFO_64 = 0x11,
    HEADER_EVENT_32 = 0x12,
    HEADER_EVENT_64 = 0x13,
    HEADER_CLASSIC_64 = 0x14,
    HEADER_INSTANCE_64 = 0x15,
};

/*
 * Reads the record at `in` and moves past it. `record` points into the same bytes. If there is no
 * valid record, it returns false and leaves `in` alone.
 */
bool record_next(struct cursor *in, struct record *record);
/* All that a provider's record holds. The result points into the same bytes. */
struct provider_event record_provider_event(const struct record *record);

/*
 * Whether a plain record starts here: one with a 64-bit PERFINFO header and no extra items, such as
 * counter values. Nine in ten records are plain, so they have a fast path.
 */
ALWAYS_INLINE bool record_is_plain(struct cursor in)
{
    return cursor_u32(&in) >> 8 == (0xC0U << 16 | HEADER_PERFINFO_64 << 8);
}

/* As record_next(), but false for any record that is not plain. */
ALWAYS_INLINE bool record_next_plain(struct cursor *in, struct record *record)
{
    enum {
        PERFINFO_SIZE = 16
    };
    if (!cursor_has(in, PERFINFO_SIZE) || !record_is_plain(*in))
        return false;
    struct cursor header = *in;
    cursor_skip(&header, 4);
    size_t size = cursor_u16(&header);
    size_t padded = (size + RECORD_ALIGNMENT - 1) / RECORD_ALIGNMENT * RECORD_ALIGNMENT;
    if (size < PERFINFO_SIZE || padded > in->left)
        return false;
    record->family = RECORD_KERNEL;
    record->pointer_size = 8;
    record->hook = cursor_u16(&header);
    record->timestamp = cursor_u64(&header);
    record->payload = (struct bytes){header.at, size - PERFINFO_SIZE};
    cursor_skip(in, padded);
    return true;
}
