/*
 * The one rule for DPCs and ISRs inside each other: each moment belongs to the innermost.
 *
 * Windows logs them when they end, so the inner ones come first, and an outer one gets only the
 * time that they left uncovered. A CPU therefore remembers its latest uncovered spans.
 */
#pragma once

#include "base/clock.h"

enum {
    UNCOVERED_CAPACITY = 1024
};

struct uncovered {
    struct span span;
    const struct thread *thread; /* that was switched in at the time; may be NULL */
};

struct nesting {
    int64_t counted_to; /* the CPU's latest switch, or the end of its latest DPC or ISR */
    /* A stack of the entries after `bottom`, up to `top`. The ring holds only the latest. */
    uint64_t top;
    uint64_t bottom;
    bool has_forgotten;
    uint64_t overlong; /* DPCs and ISRs that began before all that is remembered */
    struct uncovered ring[UNCOVERED_CAPACITY];
};

/* No DPC or ISR so far covers the time from `counted_to` to `until`. */
static inline void nesting_leave_uncovered(struct nesting *nesting, int64_t until,
                                           const struct thread *thread)
{
    if (until > nesting->counted_to)
        nesting->ring[++nesting->top % UNCOVERED_CAPACITY] =
            (struct uncovered){{nesting->counted_to, until}, thread};
}

/* Takes the latest uncovered span that lies after `start`. False when none is left. */
bool nesting_take_uncovered(struct nesting *nesting, int64_t start, struct uncovered *taken);
