/*
 * The schedule as the text of Linux's ftrace, from which Perfetto fills its tables `sched` and
 * `thread_state`. A line must say who runs next, but a break shows only at its end, so this takes
 * two replays.
 */
#pragma once

#include "analysis/model/replay.h"
#include "analysis/model/selection.h"
#include "cli/output/json_writer.h"

struct ftrace;

/* Borrows the scope. `range` is the part of its range that is written. */
struct ftrace *ftrace_create(const struct scope *scope, struct range range);
void ftrace_free(struct ftrace *ftrace);

/* For the first replay, which writes nothing. */
struct consumer ftrace_read_ahead(struct ftrace *ftrace);
/* After that: whether some line will name the thread. One that only wakes need not be selected. */
bool ftrace_names_thread(const struct ftrace *ftrace, const struct thread *thread);
bool ftrace_has_wakes(const struct ftrace *ftrace);
/* For the second replay. It adds the lines to the text that is open in `json`. */
struct consumer ftrace_writer(struct ftrace *ftrace, struct json_writer *json);
