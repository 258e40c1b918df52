/* The parts of the view of a critical path. */
#pragma once

#include "analysis/stacks/function_list.h"
#include "analysis/timing/critical_path.h"
#include "analysis/usage/summary.h"
#include "cli/input/request.h"
#include "cli/timing/cells.h"

struct path_view {
    struct critical_path *path;
    const struct summary *summary;
    const struct profile *profile; /* of the samples on the path */
    enum grouping grouping;
    size_t limit;      /* of threads and functions */
    UT_array stacks;   /* struct asked_stack, for the longest segments' waits */
    UT_array routines; /* struct asked_routine, one for each of those segments */
    const struct input_request *request;
};

/* As programs get them. */
extern const char *const segment_kind_keys[SEGMENT_KINDS];

void path_add_totals(const struct path_view *view, struct document *document);
void path_add_segments(const struct path_view *view, struct document *document);
void path_add_functions(const struct path_view *view, struct document *document);

/* path_stacks.c. The first fills in the view's `stacks`, and returns whether any is Idle's. */
bool path_ask_for_stacks(struct path_view *view);
/* Adds both of a wait's stacks to the row that is being made. */
void path_add_stack_details(const struct path_view *view, const struct wait *wait,
                            struct table *table);

/*
 * Shows people a wait's two stacks under a number, unless equal ones are in `shown`, a map of
 * size_t. Returns the number, or 0 if the wait has neither.
 */
size_t path_show_stacks(const struct path_view *view, const struct wait *wait, struct map *shown,
                        struct document *document);
/* Says how to record a kind of stack that none of the longest segments has. */
void path_mention_missing_stacks(const struct path_view *view, struct document *document);
