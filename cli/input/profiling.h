/* An input's stacks, with the symbols that the options and the environment lead to. */
#ifndef CLI_INPUT_PROFILING_H
#define CLI_INPUT_PROFILING_H

#include "analysis/stacks/profile.h"
#include "cli/input/input.h"

struct profile_request {
    enum profile_kind kind;
    bool with_idle;
    const struct consumer *others; /* that are to share its pass over the trace */
    size_t other_count;
};

/* The caller frees it, before it closes the input. NULL if it fails, as it does without the events.
 */
struct profile *input_profile(struct input *input, struct profile_request request,
                              struct error *error);
/* The same, but without samples it gives an empty profile, whose sites can still name modules. */
struct profile *input_profile_or_empty(struct input *input, struct profile_request request,
                                       struct error *error);

#endif
