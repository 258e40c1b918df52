/* Perfetto's process and thread IDs. It has no lifetimes, so each ID must mean one thing. */
#pragma once

#include "analysis/model/machine.h"

enum {
    /* Tracks that are no real process or thread, and later lifetimes of an ID, count from here. */
    MISSING_THREAD = 1000 * 1000 * 1000 - 1,
    CPU_TRACKS,
    INTERRUPT_TRACKS,
    SPARE_IDS,
};

struct track {
    int64_t pid;
    int64_t tid;
};

static inline int64_t track_id(const struct lifetime *life, bool is_first)
{
    return is_first && life->id < MISSING_THREAD ? life->id : SPARE_IDS + (int64_t)life->index;
}

/* For naming a process. With a TID of 0, Perfetto would take Idle for one of its threads. */
static inline struct track group_track(int64_t pid)
{
    return (struct track){pid, pid};
}

static inline struct track process_track(const struct process *process)
{
    return group_track(track_id(&process->life, process->life.span.start == ALL_TIME.start));
}

static inline struct track thread_track(const struct machine *machine, const struct thread *thread)
{
    bool is_first = thread_at(&machine->table, thread->life.id, ALL_TIME.start) == thread;
    return (struct track){process_track(thread->process).pid, track_id(&thread->life, is_first)};
}

static inline struct track cpu_track(int64_t cpu)
{
    return (struct track){CPU_TRACKS, CPU_TRACKS + cpu};
}

/* Slices on one track must nest, and an ISR can outlast the DPC that it interrupts. */
static inline struct track interrupt_track(int64_t cpu, bool is_isr)
{
    return (struct track){INTERRUPT_TRACKS, 2 * (CPU_TRACKS + cpu) + is_isr};
}
