#include "etl/container/spool.h"

#include "base/platform.h"

#include <inttypes.h>

enum {
    /* Real traces shrink 5 to 30 times. */
    MAX_EXPANSION = 250,
    ALWAYS_ALLOWED_MB = 256,
};

struct unpack_limit unpack_limit_for(uint64_t packed_size, struct progress progress)
{
    uint64_t expanded = MIN(packed_size, UINT64_MAX / MAX_EXPANSION) * MAX_EXPANSION;
    return (struct unpack_limit){MAX(expanded, (uint64_t)ALWAYS_ALLOWED_MB << 20), progress};
}

bool unpack_limit_use(struct unpack_limit *limit, uint64_t size, struct error *error)
{
    if (size > limit->left)
        return error_set(error, ERROR_UNSUPPORTED,
                         "it unpacks past the limit of %d times its size (or %d MB); if that is "
                         "right, unpack it first",
                         MAX_EXPANSION, ALWAYS_ALLOWED_MB);
    limit->left -= size;
    return true;
}

struct source *spool(block_reader *read, void *context, struct unpack_limit *limit,
                     struct diagnostics *diagnostics, struct error *error)
{
    int file = platform_open_temporary();
    bool is_ok = file >= 0 || error_from_errno(error, "cannot make a temporary file in TMPDIR");
    uint8_t *block = memory_alloc(SPOOL_BLOCK_SIZE, 1);
    uint64_t size = 0;
    int64_t count = 0;
    while (is_ok && (count = read(context, block, error)) > 0) {
        is_ok = unpack_limit_use(limit, (uint64_t)count, error) &&
                (platform_write(file, block, (size_t)count) ||
                 error_from_errno(error, "cannot write a temporary file in TMPDIR"));
        size += (uint64_t)count;
        progress_report(&limit->progress, "unpacking", size, 0);
    }
    free(block);
    if (diagnostics && count < 0 && size > 0 && error->kind == ERROR_MALFORMED)
        diagnostics_add(diagnostics, DIAGNOSTIC_DAMAGED_ARCHIVE,
                        "%s; the %" PRIu64 " bytes unpacked before that are used", error->message,
                        size);
    else if (count < 0)
        is_ok = false;
    if (is_ok)
        return source_from_file(file, size);
    platform_close(file);
    return NULL;
}
