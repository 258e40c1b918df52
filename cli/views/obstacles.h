/* Says why a gate cannot pass a row: which run, what it lacks, and the options that would help. */
#pragma once

#include "analysis/compare/obstacles.h"

/*
 * Whole sentences, which the caller frees. `second_look` is said if the row fails that.
 * `budget` is the time that the row is held to, or 0.
 */
char *obstacles_explain(const struct obstacles *obstacles, enum measure measure,
                        const char *second_look, int64_t budget);

/* Both add to a text: "8 CPUs at 3,000 MHz", and " --allow-loss 0.12%", rounded up. */
void hardware_describe(char **text, const struct hardware *hardware);
void loss_allowance_describe(char **text, double loss);
