#include "analysis/interrupts.h"

int64_t cover_reach_back(struct interrupt_cover *cover, int64_t start, struct span range)
{
    int64_t in_open_run = 0;
    if (cover->top - cover->bottom > UNCOVERED_CAPACITY) {
        cover->bottom = cover->top - UNCOVERED_CAPACITY;
        cover->has_forgotten = true;
    }
    for (; cover->top > cover->bottom; cover->top--) {
        struct uncovered_stretch *stretch = &cover->ring[cover->top % UNCOVERED_CAPACITY];
        if (stretch->span.end <= start)
            return in_open_run;
        struct span taken = {MAX(stretch->span.start, start), stretch->span.end};
        int64_t *total = taken.start >= cover->run_start ? &in_open_run : &stretch->owner->dpc_isr;
        *total += span_length(span_clip(taken, range));
        stretch->span.end = taken.start;
        if (span_length(stretch->span) > 0)
            return in_open_run;
    }
    cover->too_long += cover->has_forgotten;
    cover->has_forgotten = false;
    return in_open_run;
}
