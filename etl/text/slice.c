#include "etl/text/slice.h"

#include <strings.h>

struct slice slice_unquoted(struct slice slice)
{
    slice = slice_trimmed(slice);
    bool is_quoted = slice_length(slice) >= 2 && *slice.start == '"' && slice.end[-1] == '"';
    return is_quoted ? (struct slice){slice.start + 1, slice.end - 1} : slice;
}

struct slice slice_cut(struct slice *rest, char separator)
{
    char *end = memchr(rest->start, separator, slice_length(*rest));
    struct slice part = {rest->start, end ? end : rest->end};
    rest->start = end ? end + 1 : rest->end;
    return part;
}

bool slice_starts_with(struct slice slice, const char *text)
{
    return slice_length(slice) >= strlen(text) && strncasecmp(slice.start, text, strlen(text)) == 0;
}

bool slice_is(struct slice slice, const char *text)
{
    return slice_length(slice) == strlen(text) && slice_starts_with(slice, text);
}
