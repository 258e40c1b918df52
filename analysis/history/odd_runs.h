/* Single runs that are far from their level, and so are no sign of a lasting change. */
#pragma once

#include "analysis/history/trend.h"

/* How far from its level an odd run is. */
double odd_limit(const struct trend *trend, double least_size);

/* Each of these sets `is_odd` and `odd_count` anew. The first needs no fit. */
void odd_runs_by_host(struct trend *trend, double limit);
/* Across all hosts, by the hosts' levels. */
void odd_runs_by_neighbours(struct trend *trend, double limit);
/* By the whole fit. */
void odd_runs_by_levels(struct trend *trend, double limit);

/* After the last fit: clears the marks of the runs that it explains. */
void odd_runs_clear_explained(struct trend *trend, double limit);
