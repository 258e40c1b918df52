/* Dates, as FILETIMEs: 100 ns units since 1601, UTC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Reads ISO 8601, such as 2024-05-01T12:30:05.25+02:00. Without a zone it is taken as UTC. */
bool calendar_parse(const char *text, int64_t *filetime, bool *has_zone);
/* ISO 8601 in UTC. The caller frees it. */
char *calendar_format(int64_t filetime);
