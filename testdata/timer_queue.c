#include "testdata/timer_queue.h"

#include <stdbool.h>

static bool is_before(struct timer a, struct timer b)
{
    if (a.time != b.time)
        return a.time < b.time;
    return a.kind != b.kind ? a.kind < b.kind : a.index < b.index;
}

void timer_queue_add(UT_array *timers, int64_t time, enum timer_kind kind, size_t index)
{
    struct timer timer = {time, kind, index};
    size_t at = array_count(timers);
    array_push(timers);
    struct timer *heap = array_first(timers);
    for (; at > 0 && is_before(timer, heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = timer;
}

struct timer timer_queue_pop(UT_array *timers)
{
    struct timer *heap = array_first(timers);
    size_t count = array_count(timers) - 1;
    struct timer first = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && is_before(heap[child + 1], heap[child]);
        if (!is_before(heap[child], heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    array_truncate(timers, count);
    return first;
}
