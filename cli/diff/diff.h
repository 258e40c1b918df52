/* The parts of diff's output. */
#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/stacks/call_tree.h"
#include "cli/input/input.h"
#include "cli/output/document.h"

/* In nanoseconds. A longer time would not fit in an int64_t. */
#define LONGEST_TIME 9e18

struct diff {
    const struct arguments *arguments;
    struct input_request request;
    bool is_gate;
    struct comparison *comparison;
    struct call_tree *stacks; /* of every run, for a flame graph; NULL if none is wanted */
    bool lacks_stacks;        /* some run has none to add */
    UT_array rows;            /* struct compared_row *: the programs that are shown */
};

/* Adds the runs at `paths` to one side. Reports each failure, and returns the worst exit code. */
enum exit_code diff_add_runs(struct diff *diff, enum side side, const UT_array *paths);

void diff_add_tables(struct diff *diff, struct document *document);
void diff_add_verdicts(const struct diff *diff, struct document *document);
void diff_chart_runs(const struct diff *diff, struct document *document);
/* Why a gate does not pass, in one line. The caller frees it. */
char *diff_gate_message(const struct comparison *comparison);
/* The threads, modules and functions behind the largest changes. A page has them in its rows. */
void diff_add_details(const struct diff *diff, struct document *document);

/* NULL for a row that is not judged. */
const char *outcome_name(enum outcome_kind outcome);
/* Its outcome, and why the measures moved differently; NULL if there is nothing to say. The caller
 * frees it. */
char *diff_explain(const struct comparison *comparison, const struct compared_row *row);
