#include "analysis/history/alarm.h"

#include "base/macros.h"

enum {
    BASELINE_RUNS = 100 /* older ones say little of today's noise */
};

static struct alarm with_reason(struct alarm alarm, enum alarm_reason reason, double size)
{
    alarm.outcome = reason == ALARM_STEADY   ? OUTCOME_NO_CHANGE
                    : reason != ALARM_CHANGE ? OUTCOME_UNFIT
                    : size > 0               ? OUTCOME_REGRESSION
                                             : OUTCOME_IMPROVEMENT;
    alarm.reason = reason;
    alarm.share = expm1(size);
    return alarm;
}

/* Of a drift, only what happened in the recent runs. */
static double recent_size(const struct trend *trend, const struct change *change,
                          size_t first_recent)
{
    if (change->last < first_recent)
        return 0;
    return trend_at(trend, change->last)->level -
           trend_at(trend, MAX(change->last_before + 1, first_recent) - 1)->level;
}

/* As a share of the level before the recent runs, on the latest run's host. */
static double threshold_of(const struct trend *trend, struct gate_rule rule, size_t run)
{
    double level = trend_usual(trend, trend_at(trend, trend_length(trend) - 1)->host, run);
    return gate_threshold(rule, level) / level;
}

/* The latest runs without the changes that were found. Odd ones count if nothing has followed. */
static struct points latest_residuals(const struct trend *trend, size_t recent)
{
    size_t length = trend_length(trend);
    size_t from = length - MIN(length, recent + BASELINE_RUNS);
    size_t last_usual = length - 1;
    struct points points = points_create(length - from, trend->host_count);
    while (last_usual > 0 && trend_at(trend, last_usual)->is_odd)
        last_usual--;
    for (size_t run = from; run < length; run++) {
        const struct observation *observation = trend_at(trend, run);
        if (!observation->is_odd || (run > last_usual && trend_residual(trend, run) > 0))
            points.all[points.count++] =
                (struct point){trend_residual(trend, run), observation->host, run};
    }
    return points;
}

static struct fit fit_last(const struct points *points, size_t runs)
{
    size_t first = points->count - runs;
    return fit_shape(points, (struct window){0, points->count}, (struct shape){first, first});
}

/* How much more of the work the last runs did not record, or 0. It overwrites the points' values.
 */
static double unrecorded_growth(struct points *points, size_t runs, const double *unrecorded)
{
    for (size_t i = 0; i < points->count; i++)
        points->all[i].log = unrecorded[points->all[i].run];
    /* The latest run alone can be where a rise began. */
    return fmax(0, fmax(fit_last(points, runs).size, fit_last(points, 1).size));
}

/* With no recent rise that is sure, the series passes only if it could not be hiding a large one.
 */
static struct alarm look_for_hidden_rise(struct alarm alarm, struct points *points,
                                         const struct alarm_request *request, double known_rise)
{
    size_t recent = MIN(request->recent, points->count / 2);
    struct fit highest = fit_best_step(points, (struct window){0, points->count},
                                       (struct window){points->count - recent, points->count});
    alarm.runs = points->count - highest.shape.first;
    alarm.first = points->all[highest.shape.first].run;
    if (highest.score > NOTABLE_SCORE && expm1(highest.size) > alarm.threshold)
        return with_reason(alarm, ALARM_UNCONFIRMED, highest.size);

    /* A small --recent must not leave the noise of a run or two to decide. */
    alarm.runs = MIN(MAX(recent, LASTING_RUNS), points->count / 2);
    struct fit fit = fit_last(points, alarm.runs);
    if (!fit.is_known) /* after a host swap that made no difference, the hosts are taken as one */
        for (size_t i = 0; i < points->count; i++)
            points->all[i].host = 0;
    fit = fit_last(points, alarm.runs);
    double upper =
        known_rise + fit.size + student_quantile(ERROR_RATE, fit.freedom) * fit.standard_error;
    double limit = log1p(2 * alarm.threshold);
    if (upper >= limit && limit > 0)
        return with_reason(alarm, ALARM_TOO_NOISY, upper);
    double unrecorded =
        request->unrecorded ? unrecorded_growth(points, alarm.runs, request->unrecorded) : 0;
    if (unrecorded > alarm.threshold && upper + unrecorded >= limit)
        return with_reason(alarm, ALARM_UNRECORDED, upper + unrecorded);
    return alarm;
}

struct alarm alarm_judge(const struct trend *trend, const struct alarm_request *request)
{
    size_t length = trend_length(trend);
    struct alarm alarm = {OUTCOME_NO_CHANGE, ALARM_STEADY, request->rule.share};
    if (!trend_is_long_enough(trend))
        return with_reason(alarm, ALARM_TOO_FEW_RUNS, 0);
    size_t first_recent = length - MIN(request->recent, length);
    alarm.threshold = threshold_of(trend, request->rule, first_recent - (first_recent > 0));

    /* A small change after a large rise does not undo it. */
    double small_rises = 0;
    ARRAY_EACH (const struct change, change, &trend->changes) {
        double size = recent_size(trend, change, first_recent);
        if (fabs(expm1(size)) > alarm.threshold) {
            alarm = with_reason(alarm, ALARM_CHANGE, size);
            alarm.change = change;
            small_rises = 0;
        } else {
            small_rises += size;
        }
    }
    if (alarm.outcome == OUTCOME_REGRESSION)
        return alarm;
    ARRAY_EACH (const struct host_swap, swap, &trend->swaps) {
        if (swap->first >= first_recent && swap->is_notable)
            alarm.swap = swap;
    }
    if (alarm.swap)
        return with_reason(alarm, ALARM_HOST_SWAP, alarm.swap->size);
    struct points points = latest_residuals(trend, request->recent);
    alarm = look_for_hidden_rise(alarm, &points, request, fmax(small_rises, 0));
    points_free(&points);
    return alarm;
}
