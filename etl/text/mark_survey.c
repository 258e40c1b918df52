#include "etl/text/mark_survey.h"

#include "etl/text/numbers.h"

#include <inttypes.h>
#include <stdio.h>

bool mark_survey_add(struct mark_survey *survey, struct slice cell, bool is_whole, uint64_t line,
                     struct error *error)
{
    char mark = decimal_mark_of(cell);
    if (mark == MARK_UNCLEAR && is_whole)
        mark = memchr(cell.start, ',', slice_length(cell)) ? '.' : ',';
    if (mark == MARK_UNCLEAR && !*survey->unclear)
        snprintf(survey->unclear, sizeof survey->unclear, "line %" PRIu64 ": \"%.*s\"", line,
                 SLICE_QUOTED(cell));
    if (!mark || mark == MARK_UNCLEAR || mark == survey->mark)
        return true;
    if (survey->mark)
        return error_set(error, ERROR_MALFORMED,
                         "line %" PRIu64 ": \"%.*s\" has another decimal mark than line %" PRIu64
                         "; say which is right with %s point or comma",
                         line, SLICE_QUOTED(cell), survey->line,
                         setting_name(SETTING_DECIMAL_MARK));
    survey->mark = mark;
    survey->line = line;
    return true;
}

bool mark_survey_decide(const struct mark_survey *survey, char *mark, struct error *error)
{
    *mark = (char)(survey->mark ? survey->mark : '.');
    return survey->mark || !*survey->unclear ||
           error_set(error, ERROR_MALFORMED,
                     "%s could have a decimal mark or grouped digits; say which with "
                     "%s point or comma",
                     survey->unclear, setting_name(SETTING_DECIMAL_MARK));
}
