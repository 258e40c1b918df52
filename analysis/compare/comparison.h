/* Two sets of runs, matched by name. It keeps what it needs, so each summary can be freed at once.
 */
#ifndef ANALYSIS_COMPARE_COMPARISON_H
#define ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/compare/judgement.h"
#include "analysis/summary.h"
#include "base/pool.h"

enum detail_kind {
    DETAIL_MODULE = HOTSPOT_MODULE,
    DETAIL_FUNCTION = HOTSPOT_FUNCTION,
    DETAIL_THREAD,
    DETAIL_KINDS
};

enum quantity {
    QUANTITY_CPU_USAGE,
    QUANTITY_WEIGHT,
    QUANTITY_WEIGHT_VARIANCE, /* from sampling */
    QUANTITIES
};

/* How a row shows in one run. */
struct showing {
    bool is_present;
    bool lacks[QUANTITIES]; /* a summary table had no row for it */
};

/* A program, the total, or one of a program's threads, modules or functions. */
struct compared {
    char *name;
    double *values[QUANTITIES]; /* by run */
    struct showing *showings;   /* likewise */

    /* After comparison_finish(), of the runs that are used. */
    size_t runs_with_it[SIDES];
    bool lacks[QUANTITIES];
    bool is_missing; /* from some run, so it cannot be judged */
    struct estimate estimates[QUANTITIES];
    double rank;

    /* The rest is for programs and the total. */
    bool is_selected;
    bool is_active;
    double term_sums[SIDES][TERMS];
    bool is_locked[SIDES];
    struct bands band_sums[SIDES];
    size_t runs_with_bands[SIDES];
    UT_array details[DETAIL_KINDS]; /* struct compared *, largest change first */
    struct judgement judgement;
};

struct run_facts {
    char *name;
    char *host; /* may be NULL */
    uint32_t cpus;
    uint32_t os_build;
    int64_t interval;
    int64_t length;
    struct measures has;
    bool has_details[DETAIL_KINDS];
    bool is_sound[QUANTITIES]; /* enough for a gate, by each of the two measures */
    bool lacks_selected;       /* some --process matched nothing */
};

struct comparison_request {
    size_t run_count;
    bool is_per_second;
    bool judges_selection; /* otherwise the total */
    double allowed_loss;
    struct gate_rule rule;
};

struct comparison {
    struct comparison_request request;
    size_t added;
    struct run_facts *runs;
    enum side *sides;
    size_t *groups;
    struct pool rows;
    struct diagnostics diagnostics;
    size_t runs_added[SIDES];

    /* After comparison_finish(). */
    bool lacks_selected;
    struct design design;
    size_t runs_used[SIDES];
    bool has[QUANTITIES];
    bool has_ledger;
    bool has_details[DETAIL_KINDS];
    enum quantity measure;
    struct compared *total;
    UT_array programs; /* struct compared *, largest change first */
    size_t rows_judged;
    bool is_damaged;
    enum outcome_kind outcome;
};

struct comparison *comparison_create(const struct comparison_request *request);
void comparison_free(struct comparison *comparison);

void comparison_add(struct comparison *comparison, enum side side, const char *name,
                    const struct summary *summary);
/* After every run, with at least one a side. Fails if they share no measure. */
bool comparison_finish(struct comparison *comparison, struct error *error);

/* The mean over a side's runs, if they all have them. */
struct bands compared_bands(const struct comparison *comparison, const struct compared *row,
                            enum side side);
double compared_term_change(const struct comparison *comparison, const struct compared *row,
                            enum term term);
/* One sd of the change in Weight, from sampling alone. */
double compared_sampling_error(const struct comparison *comparison, const struct compared *row);

#endif
