#include "etl/container/source.h"

#include "base/memory.h"
#include "base/platform.h"

struct source {
    int file; /* -1 for memory */
    const uint8_t *memory;
    uint64_t size;
};

struct source *source_from_file(int file, uint64_t size)
{
    return NEW(struct source, .file = file, .size = size);
}

struct source *source_from_memory(struct bytes bytes)
{
    return NEW(struct source, -1, bytes.data, bytes.size);
}

void source_close(struct source *source)
{
    if (source)
        platform_close(source->file);
    free(source);
}

uint64_t source_size(const struct source *source)
{
    return source->size;
}

bool source_read(const struct source *source, uint64_t offset, void *buffer, size_t size,
                 struct bytes *read, struct error *error)
{
    uint64_t available = offset < source->size ? source->size - offset : 0;
    *read = (struct bytes){buffer, (size_t)MIN(size, available)};
    if (read->size == 0)
        return true;
    if (source->memory) {
        memcpy(buffer, source->memory + offset, read->size);
        return true;
    }
    int64_t count = platform_read_at(source->file, offset, buffer, read->size);
    if (count < 0)
        return error_from_errno(error, "cannot read");
    if ((size_t)count < read->size)
        return error_set(error, ERROR_SYSTEM, "the file shrank while it was being read");
    return true;
}
