/* The samples since a CPU's last switch that name another thread than the one switched in. */
#ifndef ANALYSIS_USAGE_FOREIGN_SAMPLES_H
#define ANALYSIS_USAGE_FOREIGN_SAMPLES_H

#include "base/array.h"

#include <stdint.h>

struct foreign_sample {
    size_t account; /* the index of the named thread's */
    int64_t weight;
    uint64_t well_inside; /* how many of them are not near a switch */
};

struct foreign_samples {
    UT_array items;
    size_t merge_at; /* the count at which they are next merged */
};

#define NO_FOREIGN_SAMPLES ((struct foreign_samples){ARRAY_OF(struct foreign_sample)})

/* Samples of one account are merged now and then, so the list stays short however long the span. */
void foreign_samples_add(struct foreign_samples *samples, struct foreign_sample sample);

#endif
