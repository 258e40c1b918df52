/* Both measures inside each of many spans, which may overlap, from one replay. */
#pragma once

#include "analysis/timing/interrupt_exclusion.h"

struct span_times {
    int64_t of[MEASURES];
};

struct span_usage {
    struct consumer consumer;
    const struct usage *usage;
    /* Arrays of struct cut: one for each process by its index, and then one for all but Idle. */
    UT_array *series;
    struct interrupt_exclusion *exclusion;
};

struct span_usage *span_usage_create(const struct usage *usage);
void span_usage_free(struct span_usage *spans);

/*
 * Before the replay, add each span and then call span_usage_prepare(). A span is measured for the
 * machine, which is every process but Idle, and also for `process` unless that is NULL.
 */
void span_usage_add(struct span_usage *spans, const struct process *process, struct span span);
void span_usage_prepare(struct span_usage *spans);

/* After the replay, for a span that was added. Only its part in the range counts. A NULL process
 * stands for the machine. */
struct span_times span_usage_of(const struct span_usage *spans, const struct process *process,
                                struct span span);
