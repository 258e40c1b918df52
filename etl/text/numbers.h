/* Numbers in exports, which follow their user's locale. */
#ifndef ETL_TEXT_NUMBERS_H
#define ETL_TEXT_NUMBERS_H

#include "etl/text/slice.h"

/* Decimal, perhaps in groups of three, or hexadecimal after 0x. */
bool parse_unsigned(struct slice cell, uint64_t *value);
bool parse_id(struct slice cell, uint32_t *id);
/* "name (pid)". A negative PID is ID_UNKNOWN. If it fails, it sets neither. */
bool parse_process(struct slice cell, struct slice *name, uint32_t *pid);

enum {
    AMBIGUOUS_MARK = '?'
};

/* The decimal mark that a number must have been written with, MARK_UNCLEAR, or 0 if either fits. */
char decimal_mark_of(struct slice cell);
/* Fails for a number with an exponent that has lost some of its whole digits. */
bool parse_real(struct slice cell, char decimal_mark, double *value);

#endif
