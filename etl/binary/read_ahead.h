/*
 * Makes a pass's batches on another thread, while the caller analyses earlier ones. Merging the
 * CPUs' events cannot be split among threads, but it can overlap with the analysis.
 */
#pragma once

#include "etl/binary/interleave.h"

typedef enum trace_step batch_maker(void *state, struct event_room room, struct batch *batch,
                                    struct error *error);

struct read_ahead;

/*
 * The batches must fit the room and have no facts, and their stacks must have no names. Until it is
 * stopped, only the new thread may use `state`. Returns NULL if no thread can be started.
 */
struct read_ahead *read_ahead_start(batch_maker *source, void *state, uint32_t wanted);
/* As trace_next(). It joins the source's batches, or splits those with many frames. */
enum trace_step read_ahead_next(struct read_ahead *ahead, struct batch *batch, struct error *error);
/* Also frees it. NULL is allowed. */
void read_ahead_stop(struct read_ahead *ahead);
