/* How the sampler behaved, from the samples that it did and did not log. */
#pragma once

#include "analysis/usage/usage.h"

enum {
    SURELY_SAMPLED = 20 /* a thread that runs for so many intervals is practically always sampled */
};

/* These need the usage's figures. */
enum sampling sampling_find(const struct usage *usage);
/* Sets `steady_share`, and adds the diagnostics on the sampler. */
void sampling_check(struct usage *usage);

/* With samples alone: the share of the machine's time that has none as CPUs slept. Else 0. */
double sampling_sleep_share(const struct usage *usage);
/* The time in the range in which no CPU was sampled for long. */
int64_t sampling_paused_time(const struct usage *usage);
/* For a trace without samples: the cause and the way out. The caller frees it. */
char *sampling_why_none(const struct machine *machine);
