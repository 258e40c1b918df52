/* The parts of trend's output. */
#pragma once

#include "analysis/history/causes.h"
#include "cli/input/request.h"
#include "cli/views/gate.h"

enum {
    TREND_CHANGES = 5 /* of a series, that people see without --top */
};

/* A change that is shown. */
struct shown_change {
    const struct series *series;
    const struct change *change;
    struct causes causes;
};

struct trend_view {
    const struct arguments *arguments;
    struct input_request request;
    bool is_gate;
    struct history *history;
    UT_array changes; /* struct shown_change, in the order of the series and of time */
};

/* reading.c. The first fills in the history's runs; the second lists the changes, with causes. */
void trend_read_runs(struct trend_view *view, const UT_array *paths);
void trend_read_causes(struct trend_view *view, size_t most_a_series);

/* Those of one series. */
struct change_list {
    const struct shown_change *first;
    size_t count;
};

struct change_list trend_changes_of(const struct trend_view *view, const struct series *series);

/* words.c. The caller frees each text, but the first, which can start a sentence. */
const char *tracked_name(enum tracked tracked);
char *series_label(const struct trend_view *view, const struct series *series);
char *host_label(const struct history *history, size_t host);
struct shown show_value(const struct series *series, double value);
/* A change of `size` from `level`: in percent or, from no time at all, in ms. */
struct shown show_change(const struct series *series, double level, double size);
/* A difference of logarithms, as a percentage. */
double size_percent(double size);
/* Why every series leaves a run out, and why only one does. */
char *explain_run_omission(const struct trend_view *view, const struct history_run *run);
char *explain_series_omission(const struct series *series, const struct series_run *omitted);
char *explain_change(const struct trend_view *view, const struct shown_change *shown);
char *explain_swap(const struct trend_view *view, const struct series *series,
                   const struct host_swap *swap);

/* verdicts.c */
char *explain_alarm(const struct trend_view *view, const struct series *series);
/* Adds the cases, and says what keeps the gate from passing apart from any series. */
void trend_add_verdicts(const struct trend_view *view, struct document *document);
enum exit_code trend_fail_gate(const struct trend_view *view);

/* tables.c: for programs. */
void trend_add_data(const struct trend_view *view, struct document *document);
/* sections.c: for people. */
void trend_add_sections(const struct trend_view *view, struct document *document);
/* plot.c and chart.c: a series as lines of text, and on a page. */
void trend_add_plot(const struct trend_view *view, const struct series *series,
                    struct document *document);
void trend_add_chart(const struct trend_view *view, const struct series *series, const char *title,
                     struct document *document);

/* Times become milliseconds, and the least one is 0 again. */
static inline double value_as_shown(const struct series *series, double value)
{
    if (series->group->tracked == TRACKED_BURST_SCORE)
        return value;
    return round(value) == LEAST_TIME ? 0 : value / (double)MILLISECOND;
}

/* A change from no time at all has no percentage. */
static inline bool is_no_time(const struct series *series, double level)
{
    return series->group->tracked != TRACKED_BURST_SCORE && level < 2 * LEAST_TIME;
}

/* Both are on the host of its first run. */
static inline double level_before(const struct series *series, const struct change *change)
{
    return trend_usual(&series->trend, trend_at(&series->trend, change->first)->host,
                       change->last_before);
}

static inline double level_after(const struct series *series, const struct change *change)
{
    return level_before(series, change) * exp(change->size);
}

/* NAN if it has none. */
static inline double change_percent(const struct series *series, const struct change *change,
                                    double size)
{
    return is_no_time(series, level_before(series, change)) ? (double)NAN : size_percent(size);
}

static inline const struct history_run *run_at(const struct series *series, size_t observation)
{
    return series_at(series, observation)->run;
}

static inline size_t host_at(const struct series *series, size_t trend_host)
{
    return *(const size_t *)array_at(&series->hosts, trend_host);
}
