/* Two sets of runs, with their programs matched by name. */
#pragma once

#include "analysis/compare/lives.h"
#include "analysis/compare/obstacles.h"
#include "analysis/compare/outliers.h"

enum quantity {
    QUANTITY_CPU_USAGE = MEASURE_CPU_USAGE,
    QUANTITY_WEIGHT = MEASURE_WEIGHT,
    QUANTITY_WEIGHT_VARIANCE, /* from sampling */
    QUANTITIES
};

/* Whether one run has a row, and how much of it was seen. */
struct presence {
    bool is_present;
    bool lacks[QUANTITIES]; /* one of its summary tables had no row for it */
    struct unseen unseen;
    struct lives lives; /* of a program */
};

/* What one run says of how a program's or the total's time was used and measured. */
struct row_traits {
    bool is_phase_locked;
    double terms[TERMS];
    struct bands bands;
};

/* A program, one of its roles that is selected, the total, or one of their details. */
struct compared_row {
    char *name;    /* with the role */
    char *program; /* for the row of a role, the two parts of its name; otherwise NULL */
    char *role;
    double *values[QUANTITIES]; /* by run */
    struct presence *presences; /* likewise */

    /* After comparison_finish(), of the runs that are used. */
    size_t runs_with_it[SIDES];
    bool lacks[QUANTITIES];
    bool is_missing; /* from some run, so it cannot be judged */
    struct estimate overall[MEASURES];
    /* These are without the outliers, by its own design, its program's or the common one. */
    const struct design *design;
    struct estimate estimates[QUANTITIES];
    double rank; /* the size of its change */

    /* The rest is for programs and the total. */
    bool is_selected;
    bool is_active;
    bool has_roles;
    struct row_traits *traits;      /* by run */
    UT_array details[DETAIL_LISTS]; /* struct compared_row *, largest change first */
    struct judgement judgement;
    struct judgement overall_judgement; /* with the outliers; it decides nothing */
    struct outliers *outliers;          /* NULL unless it is judged, and no run lacks it */
    struct obstacles *obstacles;        /* NULL unless it is judged */
};

struct comparison_request {
    size_t run_count;
    bool is_per_second;
    bool judges_totals; /* whatever the runs' lengths */
    bool allows_any_hardware;
    double allowed_loss;
    struct gate_rule rule;
};

struct comparison {
    struct comparison_request request;
    bool judges_selection; /* otherwise the total */
    size_t added;
    struct run_record **runs; /* without their processes, which are in the rows */
    enum side *sides;
    size_t *groups; /* of `design` and `common_design` */
    size_t *common_groups;
    double *scales; /* what each run's times are multiplied by; set by comparison_finish() */
    struct map rows;
    struct compared_row *selected_total; /* the total, if the runs hold different processes */
    struct diagnostics diagnostics;
    size_t runs_added[SIDES];

    /* After comparison_finish(). */
    const struct run_record *lacks_selected; /* one with no match for some pattern, or NULL */
    bool lacks_common_hardware;
    struct design design;
    /*
     * For all that is not judged: without the outliers of any row, unless nothing would be left.
     */
    struct design common_design;
    bool has_outliers;
    size_t runs_used[SIDES];
    bool has[QUANTITIES];
    bool has_ledger;
    bool has_unseen; /* every run states it */
    bool has_details[DETAIL_KINDS];
    enum measure measure;
    struct compared_row *total;
    UT_array programs; /* struct compared_row *, largest change first */
    size_t rows_judged;
    enum outcome_kind outcome;
};

struct comparison *comparison_create(const struct comparison_request *request);
void comparison_free(struct comparison *comparison);

/* Takes over the record. Check it against the first with coverage_compare() beforehand. */
void comparison_add(struct comparison *comparison, enum side side, struct run_record *record);
/* After every run, with at least one a side. Fails if they share no measure. */
bool comparison_finish(struct comparison *comparison, struct error *error);

/*
 * uneven_symbols.c: drops the functions of modules that only some runs have symbols for, with a
 * note. Returns whether threads can be matched by their start functions.
 */
bool comparison_match_symbols(struct comparison *comparison);

/* What a run's times are divided by: its length in seconds if rates are compared, or else 1. */
static inline double comparison_divisor(const struct comparison *comparison,
                                        const struct run_record *run)
{
    return comparison->request.is_per_second ? to_seconds(MAX(run->recorded_length, 1)) : 1;
}

/* Only samples show modules and functions. */
static inline enum measure comparison_detail_measure(const struct comparison *comparison,
                                                     enum detail_kind kind)
{
    return kind == DETAIL_MODULE || kind == DETAIL_FUNCTION ? MEASURE_WEIGHT : comparison->measure;
}

static inline bool comparison_uses(const struct comparison *comparison, size_t run)
{
    return comparison->groups[run] != NO_GROUP;
}

static inline bool comparison_uses_on(const struct comparison *comparison, size_t run,
                                      enum side side)
{
    return design_has_on(&comparison->design, run, side);
}

/* The first run that is used on a side. Each side has one. */
static inline size_t comparison_first_run(const struct comparison *comparison, enum side side)
{
    size_t run = 0;
    while (!comparison_uses_on(comparison, run, side))
        run++;
    return run;
}

/* groups.c: sets `groups`, `design` and `runs_used`, and notes how the runs are unlike. */
void comparison_form_groups(struct comparison *comparison);
void comparison_note_differences(struct comparison *comparison);
/* likeness.c: adds what keeps every row from passing. */
void comparison_check_likeness(const struct comparison *comparison, struct obstacles *obstacles);
/* second_look.c: for a row that has its judgement so far. */
struct obstacles compared_obstacles(const struct comparison *comparison,
                                    const struct compared_row *row);
/* The means of the time that a measure missed of a row, on each side. */
struct estimate compared_unseen(const struct comparison *comparison, const struct compared_row *row,
                                enum measure measure);

static inline bool compared_has_outliers(const struct compared_row *row)
{
    return row->outliers && row->outliers->count > 0;
}

static inline bool compared_is_slow_more_often(const struct compared_row *row)
{
    return row->outliers && row->outliers->is_slow_more_often;
}

/* Whether the run has no figure for it in the measure that is judged. */
bool compared_is_missing(const struct comparison *comparison, const struct compared_row *row,
                         size_t run);
/* The mean over a side's judged runs, if they all have them. */
struct bands compared_bands(const struct compared_row *row, enum side side);
/* One sd of the change in Weight, from sampling alone. */
double compared_sampling_error(const struct compared_row *row);
/* Whether Weight changed by much more or much less than CPU Usage did. */
bool compared_measures_disagree(const struct comparison *comparison,
                                const struct compared_row *row);
/* If they do: whether that is because CPU Usage missed more of the work on one side. */
bool compared_usage_missed_work(const struct comparison *comparison,
                                const struct compared_row *row);
/* In any run that is judged. */
bool compared_is_phase_locked(const struct compared_row *row);
/* The ledger term that changed most. */
enum term compared_main_term(const struct comparison *comparison, const struct compared_row *row);
