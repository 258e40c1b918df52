/* Finding files by a path that has wildcards, or whose letter case may be wrong. */
#pragma once

#include "base/array.h"

#include <stdbool.h>

/*
 * Finds "FOLDER/RELATIVE", ignoring the letter case of `relative`. Returns the path as it is
 * spelled on disk, which the caller frees, or NULL.
 */
char *path_in_any_case(const char *folder, const char *relative);

/*
 * Appends the existing paths that match `glob`, in sorted order, as char * that the caller frees.
 * Any part of the glob may hold *, ? or [...].
 */
void path_expand(const char *glob, UT_array *paths);
/* Turns the backslashes of a path that Windows wrote into slashes. */
void path_use_slashes(char *path);

bool path_has_wildcards(const char *path);
/* Whether it is one file's name on every system, and so cannot lead out of a folder. */
bool path_is_plain_name(const char *name);
