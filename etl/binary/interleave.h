/* Merges the CPUs' streams into batches, in any `enum trace_order`. */
#pragma once

#include "etl/binary/stream.h"

struct interleaver;

/* The caller's memory for a batch's events. It must hold at least one. */
struct event_room {
    struct event *next;
    struct event *end;
};

/* Borrows the pass, and the array of struct etl_file *. */
struct interleaver *interleaver_create(const UT_array *files, struct pass *pass, uint32_t wanted,
                                       enum trace_order order);
void interleaver_free(struct interleaver *interleaver);

/* As trace_next(), but it never returns TRACE_AGAIN. Merged events are put in the room. */
enum trace_step interleaver_next(struct interleaver *interleaver, struct event_room room,
                                 struct batch *batch, struct error *error);
