/* The cells of a line, as Microsoft's tools write them or as a spreadsheet saves them again. */
#ifndef ETL_TEXT_FIELDS_H
#define ETL_TEXT_FIELDS_H

#include "etl/text/slice.h"

enum {
    MAX_FIELDS = 256, /* the last one takes all the rest */
    /* xperf and WPA's clipboard: a comma with a space after it, and no quoting. */
    COMMA_AND_SPACE = 1,
};

struct fields {
    size_t count; /* without any empty ones at the end */
    size_t all;   /* with them */
    struct slice cells[MAX_FIELDS];
};

/* Cells are trimmed. Quoted ones are rewritten in place, so a line can be split only once. */
void fields_split(struct fields *fields, struct slice line, char separator);

static inline struct slice fields_at(const struct fields *fields, size_t index)
{
    return index < fields->all ? fields->cells[index]
                               : (struct slice){fields->cells[0].end, fields->cells[0].end};
}

/* Joins `extra` following cells to one, whose text held the separator. */
void fields_join(struct fields *fields, size_t index, size_t extra);

struct heading {
    char text[64];
};

/* In lower case, and without spaces, hyphens or underscores. */
struct heading heading_of(struct slice cell);

#endif
