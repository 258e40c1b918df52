#include "etl/text/fields.h"

/*
 * Returns the end of a cell that is quoted as in RFC 4180. Otherwise it returns NULL, and the
 * quotes are ordinary text: stray ones are common in exports.
 */
static char *end_of_quoted(struct slice rest, char separator)
{
    for (char *at = rest.start + 1; at < rest.end; at++) {
        if (*at != '"')
            continue;
        if (++at == rest.end || *at == separator)
            return at;
        if (*at != '"')
            return NULL;
    }
    return NULL;
}

/* Unquotes in place and pads with spaces, so that fields_join() does not pick up leftover bytes. */
static void remove_quoting(struct slice cell)
{
    char *out = cell.start;
    for (const char *in = cell.start + 1; in < cell.end - 1; in += *in == '"' ? 2 : 1)
        *out++ = *in;
    memset(out, ' ', (size_t)(cell.end - out));
}

static inline char *end_of_cell(struct slice rest, char separator)
{
    bool needs_space = separator == COMMA_AND_SPACE;
    char *end = NULL;
    if (!needs_space && rest.start < rest.end && *rest.start == '"' &&
        (end = end_of_quoted(rest, separator))) {
        remove_quoting((struct slice){rest.start, end});
        return end;
    }
    for (; (end = memchr(rest.start, needs_space ? ',' : separator, slice_length(rest)));
         rest.start = end + 1) {
        if (!needs_space || end + 1 == rest.end || end[1] == ' ' || end[1] == ',')
            return end;
    }
    return rest.end;
}

void fields_split(struct fields *fields, struct slice line, char separator)
{
    size_t all = 0;
    size_t count = 0;
    for (char *end = NULL; end != line.end; line.start = end + (end != line.end)) {
        end = all + 1 < MAX_FIELDS ? end_of_cell(line, separator) : line.end;
        struct slice cell = fields->cells[all++] = slice_trimmed((struct slice){line.start, end});
        if (slice_length(cell) > 0)
            count = all;
    }
    fields->all = all;
    fields->count = count;
}

void fields_join(struct fields *fields, size_t index, size_t extra)
{
    if (extra == 0)
        return;
    fields->cells[index].end = fields->cells[index + extra].end;
    memmove(&fields->cells[index + 1], &fields->cells[index + 1 + extra],
            (fields->all - index - 1 - extra) * sizeof(struct slice));
    fields->all -= extra;
    fields->count -= extra;
}

struct heading heading_of(struct slice cell)
{
    struct heading heading = {""};
    size_t length = 0;
    for (const char *at = cell.start; at < cell.end && length + 1 < sizeof heading.text; at++) {
        if (*at == '\xC2' && at + 1 < cell.end && at[1] == '\xA0')
            at++;
        else if (!strchr(" \t-_\"", *at))
            heading.text[length++] = (char)(*at >= 'A' && *at <= 'Z' ? *at - 'A' + 'a' : *at);
    }
    return heading;
}
