/* Numbers with units, and tags, as users type them. */
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>

/* "1.5s", "200 ms". */
bool parse_duration(const char *text, int64_t *time, struct error *error);
/* "5%" gives 5. */
bool parse_percent(const char *text, double *percent, struct error *error);
bool parse_count(const char *text, int64_t least, int64_t *count, struct error *error);
/* Adds "KEY=VALUE" to a set of tags. */
bool parse_tag(const char *text, UT_array *tags, struct error *error);
