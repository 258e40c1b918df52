#include "etl/container/source.h"

#include "base/memory.h"
#include "base/platform.h"

#include <stdatomic.h>

struct source {
    int file; /* -1 for memory */
    const uint8_t *memory;
    uint64_t size;
    atomic_uint other_owners;
};

struct source *source_from_file(int file, uint64_t size)
{
    return NEW(struct source, .file = file, .size = size);
}

struct source *source_from_path(const char *path, struct error *error)
{
    struct file_status status;
    bool exists = platform_path_status(path, &status);
    /* Checked first, since opening a pipe waits for a writer. */
    if (exists && status.kind != FILE_REGULAR) {
        error_set(error, ERROR_SYSTEM, "it is a folder, a pipe or a device");
        return NULL;
    }
    int file = exists ? platform_open(path) : -1;
    if (file >= 0)
        return source_from_file(file, status.size);
    error_from_errno(error, "cannot open it");
    return NULL;
}

struct source *source_from_memory(struct bytes bytes)
{
    return NEW(struct source, -1, bytes.data, bytes.size);
}

struct source *source_share(struct source *source)
{
    atomic_fetch_add(&source->other_owners, 1);
    return source;
}

void source_close(struct source *source)
{
    if (!source || atomic_fetch_sub(&source->other_owners, 1) > 0)
        return;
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
