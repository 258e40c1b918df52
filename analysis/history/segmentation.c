#include "analysis/history/segmentation.h"

#include "base/macros.h"

#include <math.h>

enum {
    SHORTEST_DRIFT = 2 * LASTING_RUNS
};

/* The score that a step needs. About 0.5% of the series that have no change reach it somewhere. */
static double penalty(const struct points *points)
{
    return 2 * log((double)points->count) + 6;
}

/* It must rest on more than one run that links the hosts before it to those after it. */
static struct fit best_lasting_step(const struct points *points, struct window window)
{
    return fit_best_step(points, window, lasting_places(points, window), 1);
}

/* Looks at the window, then at halves that overlap by half, and so on down to the shortest. */
static struct fit best_seeded_step(const struct points *points, struct window window)
{
    struct fit best = {0};
    size_t whole = window.to - window.from;
    for (size_t parts = 1; parts == 1 || whole / parts >= 2 * (size_t)LASTING_RUNS; parts *= 2) {
        for (size_t i = 0; i < 2 * parts - 1; i++) {
            struct fit fit = best_lasting_step(
                points, (struct window){window.from + whole * i / (2 * parts),
                                        window.from + whole * (i + 2) / (2 * parts)});
            if (fit.score > best.score)
                best = fit;
        }
    }
    return best;
}

static int compare_places(const void *left, const void *right)
{
    return COMPARE(((const struct fit *)left)->shape.first,
                   ((const struct fit *)right)->shape.first);
}

static UT_array find_steps(const struct points *points)
{
    UT_array steps = ARRAY_OF(struct fit);
    UT_array windows = ARRAY_OF(struct window);
    array_append(&windows, &(struct window){0, points->count}, 1);
    for (size_t i = 0; i < array_count(&windows); i++) {
        struct window window = *(struct window *)array_at(&windows, i);
        struct fit step = best_seeded_step(points, window);
        if (step.score < penalty(points))
            continue;
        array_append(&steps, &step, 1);
        array_append(&windows, &(struct window){window.from, step.shape.first}, 1);
        array_append(&windows, &(struct window){step.shape.first, window.to}, 1);
    }
    array_free(&windows);
    array_sort(&steps, compare_places);
    return steps;
}

/* From the end of the change before `first` to the start of the one after `last`. */
static struct window window_around(const struct points *points, const UT_array *fits, size_t first,
                                   size_t last)
{
    const struct fit *all = array_first(fits);
    return (struct window){first > 0 ? all[first - 1].shape.last : 0,
                           last + 1 < array_count(fits) ? all[last + 1].shape.first
                                                        : points->count};
}

static void remove_fit(UT_array *fits, size_t index)
{
    struct fit *fit = array_at(fits, index);
    memmove(fit, fit + 1, (array_count(fits) - index - 1) * sizeof *fit);
    array_truncate(fits, array_count(fits) - 1);
}

/* Places each step again between its neighbours, and removes those that do not stand there. */
static void refine_steps(const struct points *points, UT_array *steps, double least_size)
{
    for (size_t i = 0; i < array_count(steps);) {
        struct fit step = best_lasting_step(points, window_around(points, steps, i, i));
        if (step.score >= penalty(points) && fabs(step.size) >= least_size) {
            *(struct fit *)array_at(steps, i++) = step;
        } else {
            remove_fit(steps, i);
            i -= i > 0; /* the one before it has a longer window now */
        }
    }
}

/* It may reach either end of the series, but leaves a level beside another change. */
static struct window drift_limits(const struct points *points, struct window window)
{
    return (struct window){window.from + (window.from == 0 ? 1 : LASTING_RUNS),
                           window.to - (window.to == points->count ? 0 : LASTING_RUNS - 1)};
}

static size_t moved_within(size_t place, size_t stride, bool is_later, struct window limits)
{
    return is_later ? MIN(place + stride, limits.to - 1)
                    : MAX(place, limits.from + stride) - stride;
}

/* A pattern search: from the longest drift, it moves either end by ever shorter strides. */
static struct fit best_drift(const struct points *points, struct window window)
{
    struct window limits = drift_limits(points, window);
    if (limits.to < limits.from + SHORTEST_DRIFT)
        return (struct fit){0};
    struct fit best = fit_shape(points, window, (struct shape){limits.from, limits.to - 1});
    for (size_t stride = (limits.to - limits.from) / 4; stride > 0;) {
        double before = best.score;
        for (int move = 0; move < 4; move++) {
            struct shape shape = best.shape;
            size_t *end = move < 2 ? &shape.first : &shape.last;
            *end = moved_within(*end, stride, move % 2, limits);
            struct fit fit = shape.last + 1 >= shape.first + SHORTEST_DRIFT
                                 ? fit_shape(points, window, shape)
                                 : (struct fit){0};
            if (fit.score > best.score)
                best = fit;
        }
        if (best.score == before)
            stride /= 2;
    }
    return best;
}

/* What a change must add to the score: a drift has two places to choose, and a step one. */
static double cost_of(const struct points *points, const struct fit *fit)
{
    return penalty(points) * (fit->shape.first == fit->shape.last ? 0.75 : 1.25);
}

/* Replaces some successive changes of one direction, if one drift explains them better. */
static bool try_drift(const struct points *points, UT_array *fits, size_t first, size_t count)
{
    if (first + count > array_count(fits))
        return false;
    struct window window = window_around(points, fits, first, first + count - 1);
    struct fit *old = array_at(fits, first);
    double cost = 0;
    for (size_t i = 0; i < count; i++) {
        if (old[i].size * old->size < 0)
            return false;
        cost += cost_of(points, &old[i]);
    }
    struct fit drift = best_drift(points, window);
    if (!drift.is_known ||
        drift.score - cost_of(points, &drift) <= score_together(points, window, old, count) - cost)
        return false;
    *old = drift;
    while (--count > 0)
        remove_fit(fits, first + 1);
    return true;
}

/* A drift is first found as several steps. It may take three of those to show what it is. */
static void find_drifts(const struct points *points, UT_array *fits)
{
    for (size_t i = 0; i < array_count(fits);) {
        if (try_drift(points, fits, i, 2) || try_drift(points, fits, i, 3))
            i -= i > 0;
        else
            i++;
    }
    for (size_t i = 0; i < array_count(fits); i++)
        try_drift(points, fits, i, 1);
}

UT_array segmentation_find(const struct points *points, double least_size)
{
    UT_array fits = find_steps(points);
    refine_steps(points, &fits, least_size);
    find_drifts(points, &fits);
    /* A neighbour may have moved since a change was fitted. */
    for (size_t i = 0; i < array_count(&fits); i++) {
        struct fit *fit = array_at(&fits, i);
        struct fit again = fit_shape(points, window_around(points, &fits, i, i), fit->shape);
        if (again.is_known)
            *fit = again;
    }
    ARRAY_KEEP_IF(struct fit, fit, &fits,
                  fabs(fit->size) >= fmax(least_size, 2 * fit->standard_error));
    return fits;
}
