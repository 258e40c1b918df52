/* The marks in a trace, and the times that a mark's text or a date stands for. */
#pragma once

#include "etl/trace.h"

enum {
    LISTED_MARKS = 8
};

struct mark {
    int64_t time;
    char *text;
};

/* Frees an array of struct mark, with the texts. */
void marks_free(UT_array *marks);

struct mark_search {
    uint64_t matches;
    int64_t time; /* of the first match */
    uint64_t others;
    UT_array first_others; /* struct mark: up to LISTED_MARKS of those that do not match */
};

/*
 * Looks for marks with this text, in any letter case, that are later than `after`. It takes a pass
 * of its own, since the first pass needs the range. Free `first_others` even if this fails.
 */
bool marks_search(struct mark_search *search, struct trace *trace, const char *text, int64_t after,
                  struct error *error);

/* The trace must say when it began. False if the date is too far from that. */
bool time_of_date(const struct trace_info *info, int64_t filetime, int64_t *time);
