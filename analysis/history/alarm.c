#include "analysis/history/alarm.h"

#include "base/macros.h"

#define SLOW_RUNS_TAIL 0.002 /* strict, since a history is judged every night */

enum {
    BASELINE_RUNS = 100 /* older ones say little of today's noise */
};

/* Each check returns whether it has decided the alarm. */
struct check {
    const struct trend *trend;
    const struct alarm_request *request;
    size_t first_baseline;
    size_t first_recent;
    struct alarm alarm;
};

static bool is_beyond(const struct check *check, double size)
{
    return fabs(expm1(size)) > check->alarm.threshold;
}

static bool set_unfit(struct check *check, enum alarm_reason reason, double size, size_t runs,
                      size_t first)
{
    check->alarm = (struct alarm){
        OUTCOME_UNFIT, reason, check->alarm.level, check->alarm.threshold, size, runs, first};
    return true;
}

/* Of a drift, only what happened in the recent runs. */
static double recent_size(const struct check *check, const struct change *change)
{
    if (change->last < check->first_recent)
        return 0;
    return trend_at(check->trend, change->last)->level -
           trend_at(check->trend, MAX(change->last_before + 1, check->first_recent) - 1)->level;
}

/* The changes count together, so that neither small steps nor a small fall can hide a rise. */
static bool has_lasting_rise(struct check *check)
{
    struct alarm *alarm = &check->alarm;
    const struct change *latest = NULL;
    ARRAY_EACH (const struct change, change, &check->trend->changes) {
        double size = recent_size(check, change);
        if (size == 0)
            continue;
        if (!latest || fabs(size) > fabs(recent_size(check, alarm->change)))
            alarm->change = change;
        alarm->size += size;
        alarm->changes++;
        latest = change;
    }
    double last_size = latest ? recent_size(check, latest) : 0;
    if (last_size > fmax(alarm->size, 0) && is_beyond(check, last_size)) {
        alarm->change = latest;
        alarm->size = last_size;
        alarm->changes = 1;
    }
    if (is_beyond(check, alarm->size)) {
        alarm->reason = ALARM_CHANGE;
        alarm->outcome = alarm->size > 0 ? OUTCOME_REGRESSION : OUTCOME_IMPROVEMENT;
    }
    return alarm->outcome == OUTCOME_REGRESSION;
}

static bool has_host_swap(struct check *check)
{
    const UT_array *swaps = &check->trend->swaps;
    for (size_t i = array_count(swaps); i-- > 0;) {
        const struct host_swap *swap = array_at(swaps, i);
        if (swap->first >= check->first_recent && swap->is_notable)
            return set_unfit(check, ALARM_HOST_SWAP, swap->size, 1, swap->first);
    }
    return false;
}

static bool is_slow(const struct check *check, size_t run)
{
    double residual = trend_residual(check->trend, run);
    return trend_at(check->trend, run)->is_odd && residual > 0 && is_beyond(check, residual);
}

static bool is_slow_more_often(struct check *check)
{
    size_t slow[SIDES] = {0};
    size_t runs[SIDES] = {0};
    for (size_t run = check->first_baseline; run < trend_length(check->trend); run++) {
        enum side side = run < check->first_recent ? SIDE_BASE : SIDE_NEW;
        slow[side] += is_slow(check, run);
        runs[side]++;
    }
    return fisher_tail(slow, runs) <= SLOW_RUNS_TAIL &&
           set_unfit(check, ALARM_SLOW_MORE_OFTEN, 0, slow[SIDE_NEW], check->first_recent);
}

/* A rise that only one host has makes all that host's runs odd. */
static bool has_slow_host(struct check *check)
{
    const struct trend *trend = check->trend;
    struct {
        size_t runs; /* the slow ones since its last usual run */
        size_t first;
        size_t last;
    } *streaks = memory_alloc(trend->host_count, sizeof *streaks);
    bool is_found = false;
    for (size_t run = check->first_baseline; run < trend_length(trend); run++) {
        size_t host = trend_at(trend, run)->host;
        streaks[host].runs = is_slow(check, run) ? streaks[host].runs + 1 : 0;
        streaks[host].last = run;
        if (streaks[host].runs == 1)
            streaks[host].first = run;
    }
    for (size_t host = 0; host < trend->host_count && !is_found; host++) {
        if (streaks[host].runs > 1 && streaks[host].last >= check->first_recent)
            is_found = set_unfit(check, ALARM_ONE_HOST, trend_residual(trend, streaks[host].last),
                                 streaks[host].runs, streaks[host].first);
    }
    free(streaks);
    return is_found;
}

/* The latest runs without the changes that were found. Slow ones count if nothing has followed. */
static struct points latest_residuals(const struct check *check)
{
    const struct trend *trend = check->trend;
    size_t length = trend_length(trend);
    size_t trailing = length - trend_trailing_odd_runs(trend);
    struct points points = points_create(length - check->first_baseline, trend->host_count);
    points.inflation = trend->inflation;
    for (size_t run = check->first_baseline; run < length; run++) {
        const struct observation *observation = trend_at(trend, run);
        if (!observation->is_odd || (run >= trailing && trend_residual(trend, run) > 0))
            points.all[points.count++] =
                (struct point){trend_residual(trend, run), observation->host, run};
    }
    return points;
}

static bool has_unconfirmed_rise(struct check *check)
{
    struct points points = latest_residuals(check);
    size_t recent = MIN(check->request->recent, points.count / 2);
    struct fit rise = fit_best_step(&points, (struct window){0, points.count},
                                    (struct window){points.count - recent, points.count}, 0);
    size_t first = points.all[rise.shape.first].run;
    points_free(&points);
    return rise.score > NOTABLE_SCORE && rise.size > 0 && is_beyond(check, rise.size) &&
           set_unfit(check, ALARM_UNCONFIRMED, rise.size, trend_length(check->trend) - first,
                     first);
}

/* The last `runs` against those before them, by `values` or, for NULL, by their residuals. */
static struct fit fit_last(const struct check *check, size_t runs, const double *values)
{
    struct points points = latest_residuals(check);
    struct window all = {0, points.count};
    size_t first = points.count - MIN(runs, points.count / 2);
    for (size_t i = 0; values && i < points.count; i++)
        points.all[i].log = values[points.all[i].run];
    struct fit fit = fit_shape(&points, all, (struct shape){first, first});
    /* They are all from new hosts, which were seen to make no difference. */
    if (!fit.is_known) {
        for (size_t i = 0; i < points.count; i++)
            points.all[i].host = 0;
        fit = fit_shape(&points, all, fit.shape);
    }
    points_free(&points);
    return fit;
}

static bool may_hide_a_rise(struct check *check)
{
    /* The noise of a run or two must not decide, however few are recent. */
    struct fit fit = fit_last(check, MAX(check->request->recent, LASTING_RUNS), NULL);
    size_t runs = fit.window.to - fit.shape.first;
    double upper = fmax(check->alarm.size, 0) + fit.size +
                   student_quantile(ERROR_RATE, fit.freedom) * fit.standard_error;
    double limit = log1p(2 * check->alarm.threshold);
    if (!fit.is_known || upper >= limit)
        return set_unfit(check, ALARM_TOO_NOISY, upper, runs, 0);
    const double *factors = check->request->unrecorded;
    /* The latest run alone can be where a rise began. */
    double growth =
        factors ? fmax(fit_last(check, runs, factors).size, fit_last(check, 1, factors).size) : 0;
    return growth > 0 && is_beyond(check, growth) && upper + growth >= limit &&
           set_unfit(check, ALARM_UNRECORDED, upper + growth, runs, 0);
}

struct alarm alarm_judge(const struct trend *trend, const struct alarm_request *request)
{
    static bool (*const checks[])(struct check *) = {has_lasting_rise,     has_host_swap,
                                                     has_unconfirmed_rise, has_slow_host,
                                                     is_slow_more_often,   may_hide_a_rise};
    if (!trend_is_long_enough(trend))
        return (struct alarm){OUTCOME_UNFIT, ALARM_TOO_FEW_RUNS};
    size_t length = trend_length(trend);
    size_t first_recent = length - MIN(request->recent, length);
    double level =
        trend_usual(trend, trend_at(trend, length - 1)->host, first_recent - (first_recent > 0));
    struct check check = {
        trend,
        request,
        MAX(first_recent, BASELINE_RUNS) - BASELINE_RUNS,
        first_recent,
        {OUTCOME_NO_CHANGE, ALARM_STEADY, level, gate_threshold(request->rule, level) / level}};
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        if (checks[i](&check))
            break;
    }
    return check.alarm;
}
