/* Numbers in exports, which follow their user's locale. */
#pragma once

#include "etl/text/slice.h"

/* Decimal, perhaps in groups of three, or hexadecimal after 0x. */
bool parse_unsigned(struct slice cell, uint64_t *value);
bool parse_id(struct slice cell, uint32_t *id);
/* Parses "name (pid)". A negative PID gives ID_UNKNOWN. On failure it sets neither output. */
bool parse_process(struct slice cell, struct slice *name, uint32_t *pid);

enum {
    AMBIGUOUS_MARK = '?'
};

/*
 * Returns the decimal mark that a number must use, '.' or ','. Returns AMBIGUOUS_MARK if both parse
 * but give different values, as "1,234" does, and 0 if the cell tells nothing about the mark.
 */
char decimal_mark_of(struct slice cell);
/* Fails for a number such as 1.23E+09, where a spreadsheet has rounded away integer digits. */
bool parse_real(struct slice cell, char decimal_mark, double *value);
