/* Copies a stream that can be read only once into a temporary file, to give it random access. */
#pragma once

#include "etl/trace.h"

enum {
    SPOOL_BLOCK_SIZE = 256 * 1024
};

/* How many more bytes may be unpacked from one input file. It guards against zip bombs. */
struct unpack_limit {
    uint64_t left;
    struct progress progress;
};

struct unpack_limit unpack_limit_for(uint64_t packed_size, struct progress progress);
/* Deducts `size`. If less than that is left, it fails with an error that states the limit. */
bool unpack_limit_use(struct unpack_limit *limit, uint64_t size, struct error *error);

/* Reads up to SPOOL_BLOCK_SIZE bytes. Returns the count, 0 at the end, or -1 with `error` set. */
typedef int64_t block_reader(void *context, uint8_t *block, struct error *error);

/*
 * Returns the temporary file, which the caller closes, or NULL. If `read` fails with
 * ERROR_MALFORMED after giving some bytes, those are the result, and a diagnostic says so.
 * Without `diagnostics`, only a whole file is a result.
 */
struct source *spool(block_reader *read, void *context, struct unpack_limit *limit,
                     struct diagnostics *diagnostics, struct error *error);
