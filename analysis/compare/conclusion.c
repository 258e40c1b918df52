/* The second half of a comparison: which runs and which measure to go by, and what they show. */
#include "analysis/compare/comparison.h"

#include <math.h>

struct host {
    size_t runs[SIDES];
    size_t group; /* plus 1 */
};

static struct host *host_of(struct map *hosts, const struct run_record *run)
{
    return map_get_name(hosts, run->host ? run->host : "");
}

/*
 * Runs are compared within each host that both sides have. Build machines can get a new name for
 * every run, so if at most half of a side is from such hosts, all runs are one group instead.
 */
static void form_groups(struct comparison *comparison)
{
    struct map hosts = MAP_OF(struct host);
    const size_t *all = comparison->runs_added;
    size_t *shared = comparison->runs_used;
    size_t groups = 0;
    for (size_t run = 0; run < comparison->added; run++)
        host_of(&hosts, comparison->runs[run])->runs[comparison->sides[run]]++;
    MAP_EACH (struct host, host, &hosts) {
        host->group = host->runs[SIDE_BASE] > 0 && host->runs[SIDE_NEW] > 0 ? ++groups : 0;
        for (size_t side = 0; side < SIDES && host->group; side++)
            shared[side] += host->runs[side];
    }
    bool is_pooled =
        shared[SIDE_BASE] * 2 <= all[SIDE_BASE] || shared[SIDE_NEW] * 2 <= all[SIDE_NEW];
    size_t left_out = comparison->added - shared[SIDE_BASE] - shared[SIDE_NEW];
    for (size_t run = 0; run < comparison->added; run++)
        comparison->groups[run] = is_pooled ? 0 : host_of(&hosts, comparison->runs[run])->group - 1;
    if (is_pooled) {
        memcpy(comparison->runs_used, all, sizeof comparison->runs_used);
        diagnostics_add(
            &comparison->diagnostics, DIAGNOSTIC_DIFFERENT_HOSTS,
            "the two sides are mostly from different hosts, or unnamed ones, so a change "
            "may be the hosts' and not the build's");
    } else if (left_out > 0) {
        diagnostics_add(&comparison->diagnostics, DIAGNOSTIC_DIFFERENT_HOSTS,
                        "%zu run%s left out, being from a host that the other side lacks", left_out,
                        left_out == 1 ? " is" : "s are");
    }
    comparison->design = (struct design){comparison->added, is_pooled ? 1 : groups,
                                         comparison->sides, comparison->groups};
    map_free(&hosts);
}

enum trait {
    TRAIT_CPUS,
    TRAIT_BUILD,
    TRAIT_INTERVAL,
    TRAIT_LENGTH,
    TRAITS
};

static double trait_of(const struct run_record *run, enum trait trait)
{
    const double traits[] = {
        [TRAIT_CPUS] = run->cpus,
        [TRAIT_BUILD] = run->os_build,
        [TRAIT_INTERVAL] = run->has.weight ? to_milliseconds(run->interval) : 0,
        [TRAIT_LENGTH] = to_seconds(run->coverage.length),
    };
    return traits[trait];
}

/* Only runs that are compared with each other need be alike. */
static void warn_of_difference(struct comparison *comparison, enum trait trait)
{
    static const struct {
        enum diagnostic_kind kind;
        const char *what;
        double tolerance;
    } traits[] = {
        [TRAIT_CPUS] = {DIAGNOSTIC_DIFFERENT_CPUS, "CPU count"},
        [TRAIT_BUILD] = {DIAGNOSTIC_DIFFERENT_BUILDS, "Windows build"},
        [TRAIT_INTERVAL] = {DIAGNOSTIC_DIFFERENT_INTERVALS, "sampling interval (ms)"},
        [TRAIT_LENGTH] = {DIAGNOSTIC_DIFFERENT_LENGTHS, "length (s)", 0.1},
    };
    for (size_t run = 0; run < comparison->added; run++) {
        size_t first = 0;
        while (comparison->groups[first] != comparison->groups[run])
            first++;
        double a = trait_of(comparison->runs[first], trait);
        double b = trait_of(comparison->runs[run], trait);
        if (comparison->groups[run] != NO_GROUP && a > 0 && b > 0 &&
            fabs(a - b) > traits[trait].tolerance * a) {
            char *what = text_copy(traits[trait].what);
            if (trait == TRAIT_LENGTH)
                text_append(&what, ", which %s or a range allows for",
                            setting_name(SETTING_PER_SECOND));
            diagnostics_add(&comparison->diagnostics, traits[trait].kind,
                            "the traces differ in %s: %g in %s, and %g in %s", what, a,
                            comparison->runs[first]->name, b, comparison->runs[run]->name);
            free(what);
            return;
        }
    }
}

/* Two real runs never agree to the nanosecond, so equal totals mean one trace given twice. */
static void warn_of_repeats(struct comparison *comparison)
{
    struct map seen = MAP_OF(const char *);
    for (size_t run = 0; run < comparison->added; run++) {
        const char *name = comparison->runs[run]->name;
        double key[] = {comparison->sides[run], comparison->total->values[QUANTITY_CPU_USAGE][run],
                        comparison->total->values[QUANTITY_WEIGHT][run]};
        const char **first = map_get(&seen, key, sizeof key);
        if (*first) {
            diagnostics_add(
                &comparison->diagnostics, DIAGNOSTIC_REPEATED_RUNS,
                "%s and %s have the same totals; if they are one trace, the noise is understated",
                *first, name);
            break;
        }
        *first = name;
    }
    map_free(&seen);
}

static bool is_used(const struct comparison *comparison, size_t run)
{
    return comparison->groups[run] != NO_GROUP;
}

static bool choose_measure(struct comparison *comparison, struct error *error)
{
    const struct run_record *lacking[QUANTITIES] = {0};
    comparison->has_ledger = true;
    memset(comparison->has_details, true, sizeof comparison->has_details);
    for (size_t i = 0; i < comparison->added; i++) {
        const struct run_record *run = comparison->runs[i];
        if (!is_used(comparison, i))
            continue;
        comparison->lacks_selected |= diagnostics_have(&run->diagnostics, DIAGNOSTIC_NO_MATCH);
        if (!run->has.cpu_usage)
            lacking[QUANTITY_CPU_USAGE] = run;
        if (!run->has.weight)
            lacking[QUANTITY_WEIGHT] = run;
        comparison->has_ledger &= run->has.ledger;
        for (size_t kind = 0; kind < DETAIL_KINDS; kind++)
            comparison->has_details[kind] &= run->has_details[kind];
    }
    for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
        comparison->has[quantity] = !lacking[quantity];
    if (lacking[QUANTITY_CPU_USAGE] && lacking[QUANTITY_WEIGHT])
        return error_set(
            error, ERROR_UNFIT,
            "the traces share no measure: %s has no context switches, and %s has no samples",
            lacking[QUANTITY_CPU_USAGE]->name, lacking[QUANTITY_WEIGHT]->name);
    comparison->measure = lacking[QUANTITY_CPU_USAGE] ? QUANTITY_WEIGHT : QUANTITY_CPU_USAGE;
    if (lacking[QUANTITY_CPU_USAGE])
        diagnostics_add(&comparison->diagnostics, DIAGNOSTIC_JUDGED_ON_WEIGHT,
                        "%s has no context switches, so both sides are judged on Weight, which "
                        "sampling can distort",
                        lacking[QUANTITY_CPU_USAGE]->name);
    /* A truncated trace can lose its host name and so be left out. It must still block the gate. */
    for (size_t run = 0; run < comparison->added; run++)
        comparison->is_damaged |=
            (is_used(comparison, run) || !comparison->runs[run]->host) &&
            !run_record_allows_gate(comparison->runs[run], comparison->measure == QUANTITY_WEIGHT,
                                    comparison->request.allowed_loss);
    return true;
}

static void estimate_row(const struct comparison *comparison, struct compared_row *row)
{
    for (size_t run = 0; run < comparison->added; run++) {
        const struct presence *presence = &row->presences[run];
        if (!is_used(comparison, run))
            continue;
        row->runs_with_it[comparison->sides[run]] += presence->is_present;
        for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
            row->lacks[quantity] |= presence->lacks[quantity];
        /* A process without a sample may have had them filtered out. */
        row->is_missing |=
            !presence->is_present || presence->lacks[comparison->measure] ||
            (comparison->measure == QUANTITY_WEIGHT && row->values[QUANTITY_WEIGHT][run] == 0);
    }
    for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
        row->estimates[quantity] = estimate_change(&comparison->design, row->values[quantity]);
}

static int compare_ranks(const void *left, const void *right)
{
    const struct compared_row *a = *(const struct compared_row *const *)left;
    const struct compared_row *b = *(const struct compared_row *const *)right;
    return a->rank != b->rank ? COMPARE(b->rank, a->rank) : strcmp(a->name, b->name);
}

static void sort_by_change(UT_array *rows, enum quantity quantity)
{
    ARRAY_EACH (struct compared_row *, row, rows)
        (*row)->rank = fabs((*row)->estimates[quantity].change);
    array_sort(rows, compare_ranks);
}

static void judge_row(struct comparison *comparison, struct compared_row *row, bool is_judged)
{
    const size_t *runs = comparison->runs_used;
    row->judgement =
        judge_change(&row->estimates[comparison->measure], comparison->request.rule,
                     is_judged ? comparison->rows_judged : 0, MIN(runs[SIDE_BASE], runs[SIDE_NEW]));
    if (is_judged && (comparison->is_damaged || row->is_missing))
        row->judgement =
            (struct judgement){OUTCOME_UNFIT, row->judgement.threshold, row->judgement.margin};
    comparison->outcome = MAX(comparison->outcome, row->judgement.outcome);
}

/* A summary that was saved with a selection has nothing else, so only that can be compared. */
static void keep_common_processes(struct comparison *comparison)
{
    struct run_record **first = comparison->runs;
    struct run_record **other = first;
    while (other < first + comparison->added &&
           selector_equals(&(*other)->coverage.held, &(*first)->coverage.held))
        other++;
    if (other == first + comparison->added)
        return;
    diagnostics_add(&comparison->diagnostics, DIAGNOSTIC_DIFFERENT_COVERAGE,
                    "%s holds only some processes or threads, so only the selection is compared, "
                    "and the total is the selection's",
                    (selector_narrows(&(*first)->coverage.held) ? *first : *other)->name);
    comparison->total = comparison->selected_total;
    ARRAY_EACH_POINTER (struct compared_row, program, &comparison->programs)
        program->is_active &= program->is_selected;
}

/* Keeps the programs that ran or are selected, and judges the selected ones. */
static void judge_programs(struct comparison *comparison)
{
    ARRAY_KEEP_IF(struct compared_row *, row, &comparison->programs,
                  (*row)->is_active || (*row)->is_selected);
    ARRAY_EACH_POINTER (struct compared_row, program, &comparison->programs) {
        judge_row(comparison, program, program->is_selected);
        /* If some run has no symbols, only the names without them can match. */
        if (!comparison->has_details[DETAIL_FUNCTION]) {
            UT_array with_symbols = program->details[DETAIL_THREAD];
            program->details[DETAIL_THREAD] = program->details[DETAIL_THREAD_WITHOUT_SYMBOLS];
            program->details[DETAIL_THREAD_WITHOUT_SYMBOLS] = with_symbols;
        }
        for (size_t kind = 0; kind < DETAIL_KINDS; kind++)
            sort_by_change(&program->details[kind],
                           kind == DETAIL_THREAD ? comparison->measure : QUANTITY_WEIGHT);
    }

    sort_by_change(&comparison->programs, comparison->measure);
}

bool comparison_finish(struct comparison *comparison, struct error *error)
{
    keep_common_processes(comparison);
    form_groups(comparison);
    if (!choose_measure(comparison, error))
        return false;
    for (enum trait trait = 0; trait < TRAITS; trait++) {
        if (trait != TRAIT_LENGTH || !comparison->request.is_per_second)
            warn_of_difference(comparison, trait);
    }
    warn_of_repeats(comparison);
    /* A trace that ends inside the range holds less of the phase than the others. */
    comparison->is_damaged |=
        diagnostics_have(&comparison->diagnostics, DIAGNOSTIC_RANGE_CLIPPED) &&
        diagnostics_have(&comparison->diagnostics, DIAGNOSTIC_DIFFERENT_LENGTHS);
    MAP_EACH (struct compared_row, row, &comparison->rows) {
        estimate_row(comparison, row);
        comparison->rows_judged += row->is_selected;
    }
    judge_programs(comparison);
    comparison->rows_judged += !comparison->judges_selection;
    judge_row(comparison, comparison->total, !comparison->judges_selection);
    if (comparison->lacks_selected || comparison->rows_judged == 0)
        comparison->outcome = MAX(comparison->outcome, OUTCOME_UNFIT);
    return true;
}
