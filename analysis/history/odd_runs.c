#include "analysis/history/odd_runs.h"

#include "analysis/compare/statistics.h"
#include "base/macros.h"

#define ODD_SDS 4.5
#define MEDIAN_DIFFERENCE 0.9539 /* between two normal values, in sd */

/* The noise is taken from each host's successive runs, so that no change or host adds to it. */
double odd_limit(const struct trend *trend, double least_size)
{
    const struct observation **latest =
        memory_alloc(trend->host_count, sizeof(const struct observation *));
    UT_array differences = ARRAY_OF(double);
    ARRAY_EACH (const struct observation, observation, &trend->observations) {
        if (latest[observation->host])
            *(double *)array_push(&differences) =
                fabs(observation->log - latest[observation->host]->log);
        latest[observation->host] = observation;
    }
    size_t count = array_count(&differences);
    double noise = count >= LASTING_RUNS
                       ? lower_median(array_first(&differences), count) / MEDIAN_DIFFERENCE
                       : (double)INFINITY;
    array_free(&differences);
    free(latest);
    return fmax(ODD_SDS * noise, 2 * least_size);
}

/* Its window is so long that the median follows a lasting level, and no shorter one. */
static double running_median(const double *values, size_t count, size_t place)
{
    double near[2 * LASTING_RUNS - 1];
    size_t reach = MIN(MIN(place, count - 1 - place), LASTING_RUNS - 1);
    reach = MAX(reach, LASTING_RUNS_AT_END - 1);
    size_t length = MIN(2 * reach + 1, count);
    size_t from = MIN(MAX(place, reach) - reach, count - length);
    memcpy(near, values + from, length * sizeof *near);
    return lower_median(near, length);
}

/* Hampel's filter. `runs` is of struct observation *. */
static void mark_far_from_median(struct trend *trend, const UT_array *runs, bool subtracts_hosts,
                                 double limit)
{
    struct observation *const *all = array_first(runs);
    size_t count = array_count(runs);
    double *values = memory_alloc(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = all[i]->log - (subtracts_hosts ? trend->host_levels[all[i]->host] : 0);
    for (size_t i = 0; i < count; i++)
        all[i]->is_odd = fabs(values[i] - running_median(values, count, i)) > limit;
    free(values);
}

/* If over a quarter of the runs are odd, that is what the noise is like, and none is. */
static void count_odd_runs(struct trend *trend)
{
    trend->odd_count = 0;
    ARRAY_EACH (const struct observation, observation, &trend->observations)
        trend->odd_count += observation->is_odd;
    if (4 * trend->odd_count <= trend_length(trend))
        return;
    ARRAY_EACH (struct observation, observation, &trend->observations)
        observation->is_odd = false;
    trend->odd_count = 0;
}

void odd_runs_by_host(struct trend *trend, double limit)
{
    UT_array *by_host = memory_alloc(trend->host_count, sizeof *by_host);
    for (size_t host = 0; host < trend->host_count; host++)
        by_host[host] = ARRAY_OF(struct observation *);
    ARRAY_EACH (struct observation, observation, &trend->observations)
        array_append(&by_host[observation->host], &observation, 1);
    for (size_t host = 0; host < trend->host_count; host++) {
        mark_far_from_median(trend, &by_host[host], false, limit);
        array_free(&by_host[host]);
    }
    free(by_host);
    count_odd_runs(trend);
}

void odd_runs_by_neighbours(struct trend *trend, double limit)
{
    UT_array all = ARRAY_OF(struct observation *);
    ARRAY_EACH (struct observation, observation, &trend->observations)
        array_append(&all, &observation, 1);
    mark_far_from_median(trend, &all, true, limit);
    array_free(&all);
    count_odd_runs(trend);
}

void odd_runs_by_levels(struct trend *trend, double limit)
{
    for (size_t run = 0; run < trend_length(trend); run++)
        trend_at(trend, run)->is_odd = fabs(trend_residual(trend, run)) > limit;
    /* A run that was odd at a step has the level before it, but may belong after it. */
    ARRAY_EACH (const struct change, change, &trend->changes) {
        for (size_t run = change->last_before + 1; run < change->first; run++)
            trend_at(trend, run)->is_odd &= fabs(trend_residual(trend, run) - change->size) > limit;
    }
    count_odd_runs(trend);
}

void odd_runs_clear_explained(struct trend *trend, double limit)
{
    for (size_t run = 0; run < trend_length(trend); run++)
        trend_at(trend, run)->is_odd &= fabs(trend_residual(trend, run)) > limit;
    count_odd_runs(trend);
}
