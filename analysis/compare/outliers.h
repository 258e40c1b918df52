/* The runs that are so unlike the others of their side that a gate sets them aside. */
#pragma once

#include "analysis/compare/judgement.h"

enum run_use {
    RUN_JUDGED,
    RUN_SLOW,
    RUN_FAST,
    RUN_UNMATCHED, /* its group has no judged run on the other side */
};

struct outliers {
    enum run_use *uses;   /* by run */
    size_t *groups;       /* the design's */
    struct design design; /* of the runs that are judged */
    size_t count;         /* of RUN_SLOW and RUN_FAST */
    size_t slow[SIDES];
    /* The new side is slow more often than chance allows, so no run is set aside. */
    bool is_slow_more_often;
};

/* Never NULL. It borrows the design's `sides`. */
struct outliers *outliers_find(const struct design *design, const double *values,
                               struct gate_rule rule);
void outliers_free(struct outliers *outliers);
