/* Comparing what a user typed with a name: in any letter case, and without surrounding spaces. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Returns a trimmed, lower-case copy, which the caller frees. */
char *pattern_fold(const char *text);
bool pattern_equals(const char *typed, const char *name);
/* As pattern_equals(), but with the wildcards *, ? and [...]. */
bool pattern_matches(const char *glob, const char *name);
/* The edit (Levenshtein) distance in bytes. Only the first 64 bytes of each text count. */
size_t pattern_distance(const char *a, const char *b);
