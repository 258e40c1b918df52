/* Command lines that the output suggests, in a form that sh, cmd and PowerShell all read alike. */
#pragma once

#include "base/clock.h"
#include "cli/options/arguments.h"

/* Appends a space and the word, in quotes if need be, or `placeholder` if no quoting is safe. */
void command_add_word(char **command, const char *word, const char *placeholder);
/* Appends the options that narrow the range to this span. */
void command_add_span(char **command, struct span span);
/* The words that open the same trace in the same way, each after a space. The caller frees it. */
char *command_trace_words(const struct arguments *arguments);
