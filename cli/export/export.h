/* Files for other tools, each format in a file of its own. */
#pragma once

#include "cli/input/input.h"
#include "cli/views/completeness.h"

#include <stdio.h>

typedef bool exporter(struct input *input, FILE *out, struct error *error);

exporter export_folded;
exporter export_pprof;
exporter export_perfetto;
exporter export_xperf;
exporter export_sqlite;

/* The name by which cli/export/sqlite calls it. */
#define export_note_unknown_waits note_unknown_waits
