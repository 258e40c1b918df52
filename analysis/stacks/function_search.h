/* Finds the function of a profile that a user names. */
#pragma once

#include "analysis/stacks/profile.h"

/*
 * By its whole name, its name without the module, or a glob. A module's name gives the function
 * that stands for the whole module. Fails unless exactly one fits.
 */
const struct function *profile_find_function(const struct profile *profile, const char *pattern,
                                             struct error *error);
