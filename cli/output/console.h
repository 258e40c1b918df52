/* Standard error: errors, warnings and progress. */
#pragma once

#include "cli/commands/command.h"
#include "etl/trace.h"

/* Of two results, the one to report. */
enum exit_code exit_code_worse(enum exit_code a, enum exit_code b);

/* In both, `file` may be NULL. The first returns the error's exit code. */
enum exit_code console_fail(const char *file, const struct error *error);
void console_warn(const char *file, const struct diagnostics *diagnostics);
void console_say(const char *message);

/* Shows only on a terminal, and only once the work has taken a while. For one thread at a time. */
struct progress console_progress(void);
void console_clear_progress(void);
