/* From files, folders, globs and lists to the paths of traces and saved summaries. */
#ifndef CLI_INPUTS_H
#define CLI_INPUTS_H

#include "cli/arguments.h"
#include "etl/trace.h"

struct inputs {
    UT_array paths;     /* char * */
    bool are_all_found; /* in folders, so that their order is no choice of the user's */
    const struct trace_options *options;
    const char *excluded_folder; /* may be NULL */
    struct diagnostics *diagnostics;
};

struct inputs inputs_create(const struct trace_options *options, const char *excluded_folder,
                            struct diagnostics *diagnostics);
/* What names nothing is kept as it is, to fail when it is opened. */
void inputs_add(struct inputs *inputs, const char *operand);
/* Fails if -o names one of the paths, which are char *. */
bool inputs_are_spared(const UT_array *paths, const struct arguments *arguments,
                       struct error *error);
bool inputs_add_list(struct inputs *inputs, const char *list, struct error *error);

#endif
