/*
 * The steps and drifts in a series. Steps are found by seeded binary segmentation (Kovács and
 * others, Biometrika 110(1), 2023), with the hosts' levels fitted in each interval.
 */
#pragma once

#include "analysis/history/level_fit.h"
#include "base/array.h"

/*
 * An array of struct fit, in order, which the caller frees. Each is known, and none is smaller than
 * `least_size`.
 */
UT_array segmentation_find(const struct points *points, double least_size);
