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
