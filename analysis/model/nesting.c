#include "analysis/model/nesting.h"

#include "base/macros.h"

bool nesting_take_uncovered(struct nesting *nesting, int64_t start, struct uncovered *taken)
{
    if (nesting->top - nesting->bottom > UNCOVERED_CAPACITY) {
        nesting->bottom = nesting->top - UNCOVERED_CAPACITY;
        nesting->has_forgotten = true;
    }
    if (nesting->top == nesting->bottom) {
        nesting->overlong += nesting->has_forgotten;
        nesting->has_forgotten = false;
        return false;
    }
    struct uncovered *latest = &nesting->ring[nesting->top % UNCOVERED_CAPACITY];
    if (latest->span.end <= start)
        return false;
    *taken = (struct uncovered){{MAX(latest->span.start, start), latest->span.end}, latest->thread};
    latest->span.end = taken->span.start;
    if (span_length(latest->span) == 0)
        nesting->top--;
    return true;
}
