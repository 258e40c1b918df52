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
};

/*
 * The command, with those of the present arguments that it needs to see the same figures. Only text
 * names files, since the other formats are saved and sent on. The caller frees it.
 */
char *next_command_text(const struct next_command *next, const struct arguments *arguments);
