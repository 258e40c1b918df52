#include "analysis/compare/statistics.h"

#include "base/macros.h"
#include "base/memory.h"

#include <math.h>

enum {
    FEW_RUNS = 3
};

/* Welford's running mean and sum of squares. */
struct moments {
    double count;
    double mean;
    double squares;
};

struct group {
    struct moments sides[SIDES];
    double weight;
};

static void moments_add(struct moments *moments, double value)
{
    double distance = value - moments->mean;
    moments->mean += distance / ++moments->count;
    moments->squares += distance * (value - moments->mean);
}

static double variance_of(const struct moments *moments)
{
    return moments->squares / (moments->count - 1);
}

static void set_error(struct estimate *estimate, double variance, double freedom)
{
    estimate->has_error = true;
    estimate->standard_error = sqrt(variance);
    estimate->freedom = freedom;
}

/* Satterthwaite's sums, over the independent parts of a variance. */
struct variance_parts {
    double variance;
    double spread;
};

static void add_part(struct variance_parts *parts, double variance, double freedom)
{
    parts->variance += variance;
    parts->spread += variance * variance / freedom;
}

/* A few runs say too little of their own side's noise, so then both sides are taken to share it. */
static void add_group(struct variance_parts *parts, const struct group *group)
{
    const struct moments *base = &group->sides[SIDE_BASE];
    const struct moments *new = &group->sides[SIDE_NEW];
    double factor = group->weight * group->weight;
    if (fmin(base->count, new->count) == 1 || fmax(base->count, new->count) <= FEW_RUNS) {
        double freedom = base->count + new->count - 2;
        double pooled = (base->squares + new->squares) / freedom;
        add_part(parts, factor * pooled * (1 / base->count + 1 / new->count), freedom);
    } else {
        add_part(parts, factor * variance_of(base) / base->count, base->count - 1);
        add_part(parts, factor * variance_of(new) / new->count, new->count - 1);
    }
}

static void find_welch_error(struct estimate *estimate, const struct group *groups, size_t count)
{
    struct variance_parts parts = {0};
    for (size_t i = 0; i < count; i++)
        add_group(&parts, &groups[i]);
    set_error(estimate, parts.variance,
              parts.spread > 0 ? parts.variance * parts.variance / parts.spread : 1);
}

static void find_paired_error(struct estimate *estimate, const struct group *groups, size_t count)
{
    struct moments differences = {0};
    double squared_weights = 0;
    for (size_t i = 0; i < count; i++) {
        moments_add(&differences, groups[i].sides[SIDE_NEW].mean - groups[i].sides[SIDE_BASE].mean);
        squared_weights += groups[i].weight * groups[i].weight;
    }
    set_error(estimate, variance_of(&differences) * squared_weights, differences.count - 1);
}

/* `values` may be NULL, if only the counts and weights are wanted. The caller frees the groups. */
static struct group *add_up_groups(const struct design *design, const double *values)
{
    struct group *groups = memory_alloc(design->group_count, sizeof *groups);
    double total_weight = 0;
    for (size_t run = 0; run < design->run_count; run++) {
        if (design->groups[run] != NO_GROUP)
            moments_add(&groups[design->groups[run]].sides[design->sides[run]],
                        values ? values[run] : 0);
    }
    for (size_t i = 0; i < design->group_count; i++) {
        const struct moments *sides = groups[i].sides;
        groups[i].weight = 1 / (1 / sides[SIDE_BASE].count + 1 / sides[SIDE_NEW].count);
        total_weight += groups[i].weight;
    }
    for (size_t i = 0; i < design->group_count; i++)
        groups[i].weight /= total_weight;
    return groups;
}

struct design design_form(size_t run_count, const enum side *sides, size_t *groups,
                          size_t group_count)
{
    struct design design = {run_count, 0, sides, groups};
    struct {
        bool has[SIDES];
        size_t number;
    } *old = memory_alloc(group_count, sizeof *old);
    for (size_t run = 0; run < run_count; run++) {
        if (groups[run] != NO_GROUP)
            old[groups[run]].has[sides[run]] = true;
    }
    for (size_t i = 0; i < group_count; i++)
        old[i].number =
            old[i].has[SIDE_BASE] && old[i].has[SIDE_NEW] ? design.group_count++ : NO_GROUP;
    for (size_t run = 0; run < run_count; run++) {
        if (groups[run] != NO_GROUP)
            groups[run] = old[groups[run]].number;
    }
    free(old);
    return design;
}

size_t design_runs_on(const struct design *design, enum side side)
{
    size_t count = 0;
    for (size_t run = 0; run < design->run_count; run++)
        count += design_has_on(design, run, side);
    return count;
}

double *design_shares(const struct design *design)
{
    struct group *groups = add_up_groups(design, NULL);
    double *shares = memory_alloc(design->run_count, sizeof *shares);
    for (size_t run = 0; run < design->run_count; run++) {
        size_t group = design->groups[run];
        if (group != NO_GROUP)
            shares[run] = groups[group].weight / groups[group].sides[design->sides[run]].count;
    }
    free(groups);
    return shares;
}

struct estimate estimate_change(const struct design *design, const double *values)
{
    struct estimate estimate = {0};
    struct group *groups = add_up_groups(design, values);
    bool has_lone_pair = false;
    for (size_t i = 0; i < design->group_count; i++) {
        const struct moments *sides = groups[i].sides;
        has_lone_pair |= sides[SIDE_BASE].count == 1 && sides[SIDE_NEW].count == 1;
        for (size_t side = 0; side < SIDES; side++)
            estimate.means[side] += groups[i].weight * sides[side].mean;
    }
    estimate.change = estimate.means[SIDE_NEW] - estimate.means[SIDE_BASE];
    if (!has_lone_pair)
        find_welch_error(&estimate, groups, design->group_count);
    else if (design->group_count > 1)
        find_paired_error(&estimate, groups, design->group_count);
    free(groups);
    return estimate;
}

/* The regularised incomplete beta function, by the continued fraction of DLMF 8.17.22. */
static double incomplete_beta(double x, double a, double b)
{
    bool is_mirrored = x > (a + 1) / (a + b + 2);
    if (is_mirrored) {
        double other = a;
        x = 1 - x;
        a = b;
        b = other;
    }
    double fraction = 1;
    for (int term = 64; term > 0; term--) {
        int half = term / 2;
        double m = half;
        double top = term % 2 ? -(a + m) * (a + b + m) : m * (b - m);
        fraction = 1 + top * x / ((a + term - 1) * (a + term)) / fraction;
    }
    double value =
        exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b)) / (a * fraction);
    return is_mirrored ? 1 - value : value;
}

double student_quantile(double tail, double freedom)
{
    /* Past this the quantiles barely move, while the fraction needs ever more terms. */
    freedom = fmin(freedom, 1000);
    double low = 1e-3;
    double high = 1e9;
    for (int step = 0; step < 30; step++) {
        double middle = sqrt(low * high);
        if (incomplete_beta(freedom / (freedom + middle * middle), freedom / 2, 0.5) / 2 > tail)
            low = middle;
        else
            high = middle;
    }
    return high;
}

static double log_choices(size_t all, size_t chosen)
{
    return lgamma((double)all + 1) - lgamma((double)chosen + 1) -
           lgamma((double)(all - chosen) + 1);
}

double fisher_tail(const size_t marked[SIDES], const size_t runs[SIDES])
{
    size_t all = marked[SIDE_BASE] + marked[SIDE_NEW];
    double tail = 0;
    for (size_t in_new = marked[SIDE_NEW]; in_new <= MIN(all, runs[SIDE_NEW]); in_new++)
        tail +=
            exp(log_choices(runs[SIDE_NEW], in_new) + log_choices(runs[SIDE_BASE], all - in_new) -
                log_choices(runs[SIDE_BASE] + runs[SIDE_NEW], all));
    return tail;
}

static int compare_values(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

double lower_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    return values[(count - 1) / 2];
}
