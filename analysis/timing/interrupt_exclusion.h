/*
 * Takes DPC and ISR time out of an analysis that adds up runs over time, as usage_adjust() does for
 * the totals. Such an analysis has *cuts*: the times at which it starts a new sum.
 */
#pragma once

#include "analysis/model/replay.h"
#include "analysis/usage/usage.h"

/* Both get the context of the analysis's consumer. */
struct exclusion_handlers {
    /* The first cut after `time`, or INT64_MAX. */
    int64_t (*next_cut)(void *context, int64_t time);
    /* Takes `length` from the thread's CPU Usage, in the sum that holds `time`. */
    void (*exclude)(void *context, const struct thread *thread, int64_t time, int64_t length);
};

/*
 * If the usage excludes that time, replaces `consumer` with one that also calls the handlers.
 * Otherwise it returns NULL. The consumer must have `sample` and `run`, and may have `finish`.
 */
struct interrupt_exclusion *interrupt_exclusion_create(const struct usage *usage,
                                                       struct consumer *consumer,
                                                       struct exclusion_handlers handlers);
void interrupt_exclusion_free(struct interrupt_exclusion *exclusion);
