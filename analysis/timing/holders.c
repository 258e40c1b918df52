#include "analysis/timing/holders.h"

static bool is_same(const struct holder *a, const struct holder *b)
{
    return a->thread == b->thread && holder_driver(a) == holder_driver(b);
}

void holders_insert(struct holders *holders, const struct holder *holder, int64_t time)
{
    struct holder *largest = holders->largest;
    size_t at = 0;
    while (at + 1 < COUNT_OF(holders->largest) && holder_is_known(&largest[at]) &&
           !is_same(&largest[at], holder))
        at++;
    if (is_same(&largest[at], holder)) {
        if (largest[at].time > time)
            holder = &largest[at];
        time += largest[at].time;
    }
    if (time < largest[at].time)
        return;
    struct holder added = {holder->thread, holder->routine, time, holder->priority};
    for (; at > 0 && largest[at - 1].time < time; at--)
        largest[at] = largest[at - 1];
    largest[at] = added;
}

void holders_add_all(struct holders *holders, const struct holders *others, int64_t most)
{
    int64_t left = MIN(others->time, most);
    for (size_t i = 0; i < COUNT_OF(others->largest) && holder_is_known(&others->largest[i]); i++) {
        const struct holder *holder = &others->largest[i];
        int64_t time = MIN(holder->time, left);
        if (left == 0 && holder->time > 0)
            break;
        holders_add(holders, holder, time);
        left -= time;
    }
    holders->time += left;
}
