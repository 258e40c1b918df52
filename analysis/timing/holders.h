/* Who had a CPU for a while: threads, and drivers with their DPCs and ISRs. */
#pragma once

#include "analysis/model/process_table.h"

/* A DPC's or an ISR's routine. Equal ones are the same object. */
struct routine {
    struct driver *driver;
    uint64_t address;
    int64_t time; /* one at which it had that address */
};

/* A thread or a driver. It is neither if it is unknown. */
struct holder {
    const struct thread *thread;
    const struct routine *routine; /* the main one of the driver's */
    int64_t time;
    int8_t priority; /* the thread's; may be PRIORITY_UNKNOWN */
};

/* Starts zeroed. */
struct holders {
    int64_t time;             /* of all of them */
    struct holder largest[3]; /* longest time first; unused places are unknown */
};

static inline bool holder_is_known(const struct holder *holder)
{
    return holder->thread || holder->routine;
}

static inline const struct driver *holder_driver(const struct holder *holder)
{
    return holder->routine ? holder->routine->driver : NULL;
}

void holders_insert(struct holders *holders, const struct holder *holder, int64_t time);

/*
 * Adds `time`, and not the holder's own. The holder must be known. One that is too small for the
 * list counts only in the total.
 */
static inline void holders_add(struct holders *holders, const struct holder *holder, int64_t time)
{
    holders->time += time;
    if (holder->routine && holder->routine == holders->largest[0].routine)
        holders->largest[0].time += time;
    else
        holders_insert(holders, holder, time);
}

/* Adds up to `most` of the others' time, from their largest. */
void holders_add_all(struct holders *holders, const struct holders *others, int64_t most);
