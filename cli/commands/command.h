#pragma once

#include "cli/options/options.h"

#include <stddef.h>

enum exit_code {
    EXIT_DONE,
    EXIT_GATE_FAILED,
    EXIT_ERROR,
    EXIT_UNFIT,
};

struct arguments;
struct input;

struct example {
    const char *purpose;
    const char *arguments;
};

/* Refusals that several commands share. */
#define IN_PLACE_OF_SORT "--format html --top 0 gives a page that sorts by any column"
#define IN_PLACE_OF_WITH "put the files of each recording in one zip"

struct command {
    const char *name;
    const char *usages[2];
    const char *summary;
    uint64_t options;
    const char *choices[OPTIONS];  /* the first of each is its default */
    const char *helps[OPTIONS];    /* where an option's own would not do */
    const char *refusals[OPTIONS]; /* what to do in place of an option that it does not take */
    struct example examples[7];

    /* A command on one input sets these two, which are passed to input_run(). Any other sets `run`.
     */
    unsigned needs;
    enum exit_code (*work)(struct input *input, const struct arguments *arguments);
    enum exit_code (*run)(const struct arguments *arguments);
};

/* Ends with NULL. The first is the one that runs if none is named. */
extern const struct command *const commands[];

static inline bool command_takes(const struct command *command, enum option_id option)
{
    return command->options >> option & 1;
}

static inline const char *command_choices(const struct command *command, enum option_id option)
{
    return command->choices[option] ? command->choices[option] : option_specs[option].choices;
}
