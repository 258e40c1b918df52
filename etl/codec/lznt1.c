/* LZNT1: [MS-XCA] 2.5. */
#include "etl/codec/codec.h"
#include "etl/codec/window.h"

enum {
    CHUNK_SIZE = 4096,
    CHUNK_IS_COMPRESSED = 0x8000,
    MIN_MATCH = 3,
};

/* The further into its chunk a match is, the more of its 16 bits go to the distance. */
static bool add_match(struct window *chunk, size_t match)
{
    unsigned length_bits = 12;
    while ((size_t)1 << (16 - length_bits) < window_filled(chunk))
        length_bits--;
    size_t length = match % ((size_t)1 << length_bits) + MIN_MATCH;
    return window_add_match(chunk, (match >> length_bits) + 1, length);
}

static bool expand_chunk(struct cursor in, struct window *chunk)
{
    while (in.left > 0) {
        unsigned flags = cursor_u8(&in);
        for (int i = 0; i < 8 && in.left > 0; i++, flags >>= 1) {
            if (window_room(chunk) == 0)
                return false;
            size_t item = flags & 1 ? cursor_u16(&in) : cursor_u8(&in);
            if (!(flags & 1))
                *chunk->at++ = (uint8_t)item;
            else if (in.overrun || !add_match(chunk, item))
                return false;
        }
    }
    return true;
}

size_t lznt1_decompress(struct bytes input, uint8_t *out, size_t out_size)
{
    struct cursor in = cursor_over(input);
    size_t filled = 0;
    for (bool is_valid = true; is_valid && filled < out_size;) {
        size_t header = cursor_u16(&in);
        if (header == 0)
            break;
        size_t size = header % CHUNK_SIZE + 1;
        struct cursor data = cursor_over(cursor_bytes(&in, MIN(size, in.left)));
        struct window chunk = window_over(out + filled, MIN(out_size - filled, CHUNK_SIZE));
        if (header & CHUNK_IS_COMPRESSED)
            is_valid = expand_chunk(data, &chunk);
        else
            window_add_literals(&chunk, &data, size);
        filled += window_filled(&chunk);
    }
    return filled;
}
