/* Reads, decompresses and decodes buffers on other threads, shortly before they are needed. */
#pragma once

#include "etl/binary/chunk.h"
#include "etl/binary/index.h"

struct prefetcher;

/* Borrows the index and the decoder. `jobs` counts the calling thread. */
struct prefetcher *prefetcher_start(const struct buffer_index *index, struct decoder *decoder,
                                    unsigned jobs);
void prefetcher_stop(struct prefetcher *prefetcher);

/* As chunk_decode(). Each buffer may be taken once, in any order. */
bool prefetcher_take(struct prefetcher *prefetcher, const struct buffer *buffer,
                     struct chunk *chunk, struct error *error);
