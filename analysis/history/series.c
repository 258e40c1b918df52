/* One row's values over a group's runs, and what they show. */
#include "analysis/compare/obstacles.h"
#include "analysis/history/history.h"

#define LEAST_SHARE 0.01 /* a smaller change is not looked for, unless the gate is finer */

static struct series *series_create(const char *name, const struct history_group *group)
{
    return NEW(struct series, text_copy(name), .group = group, .used = ARRAY_OF(struct series_run),
               .omitted = ARRAY_OF(struct series_run), .hosts = ARRAY_OF(size_t),
               .trend = EMPTY_TREND);
}

void series_free(struct series *series)
{
    trend_free(&series->trend);
    array_free(&series->used);
    array_free(&series->omitted);
    array_free(&series->hosts);
    free(series->name);
    free(series);
}

/* By the rules of the other gates, or by so much that it could hide a rise. */
static bool misses_too_much(const struct history_request *request, const struct run_record *record,
                            enum measure measure, struct work work)
{
    if (work.unseen <= work.time / 100)
        return false;
    struct obstacles obstacles = {0};
    obstacles_add_run(&obstacles, record, measure, request->allowed_loss, work);
    return obstacles_prevent_judging(&obstacles) ||
           work.unseen > 2 * gate_threshold(request->rule, work.time);
}

static void add_run(const struct history_request *request, struct series *series,
                    const struct history_run *run, const struct run_row *row)
{
    enum tracked tracked = series->group->tracked;
    enum measure measure = tracked_measure(tracked);
    struct series_run added = {run, row->values[tracked], row->unseen[measure],
                               (row->unseen[measure] + row->untagged) /
                                   fmax(row->values[measure], 1)};
    if (request->is_per_second)
        added.value /= to_seconds(MAX(run->record->recorded_length, 1));
    if (isnan(added.value))
        added.omission = OMISSION_NO_FIGURE;
    else if (misses_too_much(request, run->record, measure,
                             (struct work){row->values[measure], added.unseen}))
        added.omission = OMISSION_UNSEEN;
    array_append(added.omission ? &series->omitted : &series->used, &added, 1);
    series->is_total = !selector_narrows(&run->record->coverage.selected);
    series->is_open_ended = row->is_open_ended;
}

static void find_trend(const struct history *history, struct series *series)
{
    double share = history->request.rule.share;
    double least = series->group->tracked == TRACKED_BURST_SCORE ? 1 : LEAST_TIME;
    struct map numbers = MAP_OF(size_t); /* plus 1 */
    ARRAY_EACH (const struct series_run, used, &series->used) {
        size_t *number = map_get(&numbers, &used->run->host, sizeof used->run->host);
        if (*number == 0) {
            array_append(&series->hosts, &used->run->host, 1);
            *number = array_count(&series->hosts);
        }
        trend_add(&series->trend, fmax(used->value, least), *number - 1);
    }
    map_free(&numbers);
    trend_find(&series->trend, share > 0 ? fmin(share, LEAST_SHARE) : LEAST_SHARE);
}

/* NULL if there is none. */
static const struct history_run *last_of(const UT_array *runs)
{
    size_t count = array_count(runs);
    return count > 0 ? ((const struct series_run *)array_at(runs, count - 1))->run : NULL;
}

/* Whether none of the group's recent runs that can be used has the row. */
static bool is_retired(const struct series *series, size_t recent)
{
    const UT_array *runs = &series->group->runs;
    for (size_t i = array_count(runs); i-- > 0 && recent > 0;) {
        const struct history_run *run = *(struct history_run **)array_at(runs, i);
        if (run == last_of(&series->used) || run == last_of(&series->omitted))
            return false;
        recent -= !run->omission;
    }
    return true;
}

/* As struct alarm_request takes them. The caller frees them. */
static double *unrecorded_factors(const struct history_request *request,
                                  const struct series *series)
{
    bool do_lengths_matter =
        series->is_open_ended && !request->is_per_second && !request->judges_totals;
    double *factors = memory_alloc(array_count(&series->used), sizeof *factors);
    for (size_t i = 0; i < array_count(&series->used); i++) {
        const struct series_run *used = series_at(series, i);
        factors[i] = log1p(used->unrecorded_share);
        if (do_lengths_matter)
            factors[i] -= log((double)MAX(used->run->record->recorded_length, 1));
    }
    return factors;
}

static struct alarm judge(const struct history_request *request, const struct series *series)
{
    if (is_retired(series, request->recent))
        return (struct alarm){OUTCOME_NOT_JUDGED, ALARM_RETIRED};
    bool is_score = series->group->tracked == TRACKED_BURST_SCORE;
    double *unrecorded = is_score ? NULL : unrecorded_factors(request, series);
    struct alarm alarm = alarm_judge(
        &series->trend,
        &(struct alarm_request){{request->rule.share, is_score ? 0 : request->rule.least},
                                request->recent,
                                unrecorded});
    free(unrecorded);
    if (alarm.outcome != OUTCOME_REGRESSION &&
        last_of(&series->used) != group_latest(series->group))
        return (struct alarm){OUTCOME_UNFIT, ALARM_LATEST_LEFT_OUT};
    return alarm;
}

void history_add_series(struct history *history, const struct history_group *group)
{
    struct map by_name = MAP_OF(struct series *);
    ARRAY_EACH_POINTER (const struct history_run, run, &group->runs) {
        for (size_t i = 0; !run->omission && i < array_count(&run->rows); i++) {
            const struct run_row *row = array_at(&run->rows, i);
            struct series **series = map_get_name(&by_name, row->name);
            if (!*series)
                *series = series_create(row->name, group);
            add_run(&history->request, *series, run, row);
        }
    }
    MAP_EACH (struct series *, series, &by_name) {
        find_trend(history, *series);
        (*series)->alarm = judge(&history->request, *series);
        array_append(&history->series, series, 1);
    }
    map_free(&by_name);
}
