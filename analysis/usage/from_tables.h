/* Usage from two tables of totals, which were exported separately. */
#pragma once

#include "analysis/usage/usage.h"
#include "etl/totals.h"

/*
 * Adds the tables' processes and threads to a new machine, and freezes it. Either table may be
 * NULL. Returns NULL if the two cannot be from one trace.
 */
struct usage *usage_from_tables(struct machine *machine, const struct totals *sampled,
                                const struct totals *precise, struct error *error);
