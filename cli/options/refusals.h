/* The errors for words that a command does not take. Each says what works, and returns false. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "cli/commands/command.h"

bool refuse_unknown_option(const struct command *command, const char *word, struct error *error);
bool refuse_option(const struct command *command, enum option_id option, struct error *error);
/* `choice` is the typed text in the form that the lists have. */
bool refuse_choice(const struct command *command, enum option_id option, const char *typed,
                   const char *choice, struct error *error);
/* For a command that reads one trace, and has another number of operands. */
bool refuse_operands(const struct command *command, const UT_array *operands, struct error *error);
