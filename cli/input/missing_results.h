/* Checks the manifests of earlier batches against the summaries that were found with them. */
#pragma once

#include "base/diagnostics.h"

/* Adds a fault for each missing trace, and for missing shards. Both arrays are of char *. */
void missing_results_find(const UT_array *manifest_paths, const UT_array *inputs,
                          struct diagnostics *diagnostics);
