/* Decides a table's decimal mark once, from all of its numbers. */
#ifndef ETL_TEXT_DECIMAL_MARK_H
#define ETL_TEXT_DECIMAL_MARK_H

#include "base/error.h"
#include "etl/text/slice.h"

/* Starts zeroed. */
struct decimal_detector {
    char mark;
    uint64_t line;      /* that showed it */
    char ambiguous[96]; /* the first number that depends on it */
};

/* Fails if the number has another mark than an earlier one. */
bool decimal_detector_add(struct decimal_detector *detector, struct slice cell, bool is_integer,
                          uint64_t line, struct error *error);
/* Fails if some number depends on the mark, and none shows it. */
bool decimal_detector_get(const struct decimal_detector *detector, char *mark, struct error *error);

#endif
