/* Which runs a history can use, and in what order and groups. */
#include "analysis/history/history.h"

#include "analysis/compare/obstacles.h"

struct history *history_create(const struct history_request *request, size_t run_count)
{
    struct history *history =
        NEW(struct history, *request, ARRAY_OF(struct history_run), NO_DIAGNOSTICS,
            ARRAY_OF(struct history_host), MAP_OF(struct history_group), ARRAY_OF(struct series *));
    for (size_t i = 0; i < run_count; i++)
        array_append(&history->runs,
                     &(struct history_run){.rows = ARRAY_OF(struct run_row), .place = i}, 1);
    return history;
}

static void free_rows(struct history_run *run)
{
    ARRAY_EACH (struct run_row, row, &run->rows)
        free(row->name);
    array_free(&run->rows);
}

void history_free(struct history *history)
{
    ARRAY_EACH (struct history_run, run, &history->runs) {
        free_rows(run);
        run_record_free(run->record);
        run_labels_free(&run->labels);
        free(run->name);
        free(run->path);
        free(run->failure);
    }
    MAP_EACH (struct history_group, group, &history->groups)
        array_free(&group->runs);
    ARRAY_EACH_POINTER (struct series, series, &history->series)
        series_free(series);
    array_free(&history->runs);
    array_free(&history->hosts);
    array_free(&history->series);
    map_free(&history->groups);
    diagnostics_free(&history->diagnostics);
    free(history);
}

static int compare_starts(const void *left, const void *right)
{
    const struct history_run *a = left;
    const struct history_run *b = right;
    int order = COMPARE(a->labels.start_filetime, b->labels.start_filetime);
    return order ? order : COMPARE(a->place, b->place);
}

/* A trace and its summary can lie in one folder. Returns the run that this one repeats, or NULL. */
static const struct history_run *find_original(struct map *seen, const struct history_group *group,
                                               const struct history_run *run)
{
    double times[MEASURES] = {0};
    ARRAY_EACH (const struct run_row, row, &run->rows) {
        for (enum measure measure = 0; measure < MEASURES; measure++)
            times[measure] += isnan(row->values[measure]) ? 0 : row->values[measure];
    }
    char *key = text_format("%p %lld %.0f %.0f %s", (const void *)group,
                            (long long)run->labels.start_filetime, times[0], times[1],
                            run->labels.host ? run->labels.host : "");
    const struct history_run **original = map_get_text(seen, key);
    free(key);
    if (*original)
        return *original;
    *original = run;
    return NULL;
}

static void place_run(struct history *history, struct map *seen, struct history_run *run)
{
    const char *tag = history->request.group_tag;
    const char *value = tag ? tags_find(&run->labels.tags, tag) : NULL;
    run->omission = !run->record                  ? OMISSION_FAILED
                    : !run->labels.start_filetime ? OMISSION_NO_START_TIME
                    : tag && !value               ? OMISSION_NO_TAG
                                                  : OMISSION_NONE;
    bool has_place = run->labels.start_filetime && (value || !tag);
    /* Runs without a date come first. One without the tag matters only until a later one has it. */
    if (!history->unplaced || history->unplaced->labels.start_filetime)
        history->unplaced = has_place ? NULL : run;
    if (!has_place)
        return;
    struct history_group *group = map_get_text(&history->groups, value ? value : "");
    if (array_count(&group->runs) == 0)
        *group = (struct history_group){value, ARRAY_OF(struct history_run *)};
    run->other = run->record ? find_original(seen, group, run) : NULL;
    if (run->other)
        run->omission = OMISSION_REPEATED;
    else
        array_append(&group->runs, &run, 1);
}

static enum tracked choose_tracked(const struct history_group *group)
{
    size_t runs[MEASURES] = {0};
    ARRAY_EACH_POINTER (const struct history_run, run, &group->runs) {
        if (run->record)
            runs[best_measure(&run->record->has)]++;
    }
    return runs[MEASURE_WEIGHT] > runs[MEASURE_CPU_USAGE] ? TRACKED_WEIGHT : TRACKED_CPU_USAGE;
}

static bool is_made_alike(const struct run_record *a, const struct run_record *b,
                          bool is_per_second)
{
    struct coverage coverage = a->coverage;
    coverage.has_inlines = b->coverage.has_inlines; /* inlined functions change no total */
    return coverage_compare(&coverage, &b->coverage, is_per_second) == MISMATCH_NONE &&
           diagnostics_have(&a->diagnostics, DIAGNOSTIC_NO_DPC_ISR) ==
               diagnostics_have(&b->diagnostics, DIAGNOSTIC_NO_DPC_ISR);
}

static enum omission check_fitness(const struct history_request *request, struct history_run *run,
                                   enum measure measure)
{
    const struct run_record *record = run->record;
    struct obstacles obstacles = {0};
    if (!(measure == MEASURE_WEIGHT ? record->has.weight : record->has.cpu_usage))
        return OMISSION_NO_MEASURE;
    if (request->is_per_second && record->coverage.length == 0)
        return OMISSION_NO_LENGTH;
    obstacles_add_run(&obstacles, record, measure, request->allowed_loss, (struct work){0});
    for (enum obstacle_kind kind = 0; kind < OBSTACLE_KINDS; kind++) {
        run->obstacle = obstacles.of[kind].text;
        if (obstacles.of[kind].is_present)
            return kind == OBSTACLE_LOSS ? OMISSION_LOSS : OMISSION_BLOCKED;
    }
    return OMISSION_NONE;
}

/* The latest fit run sets the options, so that a history goes on after they are changed. */
static void choose_runs(const struct history_request *request, struct history_group *group)
{
    const struct history_run *latest = NULL;
    group->tracked = request->tracked == TRACKED_KINDS ? choose_tracked(group) : request->tracked;
    for (size_t i = array_count(&group->runs); i-- > 0;) {
        struct history_run *run = *(struct history_run **)array_at(&group->runs, i);
        if (!run->omission)
            run->omission = check_fitness(request, run, tracked_measure(group->tracked));
        if (run->omission)
            continue;
        latest = latest ? latest : run;
        if (is_made_alike(run->record, latest->record, request->is_per_second)) {
            group->runs_used++;
        } else {
            run->omission = OMISSION_OTHER_OPTIONS;
            run->other = latest;
        }
    }
    if (latest && diagnostics_have(&latest->record->diagnostics, DIAGNOSTIC_NO_MATCH))
        group->lacks_selected = latest;
}

static void note_equal_starts(struct history *history, const struct history_group *group)
{
    const struct history_run *before = NULL;
    ARRAY_EACH_POINTER (const struct history_run, run, &group->runs) {
        if (before && before->labels.start_filetime == run->labels.start_filetime &&
            !diagnostics_have(&history->diagnostics, DIAGNOSTIC_EQUAL_STARTS))
            diagnostics_add(&history->diagnostics, DIAGNOSTIC_EQUAL_STARTS,
                            "%s and %s start at the same time; such runs are taken in the order "
                            "in which they are given",
                            before->name, run->name);
        before = run;
    }
}

static int compare_series(const void *left, const void *right)
{
    const struct series *a = *(const struct series *const *)left;
    const struct series *b = *(const struct series *const *)right;
    return a->group != b->group ? strcmp(a->group->value, b->group->value)
                                : strcmp(a->name, b->name);
}

void history_finish(struct history *history)
{
    struct map seen = MAP_OF(const struct history_run *);
    array_sort(&history->runs, compare_starts);
    ARRAY_EACH (struct history_run, run, &history->runs)
        place_run(history, &seen, run);
    map_free(&seen);
    MAP_EACH (struct history_group, group, &history->groups) {
        choose_runs(&history->request, group);
        note_equal_starts(history, group);
    }
    history_find_hosts(history);
    bool is_blocked = history->unplaced || map_count(&history->groups) == 0 ||
                      diagnostics_have(&history->diagnostics, DIAGNOSTIC_MISSING_RESULTS);
    MAP_EACH (const struct history_group, group, &history->groups) {
        history_add_series(history, group);
        is_blocked |= group->runs_used == 0 || group->lacks_selected;
    }
    array_sort(&history->series, compare_series);
    ARRAY_EACH_POINTER (const struct series, series, &history->series)
        history->outcome = MAX(history->outcome, series->alarm.outcome);
    if (is_blocked || history->outcome == OUTCOME_NOT_JUDGED)
        history->outcome = MAX(history->outcome, OUTCOME_UNFIT);
    ARRAY_EACH (struct history_run, run, &history->runs)
        free_rows(run);
}

size_t history_left_out(const struct history *history)
{
    size_t count = 0;
    ARRAY_EACH (const struct history_run, run, &history->runs)
        count += run->omission != OMISSION_NONE;
    return count;
}
