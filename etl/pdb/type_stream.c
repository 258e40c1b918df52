#include "etl/pdb/type_stream.h"

enum {
    HEADER_START_SIZE = 12, /* the version, the header's size and the first index */
    SCAN_SIZE = 256 * 1024, /* more than the largest record */
};

struct type_stream type_stream_create(const struct msf *msf, uint32_t number)
{
    return (struct type_stream){msf, number, .offsets = ARRAY_OF(uint32_t)};
}

void type_stream_free(struct type_stream *stream)
{
    array_free(&stream->offsets);
}

static bool damaged(const struct type_stream *stream, struct error *error)
{
    return msf_damaged(error, stream->number == TPI_STREAM ? "types" : "function ids");
}

static uint32_t offset_at(const struct type_stream *stream, size_t place)
{
    return *(const uint32_t *)array_at(&stream->offsets, place);
}

static bool read_header(struct type_stream *stream, struct error *error)
{
    struct bytes header;
    if (!msf_read(stream->msf, stream->number, HEADER_START_SIZE, &header, error))
        return false;
    struct cursor in = cursor_at(header, sizeof(uint32_t));
    uint32_t header_size = cursor_u32(&in);
    stream->first_index = cursor_u32(&in);
    array_append(&stream->offsets, &header_size, 1);
    msf_release(header);
    return !in.overrun || damaged(stream, error);
}

/* Finds at least one more record, or fails. */
static bool scan_further(struct type_stream *stream, struct error *error)
{
    size_t known = array_count(&stream->offsets);
    uint32_t start = offset_at(stream, known - 1);
    struct bytes part;
    if (!msf_read_at(stream->msf, stream->number, start, SCAN_SIZE, &part, error))
        return false;
    for (struct cursor in = cursor_over(part); !record_take(&in).body.overrun;) {
        uint32_t end = start + (uint32_t)(part.size - in.left);
        array_append(&stream->offsets, &end, 1);
    }
    msf_release(part);
    /* A damaged directory can make a stream of any size out of one block. */
    return (array_count(&stream->offsets) > known && start < msf_file_size(stream->msf)) ||
           damaged(stream, error);
}

bool type_stream_read(struct type_stream *stream, uint32_t index, struct bytes *bytes,
                      struct error *error)
{
    if (array_count(&stream->offsets) == 0 && !read_header(stream, error))
        return false;
    if (index < stream->first_index)
        return damaged(stream, error);
    size_t place = index - stream->first_index;
    while (place >= array_count(&stream->offsets) - 1) {
        if (!scan_further(stream, error))
            return false;
    }
    uint32_t start = offset_at(stream, place);
    return msf_read_at(stream->msf, stream->number, start, offset_at(stream, place + 1) - start,
                       bytes, error);
}
