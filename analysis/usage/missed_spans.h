/* When each measure may have missed some CPU's work. */
#pragma once

#include "analysis/usage/usage.h"

/* Sets the usage's `missed`, `complete` and lengths, from the first pass's finished attribution. */
void missed_spans_find(struct usage *usage, const struct attribution *attribution);

/* A new set of the spans in which some CPU's work may be missing from every measure. */
struct span_set missed_by_all(const struct usage *usage, const struct attribution *attribution);
