/* The periodic threads, and one line for each of their worst periods. */
#pragma once

#include "analysis/timing/latency.h"
#include "analysis/usage/summary.h"
#include "cli/timing/cells.h"

struct period_view {
    const struct latency *latency;
    UT_array threads;  /* struct row: the periodic ones, by their worst lateness for their period */
    size_t limit;      /* of those that are shown */
    UT_array lines;    /* struct period_line */
    UT_array routines; /* struct asked_routine, which a profile must find before they are shown */
    bool is_for_page;  /* whose rows can be sorted, so a period's causes must keep to one */
};

struct period_view period_view_create(const struct latency *latency, const struct summary *summary,
                                      size_t limit);
void period_view_free(struct period_view *view);

/* `lack` is as for document_section(). */
void document_periods(struct document *document, const struct period_view *view, const char *lack);

/* One of a thread's worst periods that is late by enough to count. */
struct glitch {
    const struct thread *thread;
    const struct period *period;
    size_t line;
    size_t rank; /* among its thread's, from 0 */
};

enum {
    MOST_GLITCHES = 200 /* on a page */
};

struct glitches {
    UT_array worst; /* struct glitch, most late first; the caller frees it */
    bool has_more;
};

/* Where there are too many, each thread keeps its worst, so that no one thread hides the others. */
struct glitches glitches_find(const struct period_view *view);
/* The caller frees it. */
char *glitch_describe_cause(const struct period_view *view, const struct glitch *glitch);
