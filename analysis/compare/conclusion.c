/* The second half of a comparison: which runs and which measure to go by, and what they show. */
#include "analysis/compare/comparison.h"

#include <math.h>

static bool choose_measure(struct comparison *comparison, struct error *error)
{
    const struct run_record *lacking[QUANTITIES] = {0};
    comparison->has_ledger = true;
    memset(comparison->has_details, true, sizeof comparison->has_details);
    for (size_t i = 0; i < comparison->added; i++) {
        const struct run_record *run = comparison->runs[i];
        if (!comparison_uses(comparison, i))
            continue;
        if (!comparison->lacks_selected && diagnostics_have(&run->diagnostics, DIAGNOSTIC_NO_MATCH))
            comparison->lacks_selected = run;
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
    comparison->measure = lacking[QUANTITY_CPU_USAGE] ? MEASURE_WEIGHT : MEASURE_CPU_USAGE;
    if (lacking[QUANTITY_CPU_USAGE])
        diagnostics_add(&comparison->diagnostics, DIAGNOSTIC_JUDGED_ON_WEIGHT,
                        "%s has no context switches, so both sides are judged on Weight, which "
                        "sampling can distort",
                        lacking[QUANTITY_CPU_USAGE]->name);
    return true;
}

/* Headers can end late, so if one run has only its header's length, all go by theirs. */
static void find_scales(struct comparison *comparison)
{
    bool has_seen_lengths = true;
    comparison->has_unseen = true;
    for (size_t run = 0; run < comparison->added; run++) {
        comparison->has_unseen &= comparison->runs[run]->has.unseen;
        has_seen_lengths &= comparison->runs[run]->has.unseen || comparison->runs[run]->seen_length;
    }
    for (size_t i = 0; i < comparison->added; i++) {
        struct run_record *run = comparison->runs[i];
        if (!comparison->has_unseen)
            run->recorded_length = run->coverage.length;
        if (!has_seen_lengths)
            run->seen_length = run->coverage.length;
        comparison->scales[i] = 1 / comparison_divisor(comparison, run);
    }
}

static void scale_row(const struct comparison *comparison, struct compared_row *row)
{
    for (size_t run = 0; run < comparison->added; run++) {
        const struct presence *presence = &row->presences[run];
        double scale = comparison->scales[run];
        row->values[QUANTITY_CPU_USAGE][run] *= scale;
        row->values[QUANTITY_WEIGHT][run] *= scale;
        row->values[QUANTITY_WEIGHT_VARIANCE][run] *= scale * scale;
        if (!comparison_uses(comparison, run))
            continue;
        row->runs_with_it[comparison->sides[run]] += presence->is_present;
        for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
            row->lacks[quantity] |= presence->lacks[quantity];
        row->is_missing |= compared_is_missing(comparison, row, run);
    }
    for (enum measure measure = 0; measure < MEASURES; measure++)
        row->overall[measure] = estimate_change(&comparison->design, row->values[measure]);
}

static void estimate_row(struct compared_row *row, const struct design *design)
{
    row->design = design;
    for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
        row->estimates[quantity] = estimate_change(design, row->values[quantity]);
}

static bool is_row_judged(const struct comparison *comparison, const struct compared_row *row)
{
    return row == comparison->total ? !comparison->judges_selection : row->is_selected;
}

static void set_outliers_aside(struct comparison *comparison)
{
    size_t *groups = comparison->common_groups;
    memcpy(groups, comparison->groups, comparison->added * sizeof *groups);
    MAP_EACH (struct compared_row, row, &comparison->rows) {
        if (!is_row_judged(comparison, row) || row->is_missing)
            continue;
        row->outliers = outliers_find(&comparison->design, row->values[comparison->measure],
                                      comparison->request.rule);
        comparison->has_outliers |= row->outliers->count > 0;
        for (size_t run = 0; run < comparison->added; run++) {
            if (row->outliers->uses[run] != RUN_JUDGED)
                groups[run] = NO_GROUP;
        }
    }
    comparison->common_design =
        design_form(comparison->added, comparison->sides, groups, comparison->design.group_count);
    if (comparison->common_design.group_count == 0)
        comparison->common_design = comparison->design;
}

static void estimate_program(const struct comparison *comparison, struct compared_row *row)
{
    estimate_row(row, row->outliers ? &row->outliers->design : &comparison->common_design);
    for (size_t kind = 0; kind < DETAIL_LISTS; kind++) {
        ARRAY_EACH_POINTER (struct compared_row, detail, &row->details[kind])
            estimate_row(detail, row->design);
    }
}

static int compare_ranks(const void *left, const void *right)
{
    const struct compared_row *a = *(const struct compared_row *const *)left;
    const struct compared_row *b = *(const struct compared_row *const *)right;
    return a->rank != b->rank ? COMPARE(b->rank, a->rank) : strcmp(a->name, b->name);
}

static void sort_by_change(UT_array *rows, enum measure measure)
{
    ARRAY_EACH (struct compared_row *, row, rows)
        (*row)->rank = fabs((*row)->estimates[measure].change);
    array_sort(rows, compare_ranks);
}

static void judge_row(struct comparison *comparison, struct compared_row *row)
{
    bool is_judged = is_row_judged(comparison, row);
    estimate_program(comparison, row);
    size_t runs =
        MIN(design_runs_on(row->design, SIDE_BASE), design_runs_on(row->design, SIDE_NEW));
    size_t rows = is_judged ? comparison->rows_judged : 0;
    struct gate_rule rule = comparison->request.rule;
    row->judgement = judge_change(&row->estimates[comparison->measure], rule, rows, runs);
    row->overall_judgement = judge_change(&row->overall[comparison->measure], rule, rows, runs);
    if (!is_judged)
        return;
    row->obstacles = memory_alloc(1, sizeof *row->obstacles);
    *row->obstacles = compared_obstacles(comparison, row);
    if (row->is_missing || obstacles_prevent_judging(row->obstacles))
        row->judgement = (struct judgement){OUTCOME_UNFIT, row->judgement.threshold,
                                            row->judgement.lower, row->judgement.upper};
    else if (row->judgement.outcome < OUTCOME_UNFIT &&
             (obstacles_prevent_passing(row->obstacles) || compared_is_slow_more_often(row)))
        row->judgement.outcome = OUTCOME_UNFIT;
    /* Work that was not recorded is no saving. */
    if (row->judgement.outcome == OUTCOME_IMPROVEMENT &&
        row->obstacles->second_look >= -row->judgement.threshold)
        row->judgement.outcome = OUTCOME_NO_CHANGE;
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

/* Beside the rows of its selected roles, a program's own row has only what they leave. */
static void name_remainders(struct comparison *comparison)
{
    struct map programs = MAP_OF(bool);
    ARRAY_EACH_POINTER (const struct compared_row, row, &comparison->programs) {
        if (row->program && row->is_selected)
            *(bool *)map_get_name(&programs, row->program) = true;
    }
    ARRAY_EACH_POINTER (struct compared_row, row, &comparison->programs) {
        if (!row->is_selected && *(bool *)map_get_name(&programs, row->name))
            text_append(&row->name, " (the rest)");
    }
    map_free(&programs);
}

/* Keeps the programs that ran or are selected, and judges the selected ones. */
static void judge_programs(struct comparison *comparison)
{
    ARRAY_KEEP_IF(struct compared_row *, row, &comparison->programs,
                  (*row)->is_active || (*row)->is_selected);
    bool are_symbols_alike = comparison_match_symbols(comparison);
    ARRAY_EACH_POINTER (struct compared_row, program, &comparison->programs) {
        judge_row(comparison, program);
        /* If some run has no symbols, only the names without them can match. */
        if (!are_symbols_alike) {
            UT_array with_symbols = program->details[DETAIL_THREAD];
            program->details[DETAIL_THREAD] = program->details[DETAIL_THREAD_WITHOUT_SYMBOLS];
            program->details[DETAIL_THREAD_WITHOUT_SYMBOLS] = with_symbols;
        }
        for (enum detail_kind kind = 0; kind < DETAIL_KINDS; kind++)
            sort_by_change(&program->details[kind], comparison_detail_measure(comparison, kind));
    }

    sort_by_change(&comparison->programs, comparison->measure);
}

bool comparison_finish(struct comparison *comparison, struct error *error)
{
    keep_common_processes(comparison);
    name_remainders(comparison);
    comparison_form_groups(comparison);
    if (!choose_measure(comparison, error))
        return false;
    find_scales(comparison);
    comparison_note_differences(comparison);
    MAP_EACH (struct compared_row, row, &comparison->rows) {
        scale_row(comparison, row);
        comparison->rows_judged += is_row_judged(comparison, row);
    }
    set_outliers_aside(comparison);
    judge_programs(comparison);
    judge_row(comparison, comparison->total);
    if (comparison->lacks_selected || comparison->rows_judged == 0)
        comparison->outcome = MAX(comparison->outcome, OUTCOME_UNFIT);
    return true;
}
