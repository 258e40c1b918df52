/* The parts of diff's output. */
#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/stacks/call_tree.h"
#include "cli/input/input.h"
#include "cli/views/gate.h"

struct diff {
    const struct arguments *arguments;
    struct input_request request;
    bool is_gate;
    struct comparison *comparison;
    struct call_tree *stacks; /* of every run, for a flame graph; NULL if none is wanted */
    bool *has_stacks;         /* by run; the tree has the profiles of these, in order */
    UT_array rows;            /* struct compared_row *: the programs that are shown */
};

/* For a gate. */
static inline bool diff_passes(const struct diff *diff)
{
    return diff->comparison->outcome < OUTCOME_UNFIT && diff->comparison->rows_judged > 0;
}

/* Adds the runs at `paths` to one side. Reports each failure, and returns the worst exit code. */
enum exit_code diff_add_runs(struct diff *diff, enum side side, const UT_array *paths);

/* Gives each run its share in the flame graph. False if one that counts has no stacks. */
bool diff_scale_stacks(const struct diff *diff);

/* run_values.c. The last two add sentences to a text. */
const char *side_name(enum side side);
struct table *diff_run_table(const struct comparison *comparison, const struct compared_row *row);
void diff_list_values(char **text, const struct comparison *comparison,
                      const struct compared_row *row);
void diff_name_outliers(char **text, const struct comparison *comparison,
                        const struct compared_row *row);

void diff_add_tables(struct diff *diff, struct document *document);
void diff_add_total_bands(const struct diff *diff, struct document *document);
void diff_add_verdicts(const struct diff *diff, struct document *document);
void diff_chart_runs(const struct diff *diff, struct document *document);
/* Says why a gate does not pass, in one line. */
enum exit_code diff_fail_gate(const struct comparison *comparison);
/* The threads, modules and functions behind the largest changes. */
void diff_add_details(const struct diff *diff, struct document *document);

/* Its outcome, and why the measures moved differently; NULL if there is nothing to say. The caller
 * frees it. */
char *diff_explain(const struct comparison *comparison, const struct compared_row *row);

/* page.c. The caller frees the title. */
char *diff_page_title(const struct diff *diff);
void diff_name_files(const struct diff *diff, struct document *document);
void diff_compose_page(struct diff *diff, struct document *document);
