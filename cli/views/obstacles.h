/* Says why a gate cannot pass a row: which run, what it lacks, and the options that would help. */
#pragma once

#include "analysis/compare/obstacles.h"

/*
 * Whole sentences, which the caller frees. `second_look` is said if the row fails that.
 * `budget` is the time that the row is held to, or 0.
 */
char *obstacles_explain(const struct obstacles *obstacles, enum measure measure,
                        const char *second_look, int64_t budget);

static inline const char *measure_name(enum measure measure)
{
    return measure == MEASURE_WEIGHT ? "Weight" : "CPU Usage";
}
