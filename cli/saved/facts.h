/* What JSON output records of where its figures came from. */
#ifndef CLI_SAVED_FACTS_H
#define CLI_SAVED_FACTS_H

#include "analysis/selection.h"
#include "cli/output/table.h"

struct table *saved_trace_record(const struct summary *summary);
struct table *saved_range_record(const struct summary *summary, const char *as_given);
struct table *saved_selection_record(const struct selection *selection);

#endif
