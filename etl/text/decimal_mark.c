#include "etl/text/decimal_mark.h"

#include "etl/text/numbers.h"

#include <inttypes.h>
#include <stdio.h>

bool decimal_detector_add(struct decimal_detector *detector, struct slice cell, bool is_integer,
                          uint64_t line, struct error *error)
{
    char mark = decimal_mark_of(cell);
    if (mark == AMBIGUOUS_MARK && is_integer)
        mark = memchr(cell.start, ',', slice_length(cell)) ? '.' : ',';
    if (mark == AMBIGUOUS_MARK && !*detector->ambiguous)
        snprintf(detector->ambiguous, sizeof detector->ambiguous, "line %" PRIu64 ": \"%.*s\"",
                 line, SLICE_QUOTED(cell));
    if (!mark || mark == AMBIGUOUS_MARK || mark == detector->mark)
        return true;
    if (detector->mark)
        return error_set(error, ERROR_MALFORMED,
                         "line %" PRIu64 ": \"%.*s\" has another decimal mark than line %" PRIu64
                         "; say which is right with %s point or comma",
                         line, SLICE_QUOTED(cell), detector->line,
                         setting_name(SETTING_DECIMAL_MARK));
    detector->mark = mark;
    detector->line = line;
    return true;
}

bool decimal_detector_get(const struct decimal_detector *detector, char *mark, struct error *error)
{
    *mark = (char)(detector->mark ? detector->mark : '.');
    return detector->mark || !*detector->ambiguous ||
           error_set(error, ERROR_MALFORMED,
                     "%s could have a decimal mark or grouped digits; say which with "
                     "%s point or comma",
                     detector->ambiguous, setting_name(SETTING_DECIMAL_MARK));
}
