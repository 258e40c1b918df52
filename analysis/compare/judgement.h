/* The gate's rule for one row. */
#pragma once

#include "analysis/compare/statistics.h"

#include <math.h>

/* From the mildest to the one that outranks the rest. */
enum outcome_kind {
    OUTCOME_NOT_JUDGED,
    OUTCOME_NO_CHANGE,
    OUTCOME_IMPROVEMENT,
    OUTCOME_UNFIT,
    OUTCOME_REGRESSION,
};

struct gate_rule {
    double share; /* of the base, by which a row may grow */
    double least; /* a smaller change never counts */
};

static inline double gate_threshold(struct gate_rule rule, double base)
{
    return fmax(rule.share * base, rule.least);
}

struct judgement {
    enum outcome_kind outcome;
    double threshold;
    /* The one-sided 95% bounds of the change. Both equal it if the noise is unknown. */
    double lower;
    double upper;
    bool is_too_noisy;
    size_t runs_needed; /* a side, if it is; 0 if no number would do */
};

/*
 * Any one row can fail a gate, so the lower bound has Bonferroni's correction for `rows_judged`. A
 * pass needs every row, so the upper bound has none. Give 0 if the row is not judged.
 */
struct judgement judge_change(const struct estimate *estimate, struct gate_rule rule,
                              size_t rows_judged, size_t runs_a_side);
