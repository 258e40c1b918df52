/* Files for other tools, each format in a file of its own. */
#pragma once

#include "cli/input/input.h"

#include <stdio.h>

typedef bool exporter(struct input *input, FILE *out, struct error *error);

exporter export_folded;
exporter export_pprof;
exporter export_perfetto;
exporter export_xperf;
exporter export_sqlite;

/* For a format that has waits: says what the trace does not show of them. */
void export_note_unknown_waits(const struct summary *summary, bool has_wakes,
                               struct diagnostics *diagnostics);
