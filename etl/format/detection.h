/* Detects a trace's format from its first bytes. */
#pragma once

#include "etl/format/reader.h"

/* The reader for a file that starts with `head`, or NULL. */
const struct reader *format_find(struct bytes head, const struct trace_options *options);

/* Sets `error` to say why a file that no reader recognises is not a trace. */
void format_error(struct bytes head, const struct trace_options *options, struct error *error);
