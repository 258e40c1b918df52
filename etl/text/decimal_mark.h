/* Detects whether a table uses a decimal point or a decimal comma, from all of its numbers. */
#pragma once

#include "base/error.h"
#include "etl/text/slice.h"

/* Starts zeroed. */
struct decimal_detector {
    char mark;
    uint64_t line;      /* the line that showed the mark */
    char ambiguous[96]; /* the first number that can be read both ways, for the error */
};

/* Fails if the number has another mark than an earlier one. */
bool decimal_detector_add(struct decimal_detector *detector, struct slice cell, bool is_integer,
                          uint64_t line, struct error *error);
/* Fails if some number is ambiguous, and no other shows the mark. The default is a point. */
bool decimal_detector_get(const struct decimal_detector *detector, char *mark, struct error *error);
