/* The readers of the text exports that hold events. For summary tables, see totals.h. */
#pragma once

#include "etl/format/reader.h"

extern const struct reader dump_reader;     /* xperf -a dumper */
extern const struct reader tracerpt_reader; /* tracerpt -of XML */

/* These take the text of a file's head. */
bool dump_recognises(char *text);
bool tracerpt_recognises(const char *text);
