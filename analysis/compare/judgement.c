#include "analysis/compare/judgement.h"

#include "base/macros.h"

#include <math.h>

#define ERROR_RATE 0.05

enum {
    MOST_RUNS = 100 * 1000
};

/* How many runs a side would bring the margin under `margin`, if the noise stays as it is. */
static size_t runs_for_margin(const struct estimate *estimate, double margin, double tail,
                              size_t runs)
{
    size_t too_few = runs;
    size_t enough = MOST_RUNS;
    while (too_few + 1 < enough) {
        size_t middle = (size_t)ceil(sqrt((double)too_few * (double)(enough - 1) + 1));
        middle = MIN(middle, enough - 1);
        double growth = (double)middle / (double)runs;
        if (student_quantile(tail, (estimate->freedom + 1) * growth - 1) *
                estimate->standard_error / sqrt(growth) <
            margin)
            enough = middle;
        else
            too_few = middle;
    }
    return enough < MOST_RUNS ? enough : 0;
}

struct judgement judge_change(const struct estimate *estimate, struct gate_rule rule,
                              size_t rows_judged, size_t runs_a_side)
{
    double tail = ERROR_RATE / (double)MAX(rows_judged, 1);
    double change = estimate->change;
    double threshold = fmax(rule.share * estimate->means[SIDE_BASE], rule.least);
    double margin = estimate->has_error
                        ? student_quantile(tail, estimate->freedom) * estimate->standard_error
                        : 0;
    struct judgement judgement = {OUTCOME_NO_CHANGE, threshold, margin};
    if (rows_judged == 0) {
        judgement.outcome = OUTCOME_NOT_JUDGED;
    } else if (change > threshold && change - margin > 0) {
        judgement.outcome = OUTCOME_REGRESSION;
    } else if (change < -threshold && change + margin < 0) {
        judgement.outcome = OUTCOME_IMPROVEMENT;
    } else if (margin > 0 && change + margin >= 2 * threshold) {
        judgement.outcome = OUTCOME_UNFIT;
        judgement.is_too_noisy = true;
        judgement.runs_needed =
            runs_for_margin(estimate, fmax(change, 2 * threshold - change), tail, runs_a_side);
    }
    return judgement;
}
