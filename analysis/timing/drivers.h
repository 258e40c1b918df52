/* DPC and ISR time by driver, and the unbroken stretches that it comes in. */
#pragma once

#include "analysis/model/replay.h"
#include "analysis/model/selection.h"
#include "analysis/model/sites.h"

/* DPCs and ISRs this close together are one stretch, since no thread can do anything between. */
#define STRETCH_GAP (5 * MICROSECOND)

struct interrupt_totals {
    uint64_t count;
    int64_t time;  /* without that of others inside them */
    int64_t worst; /* from start to end */
};

struct driver {
    const char *name;
    bool is_tracer; /* it stands for the sampler's own interrupt */
    struct interrupt_totals dpcs;
    struct interrupt_totals isrs;
};

struct driver_time {
    const struct driver *driver;
    int64_t time;
};

struct stretch {
    struct span span;
    int64_t covered; /* the span, less its tiny gaps */
    uint16_t cpu;
    const struct thread *interrupted; /* NULL if unknown */
    struct driver_time shares[3];     /* the largest, first; any unused have no driver */
};

struct drivers {
    struct scope scope;
    size_t limit;
    struct map all; /* struct driver */
    UT_array worst; /* struct stretch */
    struct site_table sites;
    struct map routines;
    struct recent_stretches *cpus;
};

/* `worst` will hold up to `limit` stretches. */
void drivers_start(struct drivers *drivers, const struct scope *scope, size_t limit);
void drivers_add(struct drivers *drivers, const struct interrupt *interrupt);
/* Completes `worst`. */
void drivers_finish(struct drivers *drivers);
void drivers_free(struct drivers *drivers);

/* How much of a recent span DPCs and ISRs took on a CPU, and which driver took most of that. */
struct driver_time drivers_during(const struct drivers *drivers, uint16_t cpu, struct span span);
