#include "testdata/compress.h"

enum {
    HASH_SLOTS = 1 << 13,
    SHORTEST_MATCH = 3,
};

struct packer {
    const uint8_t *in;
    size_t at;
    uint8_t *out;
    size_t size;
    uint32_t latest[HASH_SLOTS]; /* the last offset of each three-byte sequence, by its hash */
};

struct match {
    size_t distance;
    size_t length; /* 0 if there is none */
};

static void put_at(struct packer *packer, size_t offset, size_t size, size_t value)
{
    for (size_t i = 0; i < size; i++)
        packer->out[offset + i] = (uint8_t)(value >> 8 * i);
}

/* Appends a little-endian number, and returns its offset. */
static size_t put(struct packer *packer, size_t size, size_t value)
{
    put_at(packer, packer->size, size, value);
    return (packer->size += size) - size;
}

/* Looks for earlier bytes that match the next ones. Consumes the match, or one byte if none. */
static struct match take_match(struct packer *packer, size_t end, size_t furthest, size_t longest)
{
    const uint8_t *here = packer->in + packer->at;
    struct match match = {0};
    longest = MIN(longest, end - packer->at);
    if (longest >= SHORTEST_MATCH) {
        uint32_t *slot = &packer->latest[(here[0] * 961U + here[1] * 31U + here[2]) % HASH_SLOTS];
        match.distance = packer->at - *slot;
        *slot = (uint32_t)packer->at;
    }
    while (match.distance > 0 && match.distance <= furthest && match.length < longest &&
           here[match.length] == (here - match.distance)[match.length])
        match.length++;
    match.length = match.length < SHORTEST_MATCH ? 0 : match.length;
    packer->at += MAX(match.length, 1);
    return match;
}

static void put_long_length(struct packer *packer, size_t length, size_t base)
{
    put(packer, 1, MIN(length - base, 255));
    if (length - base >= 255)
        put(packer, 2, length);
}

static void put_xpress_match(struct packer *packer, struct match match, size_t *open_nibble)
{
    size_t length = match.length - SHORTEST_MATCH;
    put(packer, 2, (match.distance - 1) * 8 + MIN(length, 7));
    if (length < 7)
        return;
    size_t nibble = MIN(length - 7, 15);
    if (*open_nibble)
        packer->out[*open_nibble] |= (uint8_t)(nibble << 4);
    *open_nibble = *open_nibble ? 0 : put(packer, 1, nibble);
    if (nibble == 15)
        put_long_length(packer, length, 7 + 15);
}

static void pack_xpress(struct packer *packer, size_t end)
{
    size_t open_nibble = 0;
    /* A match flag with nothing after it ends the data. */
    for (bool has_ended = false; !has_ended;) {
        size_t flags_at = put(packer, 4, 0);
        size_t flags = 0;
        for (int i = 0; i < 32; i++) {
            has_ended = packer->at == end;
            struct match match =
                has_ended ? (struct match){0} : take_match(packer, end, 8192, 32768);
            flags = flags << 1 | (has_ended || match.length > 0);
            if (match.length > 0)
                put_xpress_match(packer, match, &open_nibble);
            else if (!has_ended)
                put(packer, 1, packer->in[packer->at - 1]);
        }
        put_at(packer, flags_at, 4, flags);
    }
}

static void pack_lznt1_chunk(struct packer *packer, size_t end)
{
    size_t start = packer->at;
    size_t header_at = put(packer, 2, 0);
    while (packer->at < end) {
        size_t flags_at = put(packer, 1, 0);
        for (unsigned i = 0; i < 8 && packer->at < end; i++) {
            unsigned shift = 12;
            for (size_t seen = packer->at - start; seen > 16; seen = (seen + 1) / 2)
                shift--;
            struct match match = take_match(packer, end, packer->at - start, (1U << shift) + 2);
            if (match.length > 0)
                put(packer, 2, (match.distance - 1) << shift | (match.length - SHORTEST_MATCH));
            else
                put(packer, 1, packer->in[packer->at - 1]);
            packer->out[flags_at] |= (uint8_t)((match.length > 0) << i);
        }
    }
    bool has_shrunk = packer->size - header_at - 2 < end - start;
    if (!has_shrunk) {
        memcpy(packer->out + header_at + 2, packer->in + start, end - start);
        packer->size = header_at + 2 + end - start;
    }
    put_at(packer, header_at, 2, (has_shrunk ? 0xB000 : 0x3000) + packer->size - header_at - 3);
}

struct bit_writer {
    size_t slots[2];
    size_t bits;
    unsigned count;
};

static void put_bits(struct packer *packer, struct bit_writer *writer, unsigned count, size_t bits)
{
    writer->bits = writer->bits << count | bits;
    writer->count += count;
    if (writer->count > 16) {
        writer->count -= 16;
        put_at(packer, writer->slots[0], 2, writer->bits >> writer->count);
        writer->slots[0] = writer->slots[1];
        writer->slots[1] = put(packer, 2, 0);
    }
}

/* All 512 symbols get nine-bit codes, so each symbol's code is its own number. */
static void pack_huffman_block(struct packer *packer, size_t end, bool is_last)
{
    for (int i = 0; i < 256; i++)
        put(packer, 1, 0x99);
    struct bit_writer writer = {{packer->size, packer->size + 2}};
    put(packer, 4, 0);
    while (packer->at < end) {
        struct match match = take_match(packer, end, 65535, 32768);
        if (match.length == 0) {
            put_bits(packer, &writer, 9, packer->in[packer->at - 1]);
            continue;
        }
        size_t length = match.length - SHORTEST_MATCH;
        unsigned high_bit = 31 - (unsigned)__builtin_clz((unsigned)match.distance);
        put_bits(packer, &writer, 9, 256 + high_bit * 16 + MIN(length, 15));
        if (length >= 15)
            put_long_length(packer, length, 15);
        put_bits(packer, &writer, high_bit, match.distance - ((size_t)1 << high_bit));
    }
    if (is_last)
        put_bits(packer, &writer, 9, 256);
    put_at(packer, writer.slots[0], 2, writer.bits << (16 - writer.count));
}

size_t compress_bytes(enum sim_codec codec, const uint8_t *in, size_t size, uint8_t *out)
{
    struct packer packer = {.in = in};
    packer.out = out;
    if (codec == CODEC_XPRESS)
        pack_xpress(&packer, size);
    while (codec == CODEC_LZNT1 && packer.at < size)
        pack_lznt1_chunk(&packer, MIN(packer.at + 4096, size));
    while (codec == CODEC_HUFFMAN && packer.at < size)
        pack_huffman_block(&packer, MIN(packer.at + 65536, size), size - packer.at <= 65536);
    return packer.size;
}
