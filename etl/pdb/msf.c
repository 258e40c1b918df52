#include "etl/pdb/msf.h"

#include "base/memory.h"

#include <inttypes.h>

static const char msf_signature[] = "Microsoft C/C++ MSF 7.00\r\n\x1A\x44S\0\0";

enum {
    MIN_BLOCK_SIZE = 512,
    MAX_BLOCK_SIZE = 65536,
};

#define DELETED_STREAM UINT32_MAX

struct stream {
    uint32_t size;
    struct bytes blocks; /* u32 block numbers */
};

struct msf {
    const struct source *source;
    uint32_t block_size;
    struct bytes directory;
    struct stream *streams;
    uint32_t stream_count;
};

bool msf_damaged(struct error *error, const char *part)
{
    error_set(error, ERROR_MALFORMED, "the PDB is damaged in its %s", part);
    return false;
}

void msf_release(struct bytes bytes)
{
    free((void *)bytes.data);
}

uint64_t msf_file_size(const struct msf *msf)
{
    return source_size(msf->source);
}

static struct stream take_stream(const struct msf *msf, struct cursor *in, uint32_t size)
{
    size_t block_count = ((size_t)size + msf->block_size - 1) / msf->block_size;
    return (struct stream){size, cursor_bytes(in, block_count * sizeof(uint32_t))};
}

/* The part must lie within the stream. */
static bool read_part(const struct msf *msf, struct stream stream, size_t start, size_t size,
                      struct bytes *bytes, struct error *error)
{
    *bytes = (struct bytes){0};
    if (size > msf_file_size(msf))
        return msf_damaged(error, "stream sizes");
    uint8_t *buffer = memory_alloc(size + 1, 1);
    bool is_read = true;
    for (size_t done = 0; is_read && done < size;) {
        size_t block = (start + done) / msf->block_size;
        struct cursor in = cursor_at(stream.blocks, block * sizeof(uint32_t));
        size_t skipped = (start + done) % msf->block_size;
        uint64_t offset = (uint64_t)cursor_u32(&in) * msf->block_size + skipped;
        size_t wanted = MIN(size - done, msf->block_size - skipped);
        struct bytes read;
        is_read = source_read(msf->source, offset, buffer + done, wanted, &read, error);
        if (is_read && (in.overrun || read.size < wanted))
            is_read = msf_damaged(error, "list of blocks");
        done += wanted;
    }
    if (is_read)
        *bytes = (struct bytes){buffer, size};
    else
        free(buffer);
    return is_read;
}

bool msf_read_at(const struct msf *msf, uint32_t stream, uint64_t offset, size_t limit,
                 struct bytes *bytes, struct error *error)
{
    struct stream wanted = {0};
    if (stream != MSF_NO_STREAM) {
        if (stream >= msf->stream_count)
            return msf_damaged(error, "stream numbers");
        wanted = msf->streams[stream];
    }
    size_t start = (size_t)MIN(offset, wanted.size);
    return read_part(msf, wanted, start, MIN(wanted.size - start, limit), bytes, error);
}

bool msf_read(const struct msf *msf, uint32_t stream, size_t limit, struct bytes *bytes,
              struct error *error)
{
    return msf_read_at(msf, stream, 0, limit, bytes, error);
}

bool msf_check_signature(struct bytes head, struct error *error)
{
    if (head.size >= sizeof msf_signature &&
        memcmp(head.data, msf_signature, sizeof msf_signature) == 0)
        return true;
    if (bytes_start_with(head, "BSJB"))
        return error_set(error, ERROR_UNSUPPORTED,
                         "it is a portable PDB, which holds no addresses; .NET methods are named "
                         "from the runtime's own events");
    if (bytes_start_with(head, "Microsoft MSFZ Container"))
        return error_set(
            error, ERROR_UNSUPPORTED,
            "it is a compressed MSFZ file (a PDZ); use the plain PDB that the linker wrote");
    if (bytes_start_with(head, "Microsoft C/C++ program database 2.00"))
        return error_set(error, ERROR_UNSUPPORTED, "it is a PDB 2.0 file; only MSF 7 is read");
    return error_set(error, ERROR_MALFORMED, "it is not a PDB file");
}

/* The first block lists the blocks that list the directory's blocks. */
static bool read_directory(struct msf *msf, struct bytes head, struct error *error)
{
    struct cursor in = cursor_at(head, sizeof msf_signature);
    msf->block_size = cursor_u32(&in);
    cursor_skip(&in, sizeof(uint32_t)); /* the map of free blocks */
    uint64_t full_size = (uint64_t)cursor_u32(&in) * msf->block_size;
    uint32_t directory_size = cursor_u32(&in);
    cursor_skip(&in, sizeof(uint32_t));
    if (in.overrun || msf->block_size < MIN_BLOCK_SIZE || msf->block_size > MAX_BLOCK_SIZE ||
        (msf->block_size & (msf->block_size - 1)) != 0)
        return msf_damaged(error, "header");
    if (msf_file_size(msf) < full_size)
        return error_set(error, ERROR_MALFORMED,
                         "the PDB is cut short: %" PRIu64 " of %" PRIu64 " bytes",
                         msf_file_size(msf), full_size);

    uint64_t block_count = ((uint64_t)directory_size + msf->block_size - 1) / msf->block_size;
    struct stream list = take_stream(msf, &in, (uint32_t)(block_count * sizeof(uint32_t)));
    struct stream directory = {directory_size};
    bool is_read = read_part(msf, list, 0, list.size, &directory.blocks, error) &&
                   read_part(msf, directory, 0, directory.size, &msf->directory, error);
    msf_release(directory.blocks);
    return is_read;
}

static bool list_streams(struct msf *msf, struct error *error)
{
    struct cursor in = cursor_over(msf->directory);
    msf->stream_count = cursor_u32(&in);
    struct cursor sizes = cursor_over(cursor_bytes(&in, msf->stream_count * sizeof(uint32_t)));
    if (in.overrun)
        return msf_damaged(error, "directory");
    msf->streams = memory_alloc((size_t)msf->stream_count + 1, sizeof *msf->streams);
    for (uint32_t i = 0; i < msf->stream_count; i++) {
        uint32_t size = cursor_u32(&sizes);
        msf->streams[i] = take_stream(msf, &in, size == DELETED_STREAM ? 0 : size);
    }
    return !in.overrun || msf_damaged(error, "directory");
}

struct msf *msf_open(const struct source *source, struct error *error)
{
    uint8_t buffer[MIN_BLOCK_SIZE];
    struct bytes head;
    if (!source_read(source, 0, buffer, sizeof buffer, &head, error) ||
        !msf_check_signature(head, error))
        return NULL;
    struct msf *msf = memory_alloc(1, sizeof *msf);
    msf->source = source;
    if (read_directory(msf, head, error) && list_streams(msf, error))
        return msf;
    msf_close(msf);
    return NULL;
}

void msf_close(struct msf *msf)
{
    if (!msf)
        return;
    msf_release(msf->directory);
    free(msf->streams);
    free(msf);
}
