/* A command line that the output suggests, in a form that sh, cmd and PowerShell all read alike. */
#pragma once

#include "base/clock.h"
#include "cli/options/arguments.h"

struct next_command {
    const char *name; /* of the command */
    const char *by;   /* may be NULL */
    int64_t pid;      /* these two are -1 for none */
    int64_t tid;
    struct span span; /* if it is empty, the range is the present one */
    bool keeps_selection;
    bool omits_range; /* whoever shows it adds one */
};

/*
 * The command, with those of the present arguments that it needs to see the same figures. Only text
 * names files, since the other formats are saved and sent on. The caller frees it.
 */
char *next_command_text(const struct next_command *next, const struct arguments *arguments);
/* Those of the present options that are in the set, each after a space. The caller frees them. */
char *next_command_options(const struct arguments *arguments, uint64_t options);
/* " --process PATTERN", likewise. NAME stands in for one that no quoting makes safe. */
char *next_command_process(const char *pattern);
