/*
 * How much of each run DPCs and ISRs cover, with nested ones counted once.
 *
 * A record comes at the end of its span, so an outer span arrives after those inside it, and a
 * threaded DPC can reach back past a switch. A CPU therefore remembers its latest stretches that
 * nothing has covered yet, and each span takes from those.
 */
#ifndef ANALYSIS_INTERRUPTS_H
#define ANALYSIS_INTERRUPTS_H

#include "analysis/figures.h"
#include "base/macros.h"

#include <stddef.h>

enum {
    UNCOVERED_CAPACITY = 1024
};

struct uncovered_stretch {
    struct span span;
    struct figures *owner;
};

/* Starts zeroed. */
struct interrupt_cover {
    int64_t frontier;  /* nothing after it is covered */
    int64_t run_start; /* of the open run */
    struct figures *runner;
    int64_t in_open_run; /* it becomes the runner's only if the span proves to be a run */
    /* The stretches after `bottom`, up to `top`, are uncovered; the ring holds the latest. */
    uint64_t top;
    uint64_t bottom;
    bool has_forgotten;
    uint64_t too_long; /* spans that reached back past all that is remembered */
    struct uncovered_stretch ring[UNCOVERED_CAPACITY];
};

static inline void cover_remember(struct interrupt_cover *cover, int64_t until)
{
    if (until > cover->frontier)
        cover->ring[++cover->top % UNCOVERED_CAPACITY] =
            (struct uncovered_stretch){{cover->frontier, until}, cover->runner};
}

/* Covers the remembered stretches after `start`, and returns the open run's part of them. */
int64_t cover_reach_back(struct interrupt_cover *cover, int64_t start, struct span range);

/* Returns how much of the open run, within `range`, only this span covers. */
static inline int64_t cover_add(struct interrupt_cover *cover, struct span span, struct span range)
{
    int64_t covered = 0;
    if (span.start < cover->frontier) {
        covered = cover_reach_back(cover, span.start, range);
        span.start = cover->frontier;
    } else {
        cover_remember(cover, span.start);
    }
    covered += span_length(span_clip(span, range));
    cover->in_open_run += covered;
    cover->frontier = span.end;
    return covered;
}

/* At a switch. `next` is NULL if the new thread is unknown. */
static inline void cover_switch(struct interrupt_cover *cover, int64_t time, bool ends_run,
                                struct figures *next)
{
    if (ends_run) {
        cover->runner->dpc_isr += cover->in_open_run;
        cover_remember(cover, time);
    } else {
        cover->bottom = cover->top;
        cover->has_forgotten = false;
    }
    cover->frontier = cover->run_start = time;
    cover->runner = next;
    cover->in_open_run = 0;
}

#endif
