/* The spans of a phase that lie in a scope. */
#pragma once

#include "analysis/model/phases.h"

struct measured_span {
    const struct phase_span *span;
    int64_t length; /* of its part in the range */
};

struct phase_summary {
    const struct phase *phase;
    UT_array spans;    /* struct measured_span, in time order */
    UT_array slowest;  /* the same, with the longest first */
    UT_array unpaired; /* struct phase_span */
    int64_t total;     /* of the spans' lengths, so overlaps count more than once */
};

/* Borrows the phase. */
struct phase_summary phase_summary_create(const struct phase *phase, const struct scope *scope);
void phase_summary_free(struct phase_summary *summary);

/*
 * An array of the table's phases that have a span in the scope or, `with_absent`, of them all. The
 * one with the most time comes first.
 */
UT_array phase_summaries_create(const struct phase_table *table, const struct scope *scope,
                                bool with_absent);
void phase_summaries_free(UT_array *summaries);

/* Both need at least one span. */
int64_t phase_summary_median(const struct phase_summary *summary);
int64_t phase_summary_longest(const struct phase_summary *summary);
