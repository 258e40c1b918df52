/* What the views of latency and of critical paths have in common. */
#pragma once

#include "analysis/stacks/profile.h"
#include "cli/options/arguments.h"
#include "cli/output/document.h"

/* Stands for the sampler's own interrupt in a list of drivers. */
#define TRACER_LABEL "(tracer)"

enum {
    DEFAULT_WORST = 10,
    MOST_WORST = 1000,
};

/* From --top, for a list of the worst or the longest. */
size_t worst_limit(const struct arguments *arguments, size_t by_default);

/* Both are unknown for NULL. */
struct cell cell_tid(const struct thread *thread);
struct cell cell_pid(const struct thread *thread);

/* Its name, or else its number. Only the second takes WAIT_REASON_UNKNOWN. */
struct shown show_wait_reason(uint8_t reason);
struct cell cell_wait_reason(uint8_t reason);

/* "module!function", once a profile has found it. */
static inline const char *routine_name(const struct asked_routine *routine)
{
    return frame_procedure(routine->found->frame)->name;
}

/* Says that the driver framework stands for other drivers, if `driver` is that. It may be NULL. */
void document_framework(struct document *document, const char *driver);
