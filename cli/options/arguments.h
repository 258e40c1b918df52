/* The command line, parsed and checked against its command. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "cli/commands/command.h"

struct option_value {
    UT_array texts;  /* const char *, as typed */
    int64_t integer; /* a count, a duration, or the place of a choice in its list */
    double percent;
};

struct arguments {
    const struct command *command;
    bool names_command;
    UT_array operands; /* const char * */
    UT_array matches;  /* char *, the operands that came of a wildcard */
    UT_array tags;     /* from --tag */
    struct option_value values[OPTIONS];
};

/* Call arguments_free() whether this succeeds or not. */
bool arguments_parse(struct arguments *arguments, int count, char **words, struct error *error);
void arguments_free(struct arguments *arguments);

/* For the commands that read one trace. */
bool arguments_one_trace(const struct arguments *arguments, const char **path, struct error *error);

static inline size_t option_count(const struct arguments *arguments, enum option_id option)
{
    return array_count(&arguments->values[option].texts);
}

static inline bool option_is_set(const struct arguments *arguments, enum option_id option)
{
    return option_count(arguments, option) > 0;
}

static inline const char *const *option_texts(const struct arguments *arguments,
                                              enum option_id option)
{
    return array_first(&arguments->values[option].texts);
}

/* The last one given, or NULL. */
const char *option_text(const struct arguments *arguments, enum option_id option);
int64_t option_integer(const struct arguments *arguments, enum option_id option, int64_t fallback);
double option_percent(const struct arguments *arguments, enum option_id option, double fallback);
/* Whether this is the choice that was made or, without one, the default. */
bool option_is(const struct arguments *arguments, enum option_id option, const char *choice);
