/* The cells of a line, as Microsoft's tools write them or as a spreadsheet saves them again. */
#pragma once

#include "etl/text/slice.h"

enum {
    MAX_FIELDS = 256, /* the last one takes all the rest */
    /* The separator of xperf and of WPA's clipboard: a comma and a space, with no quoting. */
    COMMA_AND_SPACE = 1,
};

struct fields {
    size_t count; /* not counting empty cells at the end */
    size_t all;   /* counting them */
    struct slice cells[MAX_FIELDS];
};

/* Cells are trimmed. Quoted ones are rewritten in place, so a line can be split only once. */
void fields_split(struct fields *fields, struct slice line, char separator);

static inline struct slice fields_at(const struct fields *fields, size_t index)
{
    return index < fields->all ? fields->cells[index]
                               : (struct slice){fields->cells[0].end, fields->cells[0].end};
}

/* Joins the `extra` following cells to the one at `index`, whose text held the separator. */
void fields_join(struct fields *fields, size_t index, size_t extra);

struct heading {
    char text[64];
};

/*
 * Normalises a heading for comparison: lower case, without spaces, hyphens, underscores or quotes.
 */
struct heading heading_of(struct slice cell);
