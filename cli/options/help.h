#pragma once

#include "cli/commands/command.h"

#include <stdio.h>

#define HELP_ON_TRACES                                                                         \
    "TRACE is an ETL file, an xperf dump or tracerpt's XML, bare or in gzip, zip or 7z; - is " \
    "standard input."

/* The first command's help also lists the others. */
void help_write(const struct command *command, FILE *out);

/* The caller frees both: "-o, --output FILE", and its description with any choices. */
char *help_option_form(enum option_id option);
char *help_option_text(const struct command *command, enum option_id option);

/* By code. */
extern const char *const exit_code_meanings[EXIT_UNFIT + 1];
