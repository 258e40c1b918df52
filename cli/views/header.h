/* How every document about one input begins. */
#pragma once

#include "cli/input/input.h"
#include "cli/output/document.h"

#define EXCLUDES_DPC_ISR "CPU Usage leaves out DPC and ISR time"
/* The same of many traces. Each one that has no such records gets a note. */
#define RUNS_EXCLUDE_DPC_ISR EXCLUDES_DPC_ISR ", where a trace records it."

/* It has a title, the diagnostics so far, and what the trace, the range and the selection were. */
struct document *input_document(const struct input *input);
/* The same for a command that has chosen its own range, and that says so itself. */
struct document *input_document_of_part(const struct input *input, struct span part);
