#include "analysis/compare/judgement.h"

#include "base/macros.h"

#include <math.h>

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

static double margin_of(const struct estimate *estimate, double tail)
{
    return estimate->has_error
               ? student_quantile(tail, estimate->freedom) * estimate->standard_error
               : 0;
}

/* Enough for the bound that is nearer to deciding, if the change stays as it is. */
static size_t runs_to_decide(const struct estimate *estimate, double threshold, double lower_tail,
                             size_t runs)
{
    double change = estimate->change;
    return change > threshold ? runs_for_margin(estimate, change, lower_tail, runs)
                              : runs_for_margin(estimate, 2 * threshold - change, ERROR_RATE, runs);
}

struct judgement judge_change(const struct estimate *estimate, struct gate_rule rule,
                              size_t rows_judged, size_t runs_a_side)
{
    double lower_tail = ERROR_RATE / (double)MAX(rows_judged, 1);
    double change = estimate->change;
    double threshold = gate_threshold(rule, estimate->means[SIDE_BASE]);
    struct judgement judgement = {OUTCOME_NO_CHANGE, threshold,
                                  change - margin_of(estimate, lower_tail),
                                  change + margin_of(estimate, ERROR_RATE)};
    if (rows_judged == 0) {
        judgement.outcome = OUTCOME_NOT_JUDGED;
    } else if (change > threshold && judgement.lower > 0) {
        judgement.outcome = OUTCOME_REGRESSION;
    } else if (change < -threshold && judgement.upper < 0) {
        judgement.outcome = OUTCOME_IMPROVEMENT;
    } else if (judgement.upper > change && judgement.upper >= 2 * threshold) {
        judgement.outcome = OUTCOME_UNFIT;
        judgement.is_too_noisy = true;
        judgement.runs_needed = runs_to_decide(estimate, threshold, lower_tail, runs_a_side);
    }
    return judgement;
}
