#include "analysis/history/level_fit.h"

#include "base/macros.h"
#include "base/memory.h"

#include <math.h>

#define LEAST_NOISE 1e-3       /* so that runs which agree exactly do not give infinite scores */
#define LEAST_INFORMATION 1e-6 /* less is a rounding error */

struct host_sums {
    double count;
    double logs;
    double shares; /* of a change; while a step is moved along, the count of points before it */
};

/* What is left of a window when each host's mean is taken from its points. */
struct residuals {
    double squares;
    double freedom; /* with one change fitted */
    double inflation;
};

struct points points_create(size_t most, size_t host_count)
{
    return (struct points){memory_alloc(most, sizeof(struct point)), 0, 1,
                           memory_alloc(host_count, sizeof(struct host_sums))};
}

void points_free(struct points *points)
{
    free(points->all);
    free(points->sums);
}

static struct host_sums *sums_of(const struct points *points, size_t point)
{
    return &points->sums[points->all[point].host];
}

static double residual_of(const struct points *points, size_t point)
{
    const struct host_sums *sums = sums_of(points, point);
    return points->all[point].log - sums->logs / sums->count;
}

/* Sets the sums of the window's hosts. */
static struct residuals add_up_hosts(const struct points *points, struct window window)
{
    struct residuals residuals = {0, -1, points->inflation};
    for (size_t i = window.from; i < window.to; i++)
        *sums_of(points, i) = (struct host_sums){0};
    for (size_t i = window.from; i < window.to; i++) {
        residuals.freedom += sums_of(points, i)->count++ > 0;
        sums_of(points, i)->logs += points->all[i].log;
    }
    for (size_t i = window.from; i < window.to; i++)
        residuals.squares += residual_of(points, i) * residual_of(points, i);
    return residuals;
}

static double noise_variance(struct residuals residuals, double explained)
{
    return residuals.inflation *
           fmax((residuals.squares - explained) / residuals.freedom, LEAST_NOISE * LEAST_NOISE);
}

/* With the half, it is close to chi-square even in a short window. */
static double score_of(struct residuals residuals, double explained)
{
    if (residuals.freedom < 1)
        return 0;
    double unexplained = residuals.freedom * noise_variance(residuals, explained);
    return (residuals.freedom - 0.5) * log1p(explained / unexplained);
}

/* A change as a regressor: its product with the residuals, and with itself within hosts. */
struct products {
    double with_residuals;
    double information;
};

static double explained_by(struct products products)
{
    return products.information > LEAST_INFORMATION
               ? products.with_residuals * products.with_residuals / products.information
               : 0;
}

/* The regressor is each fit's shape times its size. */
static struct products products_of(const struct points *points, struct window window,
                                   const struct fit *fits, size_t count)
{
    struct products products = {0};
    for (size_t i = window.from; i < window.to; i++) {
        struct host_sums *sums = sums_of(points, i);
        double share = 0;
        for (const struct fit *fit = fits; fit < fits + count; fit++)
            share += fit->size * shape_share(fit->shape, i);
        products.with_residuals += share * residual_of(points, i);
        /* In all, the squares of the shares, less each host's squared sum over its count. */
        products.information += share * (share - (2 * sums->shares + share) / sums->count);
        sums->shares += share;
    }
    return products;
}

struct fit fit_shape(const struct points *points, struct window window, struct shape shape)
{
    struct fit fit = {shape, window, .size = 1};
    struct residuals residuals = add_up_hosts(points, window);
    struct products products = products_of(points, window, &fit, 1);
    if (products.information <= LEAST_INFORMATION || residuals.freedom < 1)
        return (struct fit){shape, window};
    fit.is_known = true;
    fit.size = products.with_residuals / products.information;
    fit.standard_error =
        sqrt(noise_variance(residuals, explained_by(products)) / products.information);
    fit.freedom = residuals.freedom;
    fit.score = score_of(residuals, explained_by(products));
    return fit;
}

double score_together(const struct points *points, struct window window, const struct fit *fits,
                      size_t count)
{
    struct residuals residuals = add_up_hosts(points, window);
    return score_of(residuals, explained_by(products_of(points, window, fits, count)));
}

struct window lasting_places(const struct points *points, struct window window)
{
    size_t before = window.from == 0 ? LASTING_RUNS_AT_END : LASTING_RUNS;
    size_t after = window.to == points->count ? LASTING_RUNS_AT_END : LASTING_RUNS;
    if (window.to - window.from < before + after)
        return (struct window){0};
    return (struct window){window.from + before, window.to - after + 1};
}

/* Moves a step from before the point to after it. */
static void pass_point(const struct points *points, size_t point, struct products *products)
{
    struct host_sums *sums = sums_of(points, point);
    products->with_residuals -= residual_of(points, point);
    products->information += (sums->count - 2 * sums->shares++ - 1) / sums->count;
}

struct fit fit_best_step(const struct points *points, struct window window, struct window places,
                         double least_information)
{
    struct products products = {0};
    size_t best = 0;
    double most = 0;
    add_up_hosts(points, window);
    for (size_t place = window.from; place < places.to; place++) {
        if (place >= places.from && products.information >= least_information &&
            explained_by(products) > most) {
            most = explained_by(products);
            best = place;
        }
        pass_point(points, place, &products);
    }
    return most > 0 ? fit_shape(points, window, (struct shape){best, best}) : (struct fit){0};
}

double *step_scores(const struct points *points, struct window window, struct window places)
{
    double *scores = memory_alloc(places.to - places.from, sizeof *scores);
    struct residuals residuals = add_up_hosts(points, window);
    struct products products = {0};
    for (size_t place = window.from; place < places.to; place++) {
        if (place >= places.from)
            scores[place - places.from] = score_of(residuals, explained_by(products));
        pass_point(points, place, &products);
    }
    return scores;
}
