/* The gate's rule for one row. */
#pragma once

#include "analysis/compare/statistics.h"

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

struct judgement {
    enum outcome_kind outcome;
    double threshold;
    double margin; /* from the change to either one-sided 95% bound; 0 if noise is unknown */
    bool is_too_noisy;
    size_t runs_needed; /* a side, if it is; 0 if no number would do */
};

/* The bounds have Bonferroni's correction for `rows_judged`. Give 0 if the row is not judged. */
struct judgement judge_change(const struct estimate *estimate, struct gate_rule rule,
                              size_t rows_judged, size_t runs_a_side);
