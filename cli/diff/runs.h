/* Opens each of diff's files, and adds its run record to the comparison. */
#ifndef CLI_DIFF_RUNS_H
#define CLI_DIFF_RUNS_H

#include "analysis/compare/comparison.h"
#include "analysis/stacks/call_tree.h"
#include "cli/input/request.h"

struct run_loader {
    const struct input_request *request;
    struct comparison *comparison;
    struct call_tree *stacks; /* of every run, for a flame graph; NULL if none is wanted */
    bool lacks_stacks;        /* some run has none to add */
};

/* `paths` are char *. It reports each run that fails, and returns the worst exit code. */
enum exit_code run_loader_add_side(struct run_loader *loader, enum side side,
                                   const UT_array *paths);

#endif
