#include "etl/container/spool.h"

#include "base/platform.h"

#include <inttypes.h>

enum {
    /* Real traces shrink 5 to 30 times. */
    MAX_EXPANSION = 250,
    ALWAYS_ALLOWED_MB = 256,
};

struct allowance allowance_for(uint64_t packed_size, struct progress progress)
{
    uint64_t expanded = MIN(packed_size, UINT64_MAX / MAX_EXPANSION) * MAX_EXPANSION;
    return (struct allowance){MAX(expanded, (uint64_t)ALWAYS_ALLOWED_MB << 20), progress};
}

bool allowance_spend(struct allowance *allowance, uint64_t size, struct error *error)
{
    if (size > allowance->left)
        return error_set(error, ERROR_UNSUPPORTED,
                         "it unpacks past the limit of %d times its size (or %d MB); if that is "
                         "right, unpack it first",
                         MAX_EXPANSION, ALWAYS_ALLOWED_MB);
    allowance->left -= size;
    return true;
}

struct source *spool(block_reader *read, void *context, struct allowance *allowance,
                     struct diagnostics *diagnostics, struct error *error)
{
    int file = platform_open_temporary();
    bool is_sound = file >= 0 || error_from_errno(error, "cannot make a temporary file in TMPDIR");
    uint8_t *block = memory_alloc(SPOOL_BLOCK_SIZE, 1);
    uint64_t size = 0;
    int64_t count = 0;
    while (is_sound && (count = read(context, block, error)) > 0) {
        is_sound = allowance_spend(allowance, (uint64_t)count, error) &&
                   (platform_write(file, block, (size_t)count) ||
                    error_from_errno(error, "cannot write a temporary file in TMPDIR"));
        size += (uint64_t)count;
        progress_report(&allowance->progress, "unpacking", size, 0);
    }
    free(block);
    if (count < 0 && size > 0 && error->kind == ERROR_MALFORMED)
        diagnostics_add(diagnostics, DIAGNOSTIC_DAMAGED_ARCHIVE,
                        "%s; the %" PRIu64 " bytes unpacked before that are used", error->message,
                        size);
    else if (count < 0)
        is_sound = false;
    if (is_sound)
        return source_from_file(file, size);
    platform_close(file);
    return NULL;
}
