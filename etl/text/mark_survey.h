/* Decides a table's decimal mark once, from all of its numbers. */
#ifndef ETL_TEXT_MARK_SURVEY_H
#define ETL_TEXT_MARK_SURVEY_H

#include "base/error.h"
#include "etl/text/slice.h"

/* Starts zeroed. */
struct mark_survey {
    char mark;
    uint64_t line;    /* that showed it */
    char unclear[96]; /* the first number that depends on it */
};

/* Fails if the number has another mark than an earlier one. */
bool mark_survey_add(struct mark_survey *survey, struct slice cell, bool is_whole, uint64_t line,
                     struct error *error);
/* Fails if some number depends on the mark, and none shows it. */
bool mark_survey_decide(const struct mark_survey *survey, char *mark, struct error *error);

#endif
