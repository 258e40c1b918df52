#include "etl/binary/buffer.h"

#include "base/memory.h"
#include "etl/binary/record.h"

/* Returns the first record's timestamp, or 0 if it has none. Only its header need be present. */
static uint64_t peek_timestamp(struct bytes records)
{
    struct cursor in = cursor_at(records, 2);
    uint8_t type = cursor_u8(&in);
    bool is_typed = (cursor_u8(&in) & 0xC0) == 0xC0;
    cursor_skip(&in, type == HEADER_PERFINFO_32 || type == HEADER_PERFINFO_64 ? 4 : 12);
    return is_typed && type <= HEADER_INSTANCE_64 ? cursor_u64(&in) : 0;
}

bool buffer_parse(struct bytes bytes, uint64_t offset, struct buffer *buffer)
{
    struct cursor in = cursor_over(bytes);
    *buffer = (struct buffer){.offset = offset};
    buffer->size = cursor_u32(&in);
    buffer->used = cursor_u32(&in);
    cursor_skip(&in, 16);
    buffer->sequence = cursor_u64(&in);
    cursor_skip(&in, 8);
    buffer->cpu = cursor_u16(&in);
    cursor_skip(&in, 6);
    uint32_t filled = cursor_u32(&in);
    buffer->flags = cursor_u16(&in);
    cursor_skip(&in, 18);
    if (in.overrun || buffer->size < BUFFER_HEADER_SIZE || buffer->size > BUFFER_MAX_SIZE)
        return false;

    /* Without this flag the CPU number is one byte, and the high byte is the logger's ID. */
    if (!(buffer->flags & BUFFER_WIDE_CPU))
        buffer->cpu &= UINT8_MAX;
    if (buffer->flags & BUFFER_COMPRESSED)
        return buffer->used >= BUFFER_HEADER_SIZE && buffer->used <= BUFFER_MAX_SIZE;

    /* If `used` is the whole buffer it may include padding, so only one record is certain. */
    buffer->min_used = buffer->used < buffer->size ? buffer->used : BUFFER_HEADER_SIZE + 16;
    /* Windows 7 can leave `used` 0, and a merge can add records beyond it. */
    if (filled >= BUFFER_HEADER_SIZE && filled <= buffer->size)
        buffer->used = filled;
    if (buffer->used > BUFFER_HEADER_SIZE)
        buffer->first_timestamp = peek_timestamp(cursor_rest(&in));
    return buffer->used >= BUFFER_HEADER_SIZE && buffer->used <= buffer->size;
}

decompressor *buffer_codec(struct bytes first_buffer)
{
    static decompressor *const codecs[] = {
        [2] = lznt1_decompress, [3] = xpress_decompress, [4] = xpress_huffman_decompress};
    struct cursor in = cursor_at(first_buffer, 0x2C);
    uint16_t format = cursor_u16(&in);
    return format < COUNT_OF(codecs) ? codecs[format] : NULL;
}

void buffer_space_free(struct buffer_space *space)
{
    free(space->stored);
    free(space->expanded);
    *space = (struct buffer_space){0};
}

bool buffer_load(const struct buffer *buffer, const struct source *source, decompressor *codec,
                 struct buffer_space *space, struct bytes *records, struct error *error)
{
    size_t needed = MAX(buffer->size, buffer->used);
    if (space->capacity < needed) {
        buffer_space_free(space);
        *space = (struct buffer_space){memory_alloc(needed, 1), memory_alloc(needed, 1), needed};
    }
    bool is_compressed = buffer->flags & BUFFER_COMPRESSED;
    size_t stored_size = (is_compressed ? buffer->size : buffer->used) - BUFFER_HEADER_SIZE;
    /* The kernel copies faster if both ends are aligned alike. */
    size_t shift = (buffer->offset + BUFFER_HEADER_SIZE - (uintptr_t)space->stored) % CACHE_LINE;
    if (!source_read(source, buffer->offset + BUFFER_HEADER_SIZE, space->stored + shift,
                     stored_size, records, error))
        return false;
    if (is_compressed) {
        size_t wanted = buffer->used - BUFFER_HEADER_SIZE;
        *records =
            (struct bytes){space->expanded, codec ? codec(*records, space->expanded, wanted) : 0};
    }
    return true;
}
