/* Merges the CPUs' streams into batches, in any `enum trace_order`. */
#pragma once

#include "etl/binary/stream.h"

struct interleaver;

/* Borrows the pass, and the array of struct etl_file *. */
struct interleaver *interleaver_create(const UT_array *files, struct pass *pass, uint32_t wanted,
                                       enum trace_order order);
void interleaver_free(struct interleaver *interleaver);

/* As trace_next(), but it never returns TRACE_AGAIN. */
enum trace_step interleaver_next(struct interleaver *interleaver, struct batch *batch,
                                 struct error *error);
