/* A profile's totals by module, function, line and binary, without the calls between them. */
#pragma once

#include "analysis/stacks/profile.h"
#include "analysis/usage/usage.h"

/* The profile must be of samples. Free the result with hotspots_free(). */
struct hotspots profile_hotspots(const struct profile *profile, const struct usage *usage);

/*
 * The binaries in which sampled addresses have no name for want of a PDB, hottest first. The caller
 * frees the array of struct binary.
 */
UT_array profile_unnamed_binaries(const struct profile *profile);
