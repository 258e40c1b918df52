/* Numbers with units, as users type them. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* "1.5s", "200 ms". */
bool parse_duration(const char *text, int64_t *time, struct error *error);
/* "5%" gives 5. */
bool parse_percent(const char *text, double *percent, struct error *error);
bool parse_count(const char *text, int64_t least, int64_t *count, struct error *error);
