/* A profile's totals by module, function, line and binary, without the calls between them. */
#pragma once

#include "analysis/stacks/profile.h"
#include "analysis/usage/usage.h"

/*
 * The kinds from `first` to `last`. The profile must be of samples, and outlive the result. Free
 * that with hotspots_free().
 */
struct hotspots profile_hotspots(const struct profile *profile, const struct usage *usage,
                                 enum hotspot_kind first, enum hotspot_kind last);

/*
 * The binaries in which sampled addresses have no name for want of a PDB, hottest first. The caller
 * frees the array of struct binary.
 */
UT_array profile_unnamed_binaries(const struct profile *profile);
