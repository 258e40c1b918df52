/* A scheduler and a sampler that write traces whose true answers are known. */
#pragma once

#include "testdata/scenario.h"

#include <stdio.h>

/*
 * Writes the trace to a seekable file, and fills in the scenario's and its threads' `truth`. It
 * stops and fails once the file is past the scenario's limit.
 */
bool simulate(struct scenario *scenario, FILE *file, struct error *error);
