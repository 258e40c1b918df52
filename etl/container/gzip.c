#include "etl/container/gzip.h"

#include <inttypes.h>

#define ZLIB_CONST
#include <zlib.h>

struct inflater {
    const struct source *packed;
    uint64_t offset;
    int status;
    z_stream stream;
    uint8_t input[64 * 1024];
};

bool gzip_recognises(struct bytes head)
{
    return bytes_start_with(head, "\x1F\x8B\x08");
}

static int64_t inflate_block(void *context, uint8_t *block, struct error *error)
{
    struct inflater *inflater = context;
    z_stream *stream = &inflater->stream;
    stream->next_out = block;
    stream->avail_out = SPOOL_BLOCK_SIZE;
    while (stream->avail_out == SPOOL_BLOCK_SIZE) {
        struct bytes read;
        if (inflater->status == Z_MEM_ERROR)
            memory_exhausted();
        if (inflater->status != Z_OK && inflater->status != Z_STREAM_END) {
            error_set(error, ERROR_MALFORMED, "the gzip data is %s at offset %" PRIu64,
                      inflater->status == Z_BUF_ERROR ? "cut" : "damaged", inflater->offset);
            return -1;
        }
        if (!source_read(inflater->packed, inflater->offset, inflater->input,
                         sizeof inflater->input, &read, error))
            return -1;
        if (inflater->status == Z_STREAM_END && read.size == 0)
            break;
        /* Tapes and some transfers pad a file with zeros. */
        if (inflater->status == Z_STREAM_END && read.data[0] == 0) {
            for (struct cursor in = cursor_over(read); in.left > 0 && cursor_u8(&in) == 0;)
                inflater->offset++;
            continue;
        }
        /* Concatenated gzip members form one file. */
        if (inflater->status == Z_STREAM_END)
            inflateReset(stream);
        stream->next_in = read.data;
        stream->avail_in = (uInt)read.size;
        inflater->status = inflate(stream, Z_NO_FLUSH);
        inflater->offset += read.size - stream->avail_in;
    }
    return SPOOL_BLOCK_SIZE - stream->avail_out;
}

struct source *gzip_unpack(const struct source *packed, struct unpack_limit *limit,
                           struct diagnostics *diagnostics, struct error *error)
{
    enum {
        GZIP_WRAPPER = 16
    };
    struct inflater *inflater = memory_alloc(1, sizeof *inflater);
    inflater->packed = packed;
    inflater->status = inflateInit2(&inflater->stream, MAX_WBITS + GZIP_WRAPPER);
    struct source *source = spool(inflate_block, inflater, limit, diagnostics, error);
    inflateEnd(&inflater->stream);
    free(inflater);
    return source;
}
