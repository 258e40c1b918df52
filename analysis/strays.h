/* The samples in a CPU's open span that name another thread than the one that is running. */
#ifndef ANALYSIS_STRAYS_H
#define ANALYSIS_STRAYS_H

#include "analysis/account.h"

struct stray {
    struct account *account;
    int64_t weight;
    uint64_t well_inside;
};

struct strays {
    UT_array items;
    size_t merge_at;
};

#define NO_STRAYS ((struct strays){ARRAY_OF(struct stray)})

/* The list stays as short as the threads are few, however long the span. */
void strays_add(struct strays *strays, struct stray stray);

#endif
