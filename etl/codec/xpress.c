/* Plain LZ77: [MS-XCA] 2.3 and 2.4. */
#include "etl/codec/codec.h"
#include "etl/codec/window.h"

enum {
    FLAGS_PER_WORD = 32,
    MIN_MATCH = 3,
    NO_NIBBLE = 16,
};

/*
 * Length nibbles are stored in pairs: a match uses the low one, and keeps the high one for the
 * next.
 */
static inline size_t read_length(struct cursor *in, size_t low_bits, unsigned *spare_nibble)
{
    if (low_bits < 7)
        return low_bits;
    unsigned nibble = *spare_nibble;
    *spare_nibble = NO_NIBBLE;
    if (nibble == NO_NIBBLE) {
        unsigned both = cursor_u8(in);
        nibble = both % 16;
        *spare_nibble = both / 16;
    }
    return nibble < 15 ? 7 + nibble : read_long_length(in, 7 + 15);
}

static inline void add_literals(struct window *window, struct cursor *in, size_t count)
{
    if (in->left >= FLAGS_PER_WORD && window_room(window) >= FLAGS_PER_WORD) {
        /* A copy of fixed size needs no call and no branch. */
        memcpy(window->at, cursor_bytes(in, count).data, FLAGS_PER_WORD);
        window->at += count;
    } else {
        window_add_literals(window, in, count);
    }
}

size_t xpress_decompress(struct bytes input, uint8_t *out, size_t out_size)
{
    const uint64_t end_of_flags = UINT64_C(1) << 63;
    struct cursor in = cursor_over(input);
    struct window window = window_over(out, out_size);
    unsigned spare_nibble = NO_NIBBLE;
    while (in.left > 0 && window_room(&window) > 0) {
        uint64_t flags = (uint64_t)cursor_u32(&in) << 32 | end_of_flags >> FLAGS_PER_WORD;
        for (;; flags <<= 1) {
            size_t literals = (size_t)__builtin_clzll(flags);
            add_literals(&window, &in, literals);
            flags <<= literals;
            if (flags == end_of_flags)
                break;
            size_t match = cursor_u16(&in);
            size_t length = read_length(&in, match % 8, &spare_nibble) + MIN_MATCH;
            if (in.overrun || !window_add_match(&window, match / 8 + 1, length))
                return window_filled(&window);
        }
    }
    return window_filled(&window);
}
