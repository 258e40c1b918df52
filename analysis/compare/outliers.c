/* Distances are between logarithms, since hosts and disturbances change a time by some factor. */
#include "analysis/compare/outliers.h"

#include "base/array.h"
#include "base/macros.h"

#include <math.h>

#define CLEAR_SHARE 0.25 /* by which an outlier differs, unless the gate is much finer */
#define CLEAR_SDS 5.0    /* of the other runs */

struct search {
    const struct design *design;
    double *logs;
    double *distances; /* from what is usual for the run's group and side */
    size_t runs[SIDES];
    enum run_use *uses;
};

static bool is_in(const struct design *design, size_t run, size_t group, enum side side)
{
    return design->groups[run] == group && design->sides[run] == side;
}

/* `side` is SIDES for both; the new side's are then lowered by `change`. */
static double group_median(const struct search *search, size_t group, enum side side, double change)
{
    const struct design *design = search->design;
    UT_array logs = ARRAY_OF(double);
    for (size_t run = 0; run < design->run_count; run++) {
        if (design->groups[run] == group && (side == SIDES || design->sides[run] == side))
            *(double *)array_push(&logs) =
                search->logs[run] - (design->sides[run] == SIDE_NEW ? change : 0);
    }
    double median = lower_median(array_first(&logs), array_count(&logs));
    array_free(&logs);
    return median;
}

/* One change for all groups, so that a group with one run a side can have an outlier too. */
static void find_distances(struct search *search)
{
    const struct design *design = search->design;
    double *by_group = memory_alloc(design->group_count, sizeof *by_group);
    for (size_t group = 0; group < design->group_count; group++)
        by_group[group] =
            group_median(search, group, SIDE_NEW, 0) - group_median(search, group, SIDE_BASE, 0);
    double change = lower_median(by_group, design->group_count);
    for (size_t group = 0; group < design->group_count; group++)
        by_group[group] = group_median(search, group, SIDES, change);
    for (size_t run = 0; run < design->run_count; run++) {
        if (design->groups[run] == NO_GROUP)
            continue;
        search->distances[run] = search->logs[run] - by_group[design->groups[run]] -
                                 (design->sides[run] == SIDE_NEW ? change : 0);
        search->runs[design->sides[run]]++;
    }
    free(by_group);
}

/* Infinite if too few runs are left to tell. */
static double sd_of_the_rest(const struct search *search)
{
    const struct design *design = search->design;
    double squares = 0;
    double freedom = -(double)design->group_count - 1;
    for (size_t run = 0; run < design->run_count; run++) {
        if (design->groups[run] != NO_GROUP && search->uses[run] == RUN_JUDGED) {
            squares += search->distances[run] * search->distances[run];
            freedom++;
        }
    }
    return freedom >= 2 ? sqrt(squares / freedom) : (double)INFINITY;
}

static void mark_far_runs(struct search *search, const double *values, struct gate_rule rule)
{
    size_t count = search->design->run_count;
    double share = rule.share > 0 ? fmin(CLEAR_SHARE, 5 * rule.share) : CLEAR_SHARE;
    for (size_t run = 0; run < count; run++) {
        double distance = search->distances[run];
        double usual = exp(search->logs[run] - distance);
        if (fabs(distance) > log1p(share) && fabs(values[run] - usual) > rule.least)
            search->uses[run] = distance > 0 ? RUN_SLOW : RUN_FAST;
    }
    /* Each run that proves to be ordinary adds to the noise, and so may clear another. */
    for (bool has_cleared = true; has_cleared;) {
        double limit = CLEAR_SDS * sd_of_the_rest(search);
        has_cleared = false;
        for (size_t run = 0; run < count; run++) {
            if (search->uses[run] != RUN_JUDGED && fabs(search->distances[run]) <= limit) {
                search->uses[run] = RUN_JUDGED;
                has_cleared = true;
            }
        }
    }
}

/* If several runs of one group agree, it is the build that differs there. */
static void clear_agreeing_runs(struct search *search, size_t group, enum side side)
{
    const struct design *design = search->design;
    size_t runs = 0;
    size_t far = 0;
    for (size_t run = 0; run < design->run_count; run++) {
        runs += is_in(design, run, group, side);
        far += is_in(design, run, group, side) && search->uses[run] != RUN_JUDGED;
    }
    for (size_t run = 0; run < design->run_count && far > 1 && 2 * far > runs; run++) {
        if (is_in(design, run, group, side))
            search->uses[run] = RUN_JUDGED;
    }
}

static size_t count_uses(const struct search *search, enum side side, enum run_use use)
{
    size_t count = 0;
    for (size_t run = 0; run < search->design->run_count; run++)
        count += design_has_on(search->design, run, side) && search->uses[run] == use;
    return count;
}

static void clear_marks(struct search *search, enum side side, enum run_use use)
{
    for (size_t run = 0; run < search->design->run_count; run++) {
        if (design_has_on(search->design, run, side) && search->uses[run] == use)
            search->uses[run] = RUN_JUDGED;
    }
}

/*
 * A disturbance only adds time. So where a side's fast runs are more than a few, they may well be
 * its sound ones, and setting them aside could hide a regression.
 */
static void clear_common_runs(struct search *search, enum side side)
{
    size_t fast = count_uses(search, side, RUN_FAST);
    bool are_most_far = 2 * (fast + count_uses(search, side, RUN_SLOW)) >= search->runs[side];
    if (are_most_far || 5 * fast > search->runs[side])
        clear_marks(search, side, RUN_FAST);
    if (are_most_far)
        clear_marks(search, side, RUN_SLOW);
    for (size_t group = 0; group < search->design->group_count; group++)
        clear_agreeing_runs(search, group, side);
}

static void form_design(struct outliers *outliers, const struct design *all)
{
    for (size_t run = 0; run < all->run_count; run++)
        outliers->groups[run] = outliers->uses[run] == RUN_JUDGED ? all->groups[run] : NO_GROUP;
    outliers->design = design_form(all->run_count, all->sides, outliers->groups, all->group_count);
    for (size_t run = 0; run < all->run_count; run++) {
        outliers->count += outliers->uses[run] != RUN_JUDGED;
        if (outliers->uses[run] == RUN_JUDGED && outliers->groups[run] == NO_GROUP)
            outliers->uses[run] = RUN_UNMATCHED;
    }
}

struct outliers *outliers_find(const struct design *design, const double *values,
                               struct gate_rule rule)
{
    size_t count = design->run_count;
    struct outliers *outliers = NEW(struct outliers, memory_alloc(count, sizeof(enum run_use)),
                                    memory_alloc(count, sizeof(size_t)));
    struct search search = {design, memory_alloc(count, sizeof(double)),
                            memory_alloc(count, sizeof(double)), .uses = outliers->uses};
    for (size_t run = 0; run < count; run++)
        search.logs[run] = log(fmax(values[run], 1));
    find_distances(&search);
    mark_far_runs(&search, values, rule);
    for (enum side side = 0; side < SIDES; side++)
        outliers->slow[side] = count_uses(&search, side, RUN_SLOW);
    outliers->is_slow_more_often = fisher_tail(outliers->slow, search.runs) <= ERROR_RATE;
    for (enum side side = 0; side < SIDES; side++)
        clear_common_runs(&search, side);
    if (outliers->is_slow_more_often)
        memset(outliers->uses, 0, count * sizeof *outliers->uses);
    form_design(outliers, design);
    free(search.logs);
    free(search.distances);
    return outliers;
}

void outliers_free(struct outliers *outliers)
{
    if (!outliers)
        return;
    free(outliers->uses);
    free(outliers->groups);
    free(outliers);
}
