#include "analysis/history/trend.h"

#include "analysis/compare/statistics.h"
#include "analysis/history/odd_runs.h"
#include "analysis/history/segmentation.h"
#include "base/macros.h"

#define INTERVAL_TAIL 0.025
#define MOST_CORRELATION 0.8

void trend_add(struct trend *trend, double value, size_t host)
{
    array_append(&trend->observations, &(struct observation){log(value), host}, 1);
    trend->host_count = MAX(trend->host_count, host + 1);
}

void trend_free(struct trend *trend)
{
    array_free(&trend->observations);
    array_free(&trend->changes);
    array_free(&trend->swaps);
    free(trend->host_levels);
}

size_t trend_trailing_odd_runs(const struct trend *trend)
{
    size_t count = 0;
    while (count < trend_length(trend) && trend_at(trend, trend_length(trend) - 1 - count)->is_odd)
        count++;
    return count;
}

/* The runs that are not odd. */
static struct points trend_points(const struct trend *trend)
{
    struct points points = points_create(trend_length(trend), trend->host_count);
    points.inflation = trend->inflation;
    for (size_t run = 0; run < trend_length(trend); run++) {
        const struct observation *observation = trend_at(trend, run);
        if (!observation->is_odd)
            points.all[points.count++] = (struct point){observation->log, observation->host, run};
    }
    return points;
}

/* With a uniform prior, each place's probability is in proportion to its likelihood. */
static void place_step(struct change *change, const struct points *points, const struct fit *fit)
{
    struct window places = {fit->window.from + 1, fit->window.to};
    size_t count = places.to - places.from;
    size_t best = fit->shape.first - places.from;
    double *weights = step_scores(points, fit->window, places);
    double highest = 0;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        highest = fmax(highest, weights[i]);
    for (size_t i = 0; i < count; i++)
        sum += weights[i] = exp((weights[i] - highest) / 2);
    size_t earliest = 0;
    size_t latest = count - 1;
    for (double tail = weights[0]; earliest < best && tail < INTERVAL_TAIL * sum;)
        tail += weights[++earliest];
    for (double tail = weights[latest]; latest > best && tail < INTERVAL_TAIL * sum;)
        tail += weights[--latest];
    change->certainty = weights[best] / sum;
    change->earliest = points->all[places.from + earliest].run;
    change->latest = points->all[places.from + latest].run;
    free(weights);
}

static struct change change_of(const struct points *points, const struct fit *fit)
{
    const struct point *all = points->all;
    struct change change = {
        .is_drift = fit->shape.last > fit->shape.first,
        .last_before = all[fit->shape.first - 1].run,
        .first = all[fit->shape.first].run,
        .last = all[fit->shape.last].run,
        .size = fit->size,
        .margin = student_quantile(INTERVAL_TAIL, fit->freedom) * fit->standard_error,
        .window = {all[fit->window.from].run, all[fit->window.to - 1].run + 1},
    };
    if (!change.is_drift)
        place_step(&change, points, fit);
    return change;
}

/* An odd run has the level of the run before it. */
static void set_levels(struct trend *trend, const struct points *points, const UT_array *fits)
{
    const struct fit *fit = array_first(fits);
    double reached = 0;
    double level = 0;
    for (size_t run = 0, point = 0; run < trend_length(trend); run++) {
        if (point < points->count && points->all[point].run == run) {
            if (fit != array_end(fits) && point == fit->shape.last)
                reached += fit++->size;
            level = reached;
            if (fit != array_end(fits))
                level += fit->size * shape_share(fit->shape, point);
            point++;
        }
        trend_at(trend, run)->level = level;
    }
}

static void set_host_levels(struct trend *trend)
{
    double *counts = memory_alloc(trend->host_count, sizeof *counts);
    ARRAY_EACH (const struct observation, observation, &trend->observations) {
        double *level = &trend->host_levels[observation->host];
        double *count = &counts[observation->host];
        /* An odd run stands for its host only while there is no other. */
        if (*count == 0)
            *level = observation->log - observation->level;
        if (!observation->is_odd)
            *level += (observation->log - observation->level - *level) / ++*count;
    }
    free(counts);
}

static void fit_levels(struct trend *trend, double least_size)
{
    struct points points = trend_points(trend);
    UT_array fits =
        points.count >= FEWEST_RUNS ? segmentation_find(&points, least_size) : ARRAY_OF(struct fit);
    array_truncate(&trend->changes, 0);
    ARRAY_EACH (const struct fit, fit, &fits)
        *(struct change *)array_push(&trend->changes) = change_of(&points, fit);
    set_levels(trend, &points, &fits);
    set_host_levels(trend);
    array_free(&fits);
    points_free(&points);
}

static double noise_of(const struct trend *trend)
{
    double freedom = (double)(trend_length(trend) - trend->odd_count) -
                     (double)(trend->host_count + array_count(&trend->changes));
    double squares = 0;
    for (size_t run = 0; run < trend_length(trend); run++) {
        if (!trend_at(trend, run)->is_odd)
            squares += trend_residual(trend, run) * trend_residual(trend, run);
    }
    return freedom >= 1 ? sqrt(squares / freedom) : (double)NAN;
}

/* Hosts' levels have less noise than single runs, and hold none of the changes that were found. */
static double mean_host_level(const struct trend *trend, const struct points *points,
                              struct window window)
{
    double sum = 0;
    for (size_t i = window.from; i < window.to; i++)
        sum += trend->host_levels[points->all[i].host];
    return sum / (double)(window.to - window.from);
}

static void add_swap(struct trend *trend, const struct points *points, size_t from, size_t place,
                     double least_size)
{
    struct window before = {MAX(from + LASTING_RUNS, place) - LASTING_RUNS, place};
    struct window after = {place, MIN(place + LASTING_RUNS, points->count)};
    double size = mean_host_level(trend, points, after) - mean_host_level(trend, points, before);
    double variance = trend->noise * trend->noise *
                      (1 / (double)(place - before.from) + 1 / (double)(after.to - place));
    bool is_within_noise = size * size < NOTABLE_SCORE * variance; /* false if that is unknown */
    *(struct host_swap *)array_push(&trend->swaps) =
        (struct host_swap){points->all[place - 1].run, points->all[place].run, size,
                           fabs(size) >= least_size && !is_within_noise};
}

/* A run or two on a host that is never seen again make no swap of their own. */
static void find_swaps(struct trend *trend, double least_size)
{
    struct points points = trend_points(trend);
    size_t *last_points = memory_alloc(trend->host_count, sizeof *last_points);
    for (size_t i = 0; i < points.count; i++)
        last_points[points.all[i].host] = i;
    for (size_t i = 0, from = 0, reach = 0; i < points.count; i++) {
        if (i > reach && i - from >= LASTING_RUNS_AT_END) {
            add_swap(trend, &points, from, i, least_size);
            from = i;
        }
        reach = MAX(reach, last_points[points.all[i].host]);
    }
    free(last_points);
    points_free(&points);
}

/*
 * Successive runs can be alike, as are several of one night. Their mean then varies more, by the
 * factor of a first-order autoregression.
 */
static double inflation_of(const struct trend *trend)
{
    double previous = 0;
    double products = 0;
    double squares = 0;
    for (size_t run = 0; run < trend_length(trend); run++) {
        if (trend_at(trend, run)->is_odd)
            continue;
        double residual = trend_residual(trend, run);
        products += previous * residual;
        squares += residual * residual;
        previous = residual;
    }
    double correlation = squares > 0 ? fmin(products / squares, MOST_CORRELATION) : 0;
    bool is_beyond_chance =
        correlation * sqrt((double)(trend_length(trend) - trend->odd_count)) > 2;
    return is_beyond_chance ? (1 + correlation) / (1 - correlation) : 1;
}

/*
 * Odd runs distort the levels, and only the levels show which runs are odd. So the runs are first
 * compared within each host, then across hosts by the levels that gives, and then with the fit.
 */
void trend_find(struct trend *trend, double least_share)
{
    static void (*const markers[])(struct trend *, double) = {
        odd_runs_by_host, odd_runs_by_neighbours, odd_runs_by_levels};
    double least_size = log1p(least_share);
    double limit = odd_limit(trend, least_size);
    trend->host_levels = memory_alloc(trend->host_count, sizeof *trend->host_levels);
    trend->inflation = 1;
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        markers[i](trend, limit);
        fit_levels(trend, least_size);
    }
    /* The last fit may have dropped a change, and so may explain other runs. */
    odd_runs_by_levels(trend, limit);
    trend->inflation = inflation_of(trend);
    fit_levels(trend, least_size);
    odd_runs_clear_explained(trend, limit);
    trend->noise = noise_of(trend);
    find_swaps(trend, least_size);
}
