/* The DPCs and ISRs that are long enough to be heard as a glitch, by routine. */
#pragma once

#include "analysis/model/cpu.h"

#define LONG_INTERRUPT MILLISECOND

struct long_interrupts {
    uint64_t routine;
    bool are_isrs;
    bool enclose_samples; /* so they are the sampler's own, if the trace has such an ISR */
    uint64_t count;
    int64_t time;      /* without that of others inside them */
    struct span worst; /* the earliest of the longest */
};

/* `all` is a map of struct long_interrupts. */
void long_interrupts_add(struct map *all, const struct interrupt *interrupt);
void long_interrupts_join(struct long_interrupts *total, const struct long_interrupts *part);
