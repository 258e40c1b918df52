/* DPC and ISR time by driver, and the unbroken stretches that it comes in. */
#pragma once

#include "analysis/model/replay.h"
#include "analysis/model/selection.h"
#include "analysis/model/sites.h"
#include "analysis/timing/holders.h"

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

struct stretch {
    struct span span;
    uint16_t cpu;
    const struct thread *interrupted; /* NULL if unknown */
    struct holders drivers;           /* their time is the span, less its tiny gaps */
};

struct drivers {
    struct scope scope;
    size_t limit;
    struct map all;      /* struct driver */
    UT_array worst;      /* struct stretch */
    int64_t least_worst; /* no shorter one can join those */
    struct site_table sites;
    struct map routines;           /* struct routine */
    struct cached_routine *cached; /* what recent addresses were found to be, by a hash */
    struct recent_stretches *cpus;
};

/* `worst` will hold up to `limit` stretches. With 0, the drivers get no totals either. */
void drivers_start(struct drivers *drivers, const struct scope *scope, size_t limit);
/* Returns its routine. */
const struct routine *drivers_add(struct drivers *drivers, const struct interrupt *interrupt);
/* Completes `worst`. */
void drivers_finish(struct drivers *drivers);
void drivers_free(struct drivers *drivers);

/* The DPCs and ISRs on a CPU in a recent span. */
struct holders drivers_during(const struct drivers *drivers, uint16_t cpu, struct span span);
/* Those of the stretch that ran up to a recent time, and so may have put off what happened then. */
struct holders drivers_up_to(const struct drivers *drivers, uint16_t cpu, int64_t time);
