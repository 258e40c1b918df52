/* LZ77 with Huffman codes: [MS-XCA] 2.1 and 2.2. */
#include "etl/codec/codec.h"
#include "etl/codec/window.h"

enum {
    SYMBOLS = 512,
    LITERALS = 256,
    MAX_CODE_BITS = 15,
    TABLE_SIZE = 1 << MAX_CODE_BITS,
    BLOCK_SIZE = 64 * 1024,
    MIN_MATCH = 3,
};

/* Bits come in 16-bit words, read one ahead, with the bytes of long lengths in between. */
struct bits {
    struct cursor *in;
    uint32_t next; /* left-aligned */
    int buffered;
    int past_end; /* how many of the buffered bits are padding after the input's end */
};

static inline void bits_refill(struct bits *bits)
{
    bool has_word = bits->in->left >= 2;
    bits->next |= (has_word ? (uint32_t)cursor_u16(bits->in) : 0) << (16 - bits->buffered);
    bits->buffered += 16;
    if (!has_word) {
        bits->past_end += 16;
        cursor_rest(bits->in);
    }
}

static inline size_t bits_take(struct bits *bits, int count)
{
    size_t value = (size_t)((uint64_t)bits->next >> (32 - count));
    bits->next <<= count;
    bits->buffered -= count;
    if (bits->buffered < 16)
        bits_refill(bits);
    return value;
}

static inline bool bits_are_valid(const struct bits *bits)
{
    return bits->buffered >= bits->past_end && !bits->in->overrun;
}

/*
 * Builds the decoding table. It is indexed by the next 15 bits of input, and each entry is the
 * symbol times 16, plus the length of its code.
 */
static bool build_table(struct cursor *in, uint16_t *table)
{
    uint8_t lengths[SYMBOLS];
    for (size_t symbol = 0; symbol < SYMBOLS; symbol += 2) {
        uint8_t pair = cursor_u8(in);
        lengths[symbol] = pair % 16;
        lengths[symbol + 1] = pair / 16;
    }
    size_t filled = 0;
    for (unsigned length = 1; length <= MAX_CODE_BITS; length++) {
        for (unsigned symbol = 0; symbol < SYMBOLS; symbol++) {
            size_t end = filled + (lengths[symbol] == length ? (size_t)TABLE_SIZE >> length : 0);
            if (end > TABLE_SIZE)
                return false;
            while (filled < end)
                table[filled++] = (uint16_t)(symbol * 16 + length);
        }
    }
    return filled == TABLE_SIZE && !in->overrun;
}

static bool expand_block(struct cursor *in, const uint16_t *table, struct window *window)
{
    const uint8_t *end = window->at + MIN(window_room(window), BLOCK_SIZE);
    struct bits bits = {in};
    bits_refill(&bits);
    bits_refill(&bits);
    while (window->at < end) {
        unsigned entry = table[bits.next >> (32 - MAX_CODE_BITS)];
        unsigned symbol = entry / 16;
        bits_take(&bits, (int)(entry % 16));
        if (symbol < LITERALS) {
            if (!bits_are_valid(&bits))
                return false;
            *window->at++ = (uint8_t)symbol;
            continue;
        }
        size_t length = symbol % 16 < 15 ? symbol % 16 : read_long_length(in, 15);
        int distance_bits = (int)((symbol - LITERALS) / 16);
        size_t distance = bits_take(&bits, distance_bits) + ((size_t)1 << distance_bits);
        if (!bits_are_valid(&bits) || !window_add_match(window, distance, length + MIN_MATCH))
            return false;
    }
    return true;
}

size_t xpress_huffman_decompress(struct bytes input, uint8_t *out, size_t out_size)
{
    uint16_t table[TABLE_SIZE];
    struct cursor in = cursor_over(input);
    struct window window = window_over(out, out_size);
    for (bool is_valid = true; is_valid && window_room(&window) > 0;)
        is_valid = build_table(&in, table) && expand_block(&in, table, &window);
    return window_filled(&window);
}
