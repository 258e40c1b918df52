/* The selection's figures on each CPU. Idle counts only if the selection names it. */
#pragma once

#include "analysis/model/replay.h"
#include "analysis/usage/summary.h"

struct per_cpu {
    struct attribution attribution; /* first, so that it is the consumer's context too */
    const struct usage *usage;
    struct consumer consumer;
};

/* Borrows the summary. */
struct per_cpu *per_cpu_create(const struct summary *summary);
void per_cpu_free(struct per_cpu *per_cpu);

const struct figures *per_cpu_figures(const struct per_cpu *per_cpu, uint32_t cpu);
