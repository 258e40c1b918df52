/* Many runs in the order of time, as one series for each selected program or role, or the total. */
#pragma once

#include "analysis/compare/labels.h"
#include "analysis/compare/run_record.h"
#include "analysis/history/alarm.h"

#define LEAST_TIME ((double)MICROSECOND) /* stands in for 0, which has no logarithm */

enum tracked {
    TRACKED_CPU_USAGE = MEASURE_CPU_USAGE,
    TRACKED_WEIGHT = MEASURE_WEIGHT,
    TRACKED_BURST_SCORE,
    TRACKED_KINDS
};

/* Why a run is left out. */
enum omission {
    OMISSION_NONE,
    /* Of every series. */
    OMISSION_FAILED,
    OMISSION_NO_START_TIME,
    OMISSION_NO_TAG,
    OMISSION_REPEATED,
    OMISSION_NO_MEASURE,
    OMISSION_NO_LENGTH,
    OMISSION_OTHER_OPTIONS,
    OMISSION_LOSS,
    OMISSION_BLOCKED,
    /* Of one series. */
    OMISSION_NO_FIGURE,
    OMISSION_UNSEEN,
};

/* A selected program or role, or the total, in one run. */
struct run_row {
    char *name;
    double values[TRACKED_KINDS]; /* NAN if unknown */
    double unseen[MEASURES];
    double untagged;    /* as in struct unseen */
    bool is_open_ended; /* a longer recording may have shown more of its work */
};

/* It owns its parts. */
struct history_run {
    char *name;
    char *path;
    struct run_labels labels;
    struct run_record *record; /* without its processes; NULL if there is none */
    char *failure;             /* why not */
    bool is_unreadable;        /* and not just unfit */
    UT_array rows;             /* struct run_row; freed by history_finish() */
    size_t place;              /* among the inputs */

    /* From history_finish(). */
    enum omission omission;
    const struct history_run *other; /* the one that it repeats, or is unlike */
    const char *obstacle;            /* the message of the diagnostic that it is left out for */
    size_t host;
};

/* Runs that are taken to share one level. It borrows from a run. */
struct history_host {
    const char *name; /* NULL for unnamed hosts, and for those that go by their hardware */
    const struct hardware *hardware; /* NULL if all runs are taken as one host's */
    bool has_namesake;               /* on other hardware */
};

/* The runs that have one value of the grouping tag. */
struct history_group {
    const char *value; /* NULL without grouping */
    UT_array runs;     /* struct history_run *, with those that are left out but not repeated */
    enum tracked tracked;
    size_t runs_used;
    const struct history_run *lacks_selected; /* the latest used, if a pattern has no match in it */
};

struct series_run {
    const struct history_run *run;
    double value;
    double unseen;
    double unrecorded_share; /* its unseen and untagged time, over its time */
    enum omission omission;
};

struct series {
    char *name;
    bool is_total;
    const struct history_group *group;
    UT_array used;      /* struct series_run, one for each of the trend's observations */
    UT_array omitted;   /* struct series_run, of the runs that only this series leaves out */
    UT_array hosts;     /* size_t: each of the trend's hosts, as a place among the history's */
    bool is_open_ended; /* in its latest run */
    struct trend trend;
    struct alarm alarm;
};

struct history_request {
    enum tracked tracked;  /* TRACKED_KINDS for CPU Usage, or Weight if most runs lack that */
    const char *group_tag; /* may be NULL */
    bool is_per_second;
    bool judges_totals;
    bool ignores_hosts;
    double allowed_loss;
    struct gate_rule rule;
    size_t recent;
};

struct history {
    struct history_request request;
    UT_array runs; /* struct history_run; history_finish() puts them in the order of time */
    struct diagnostics diagnostics;

    /* From history_finish(). */
    UT_array hosts;    /* struct history_host */
    struct map groups; /* struct history_group */
    UT_array series;   /* struct series *, by group and name */
    /* One that is in no group and may be the latest, so that no gate can pass. May be NULL. */
    const struct history_run *unplaced;
    enum outcome_kind outcome;
};

/* Its runs are there to be filled in, by any threads. */
struct history *history_create(const struct history_request *request, size_t run_count);
/* Takes over the record, and keeps only what a history needs of it. */
void history_run_take(struct history_run *run, struct run_record *record);
void history_finish(struct history *history);
/* How many runs every series leaves out. */
size_t history_left_out(const struct history *history);
void history_free(struct history *history);

/* hosts.c: sets the history's `hosts`, and each used run's `host`. */
void history_find_hosts(struct history *history);
/* series.c: adds and judges a group's. */
void history_add_series(struct history *history, const struct history_group *group);
void series_free(struct series *series);

/* Bands are counted from the switches. */
static inline enum measure tracked_measure(enum tracked tracked)
{
    return tracked == TRACKED_WEIGHT ? MEASURE_WEIGHT : MEASURE_CPU_USAGE;
}

static inline const struct series_run *series_at(const struct series *series, size_t observation)
{
    return array_at(&series->used, observation);
}

/* How many of the runs that its group uses lack the program. */
static inline size_t series_absences(const struct series *series)
{
    return series->group->runs_used - array_count(&series->used) - array_count(&series->omitted);
}

static inline const struct history_run *group_latest(const struct history_group *group)
{
    return *(struct history_run **)array_at(&group->runs, array_count(&group->runs) - 1);
}
