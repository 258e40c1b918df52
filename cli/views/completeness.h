/* What a view of stacks or waits could not show. */
#pragma once

#include "analysis/stacks/call_tree.h"
#include "analysis/usage/summary.h"
#include "cli/output/document.h"

#define NEEDS_MERGING                                                                           \
    "the trace identifies no PDB, so none can match. Run \"xperf -merge TRACE MERGED.etl\" on " \
    "the machine that recorded it"

/* Says what share of the profile has stacks and, unless only modules are shown, symbols. */
void document_stack_coverage(struct document *document, const struct profile *profile,
                             enum grouping grouping);
/* For any output that has waits: notes what the trace does not show of them. */
void note_unknown_waits(const struct summary *summary, bool has_ready_records,
                        struct diagnostics *diagnostics);
/* If the machine has breaks, says how many waits are left out for them. */
void document_left_out(struct document *document, const struct machine *machine,
                       struct left_out left_out);

/*
 * The heading of a list that shows up to `limit` of `count` rows. `lack`, unless NULL, is what
 * would have to be in the trace for an empty list to mean that there are none.
 */
void document_section(struct document *document, const char *title, size_t count, size_t limit,
                      const char *lack);
