/* The output of an LZ77 decoder, which is also what its matches copy from. */
#pragma once

#include "etl/cursor.h"

struct window {
    uint8_t *start;
    uint8_t *at;
    uint8_t *end;
};

static inline struct window window_over(uint8_t *out, size_t size)
{
    return (struct window){out, out, out + size};
}

static inline size_t window_filled(const struct window *window)
{
    return (size_t)(window->at - window->start);
}

static inline size_t window_room(const struct window *window)
{
    return (size_t)(window->end - window->at);
}

/* Adds as many of the next `count` bytes as there are, and as fit. */
static inline void window_add_literals(struct window *window, struct cursor *in, size_t count)
{
    count = MIN(count, MIN(in->left, window_room(window)));
    memcpy(window->at, cursor_bytes(in, count).data, count);
    window->at += count;
}

/* Adds as much of the match as fits. False if it reaches back before the start. */
static inline bool window_add_match(struct window *window, size_t distance, size_t length)
{
    enum {
        STRIDE = 16
    };
    if (distance > window_filled(window))
        return false;
    const uint8_t *from = window->at - distance;
    if (distance >= STRIDE && length + STRIDE <= window_room(window)) {
        /* The last copy may write past the match. Later output overwrites those bytes. */
        for (size_t i = 0; i < length; i += STRIDE)
            memcpy(window->at + i, from + i, STRIDE);
    } else {
        length = MIN(length, window_room(window));
        for (size_t i = 0; i < length; i++)
            window->at[i] = from[i];
    }
    window->at += length;
    return true;
}

/* Reads a long match length of at least `base`. Both Xpress formats store it in 1, 3 or 7 bytes. */
static inline size_t read_long_length(struct cursor *in, size_t base)
{
    size_t length = cursor_u8(in);
    if (length < UINT8_MAX)
        return base + length;
    length = cursor_u16(in);
    if (length == 0)
        length = cursor_u32(in);
    in->overrun = in->overrun || length < base;
    return length;
}
