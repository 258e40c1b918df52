/* How every document about one input begins. */
#ifndef CLI_VIEWS_HEADER_H
#define CLI_VIEWS_HEADER_H

#include "cli/input/input.h"
#include "cli/output/document.h"

/* It has a title, the diagnostics so far, and what the trace, the range and the selection were. */
struct document *input_document(const struct input *input);

#endif
