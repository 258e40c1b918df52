/* Makes a source of bytes that can be read only once, by way of a temporary file. */
#ifndef ETL_CONTAINER_SPOOL_H
#define ETL_CONTAINER_SPOOL_H

#include "etl/trace.h"

enum {
    SPOOL_BLOCK_SIZE = 256 * 1024
};

/* What unpacking one file may write in all. */
struct unpack_limit {
    uint64_t left;
    struct progress progress;
};

struct unpack_limit unpack_limit_for(uint64_t packed_size, struct progress progress);
/* False, with the limit's name, once it is used up. */
bool unpack_limit_use(struct unpack_limit *limit, uint64_t size, struct error *error);

/* Fills some of a block and returns how much, or 0 at the end, or -1 with `error` set. */
typedef int64_t block_reader(void *context, uint8_t *block, struct error *error);

/*
 * If the reader finds its input malformed after giving some bytes, those are the result, and
 * `warnings` says so.
 */
struct source *spool(block_reader *read, void *context, struct unpack_limit *limit,
                     struct diagnostics *diagnostics, struct error *error);

#endif
