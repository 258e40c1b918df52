/* An input's stacks, with the symbols that the options and the environment lead to. */
#pragma once

#include "cli/input/input.h"

struct profile_request {
    enum profile_kind kind;
    bool with_idle;
    const struct consumer *others; /* that are to share its pass over the trace */
    size_t other_count;
    bool may_be_empty; /* if there are no samples; its sites can still name modules */
};

/* Makes the input's `profile`, in place of any earlier one. Returns it, or NULL if it fails. */
struct profile *input_profile(struct input *input, struct profile_request request,
                              struct error *error);
