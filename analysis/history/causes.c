#include "analysis/history/causes.h"

#include "base/pattern.h"

#define MOVER_TAIL 0.005 /* strict, since a program has many functions */
#define MOVER_SHARE 0.05 /* of the whole change */

enum {
    RUNS_A_SIDE = 10
};

static bool has_code(const struct run_record *record)
{
    return record->is_summary ? record->has_details[DETAIL_MODULE] : record->has.weight;
}

/* The runs on one side of a change. If the series ends inside a drift, they are that end of it. */
static struct window runs_near(const struct change *change, enum side side)
{
    size_t middle = (change->first + change->last + 1) / 2;
    if (side == SIDE_BASE) {
        size_t from = MAX(change->first, change->window.from + RUNS_A_SIDE) - RUNS_A_SIDE;
        return (struct window){from, MIN(from + RUNS_A_SIDE, middle)};
    }
    size_t to = MIN(change->last + RUNS_A_SIDE, change->window.to);
    return (struct window){MAX(to, middle + RUNS_A_SIDE) - RUNS_A_SIDE, to};
}

/* The runs beside a change, as a design whose groups are their hosts. */
struct neighbours {
    const struct history_run *runs[SIDES * RUNS_A_SIDE];
    enum side sides[SIDES * RUNS_A_SIDE];
    size_t groups[SIDES * RUNS_A_SIDE];
    size_t count;
    struct design design;
};

static void find_neighbours(struct neighbours *near, const struct series *series,
                            const struct change *change, bool needs_code)
{
    const struct run_record *first = series_at(series, change->first)->run->record;
    near->count = 0;
    for (enum side side = 0; side < SIDES; side++) {
        struct window window = runs_near(change, side);
        for (size_t i = window.from; i < window.to; i++) {
            const struct history_run *run = series_at(series, i)->run;
            if (trend_at(&series->trend, i)->is_odd ||
                (needs_code && (!has_code(run->record) ||
                                run->record->coverage.has_inlines != first->coverage.has_inlines)))
                continue;
            near->runs[near->count] = run;
            near->sides[near->count] = side;
            near->groups[near->count++] = trend_at(&series->trend, i)->host;
        }
    }
    near->design = design_form(near->count, near->sides, near->groups, series->trend.host_count);
}

static void compare_recordings(struct causes *causes, const struct neighbours *near)
{
    double lengths[SIDES * RUNS_A_SIDE];
    for (size_t i = 0; i < near->count; i++) {
        const struct run_record *record = near->runs[i]->record;
        /* A phase is as long as its work takes. */
        lengths[i] = record->coverage.phase.spans ? 0 : (double)record->recorded_length;
        for (size_t old = 0; old < i && design_has_on(&near->design, i, SIDE_NEW); old++) {
            uint32_t build = near->runs[old]->record->os_build;
            if (near->sides[old] == SIDE_BASE && near->groups[old] == near->groups[i] && build &&
                record->os_build && build != record->os_build) {
                causes->builds[SIDE_BASE] = build;
                causes->builds[SIDE_NEW] = record->os_build;
            }
        }
    }
    struct estimate estimate = estimate_change(&near->design, lengths);
    if (estimate.means[SIDE_BASE] > 0)
        causes->length_share = estimate.change / estimate.means[SIDE_BASE];
}

struct causes causes_create(const struct series *series, const struct change *change)
{
    struct causes causes = {0};
    struct neighbours all;
    struct neighbours with_code;
    find_neighbours(&all, series, change, false);
    find_neighbours(&with_code, series, change, true);
    compare_recordings(&causes, &all);
    const struct neighbours *chosen = with_code.design.group_count > 0 ? &with_code : &all;
    causes.is_worth_comparing =
        chosen->design.group_count > 0 && (chosen != &all || series->is_total);
    for (enum side side = 0; side < SIDES; side++) {
        causes.runs[side] = ARRAY_OF(const struct history_run *);
        for (size_t i = 0; i < chosen->count; i++)
            array_append(&causes.runs[side], &chosen->runs[i],
                         design_has_on(&chosen->design, i, side));
    }
    for (enum mover_kind kind = 0; kind < MOVER_KINDS; kind++)
        causes.movers[kind] = ARRAY_OF(struct mover);
    return causes;
}

bool causes_have_same_runs(const struct causes *a, const struct causes *b)
{
    for (enum side side = 0; side < SIDES; side++) {
        size_t count = array_count(&a->runs[side]);
        if (count != array_count(&b->runs[side]) ||
            (count > 0 && memcmp(array_first(&a->runs[side]), array_first(&b->runs[side]),
                                 count * sizeof(const struct history_run *)) != 0))
            return false;
    }
    return true;
}

/* It moved if its change is beyond its noise, and a fair part of the `whole` change. */
static void add_if_moved(UT_array *movers, const struct compared_row *row, const char *program,
                         enum measure measure, double whole)
{
    const struct estimate *estimate = &row->estimates[measure];
    double noise = measure == MEASURE_WEIGHT ? 2 * compared_sampling_error(row) : 0;
    if (estimate->has_error)
        noise =
            fmax(noise, student_quantile(MOVER_TAIL, estimate->freedom) * estimate->standard_error);
    if (!row->lacks[measure] && fabs(estimate->change) > fmax(noise, MOVER_SHARE * fabs(whole)))
        *(struct mover *)array_push(movers) =
            (struct mover){text_copy(row->name),
                           text_copy(program),
                           {estimate->means[SIDE_BASE], estimate->means[SIDE_NEW]}};
}

static int compare_movers(const void *left, const void *right)
{
    const struct mover *a = left;
    const struct mover *b = right;
    int order = COMPARE(fabs(mover_change(b)), fabs(mover_change(a)));
    order = order ? order : strcmp(a->name, b->name);
    return order || !a->program ? order : strcmp(a->program, b->program);
}

/* Without symbols a function is an offset, which any new build can shift within its module. */
static bool is_only_shifted(const struct causes *causes, const char *function)
{
    size_t length = strcspn(function, "!");
    if (!function_is_unnamed(function))
        return false;
    ARRAY_EACH (const struct mover, module, &causes->movers[MOVER_MODULE]) {
        if (strlen(module->name) == length && strncmp(module->name, function, length) == 0)
            return false;
    }
    return true;
}

void causes_find_movers(struct causes *causes, const struct series *series,
                        const struct comparison *comparison)
{
    enum measure measure = comparison->measure;
    ARRAY_EACH_POINTER (const struct compared_row, program, &comparison->programs) {
        if (!series->is_total &&
            !(program->is_selected && pattern_equals(series->name, program->name)))
            continue;
        double whole = (series->is_total ? comparison->total : program)->estimates[measure].change;
        if (series->is_total)
            add_if_moved(&causes->movers[MOVER_PROGRAM], program, NULL, measure, whole);
        for (enum mover_kind kind = 0; kind < MOVER_PROGRAM; kind++) {
            if (!comparison->has_details[kind])
                continue;
            causes->has_movers[kind] = true;
            ARRAY_EACH_POINTER (const struct compared_row, row, &program->details[kind]) {
                if (kind == MOVER_MODULE || !is_only_shifted(causes, row->name))
                    add_if_moved(&causes->movers[kind], row,
                                 series->is_total ? program->name : NULL, MEASURE_WEIGHT, whole);
            }
        }
    }
    causes->has_movers[MOVER_PROGRAM] = series->is_total;
    for (enum mover_kind kind = 0; kind < MOVER_KINDS; kind++)
        array_sort(&causes->movers[kind], compare_movers);
}

void causes_free(struct causes *causes)
{
    for (enum mover_kind kind = 0; kind < MOVER_KINDS; kind++) {
        ARRAY_EACH (struct mover, mover, &causes->movers[kind]) {
            free(mover->name);
            free(mover->program);
        }
        array_free(&causes->movers[kind]);
    }
    for (enum side side = 0; side < SIDES; side++)
        array_free(&causes->runs[side]);
}
