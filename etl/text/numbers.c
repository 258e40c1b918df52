#include "etl/text/numbers.h"

#include "etl/cursor.h"
#include "etl/event.h"

#include <ctype.h>
#include <math.h>

struct digits {
    char text[64];
};

/*
 * Replaces the spaces and apostrophes that group digits with `replacement`, or removes them if that
 * is 0. The result is empty if the cell is too long.
 */
static struct digits without_spaces(struct slice cell, char replacement)
{
    static const char *const spaces[] = {
        " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99", TEXT_REPLACEMENT};
    struct digits digits = {""};
    for (size_t length = 0; cell.start < cell.end && slice_length(cell) < sizeof digits.text;) {
        size_t skipped = 0;
        for (size_t i = 0; i < COUNT_OF(spaces) && !skipped && !isdigit((uint8_t)*cell.start); i++)
            skipped = bytes_start_with((struct bytes){(uint8_t *)cell.start, slice_length(cell)},
                                       spaces[i])
                          ? strlen(spaces[i])
                          : 0;
        if (!skipped || replacement)
            digits.text[length++] = (char)(skipped ? replacement : *cell.start);
        cell.start += MAX(skipped, 1);
    }
    return digits;
}

/* Parses an integer whose digits may be grouped by `marks`, in threes or, as in India, in twos. */
static bool take_integer(const char **text, const char *marks, uint64_t *value)
{
    size_t group = 0;
    size_t groups = 0;
    for (*value = 0; **text && (isdigit((uint8_t) * *text) || strchr(marks, **text)); ++*text) {
        if (isdigit((uint8_t) * *text)) {
            if (__builtin_mul_overflow(*value, 10U, value) ||
                __builtin_add_overflow(*value, (unsigned)(**text - '0'), value))
                return false;
            group++;
        } else if (group > 3 || group < (groups++ ? 2U : 1U) || *value == 0) {
            return false;
        } else {
            group = 0;
        }
    }
    return groups ? group == 3 : group > 0;
}

static bool parse_hexadecimal(struct slice digits, uint64_t *value)
{
    /* Each digit's value plus 16, so that 0 can mean "not a digit". */
    static const uint8_t values[UINT8_MAX + 1] = {
        ['0'] = 16, 17, 18, 19, 20, 21,         22, 23, 24, 25, ['A'] = 26,
        27,         28, 29, 30, 31, ['a'] = 26, 27, 28, 29, 30, 31,
    };
    uint64_t sum = 0;
    unsigned all = 16;
    for (const char *at = digits.start; at < digits.end; at++) {
        all &= values[(uint8_t)*at];
        sum = sum << 4 | values[(uint8_t)*at] % 16;
    }
    *value = sum;
    return all && slice_length(digits) <= 16;
}

bool parse_unsigned(struct slice cell, uint64_t *value)
{
    if (slice_length(cell) > 2 && cell.start[0] == '0' && (cell.start[1] | 0x20) == 'x')
        return parse_hexadecimal((struct slice){cell.start + 2, cell.end}, value);
    uint64_t sum = 0;
    const char *at = cell.start;
    for (; at < cell.end && *at >= '0' && *at <= '9'; at++)
        sum = sum * 10 + (unsigned)(*at - '0');
    *value = sum;
    if (at == cell.end && slice_length(cell) < 20)
        return at != cell.start;
    struct digits digits = without_spaces(cell, ',');
    at = digits.text;
    /* pandas writes a column with an empty cell as real numbers. */
    if (text_ends_with(at, ".0"))
        digits.text[strlen(at) - strlen(".0")] = '\0';
    return take_integer(&at, strchr(at, ',') ? "," : ".", value) && !*at;
}

bool parse_id(struct slice cell, uint32_t *id)
{
    uint64_t value = 0;
    bool is_valid = parse_unsigned(cell, &value) && value <= UINT32_MAX;
    *id = (uint32_t)value;
    return is_valid;
}

bool parse_real(struct slice cell, char decimal_mark, double *value)
{
    struct digits digits = without_spaces(cell, '\0');
    const char *at = digits.text;
    uint64_t whole = 0;
    if (!(*at == decimal_mark && isdigit((uint8_t)at[1])) &&
        !take_integer(&at, decimal_mark == '.' ? "," : ".", &whole))
        return false;
    double fraction = 0;
    double scale = 1;
    for (at += *at == decimal_mark; isdigit((uint8_t)*at); at++) {
        fraction = fraction * 10 + (*at - '0');
        scale *= 10;
    }
    *value = (double)whole + fraction / scale;
    if ((*at | 0x20) == 'e' && (at[1] == '-' || at[1] == '+') && isdigit((uint8_t)at[2])) {
        char *end;
        double factor = pow(10, (double)strtol(at + 1, &end, 10));
        *value *= factor;
        if (factor <= scale)
            at = end;
    }
    return !*at || strcmp(at, "%") == 0;
}

char decimal_mark_of(struct slice cell)
{
    double with_point;
    double with_comma;
    bool fits_point = parse_real(cell, '.', &with_point);
    bool fits_comma = parse_real(cell, ',', &with_comma);
    if (fits_point && fits_comma)
        return with_point == with_comma ? '\0' : AMBIGUOUS_MARK;
    return (char)(fits_point ? '.' : fits_comma ? ',' : '\0');
}

bool parse_process(struct slice cell, struct slice *name, uint32_t *pid)
{
    cell = slice_unquoted(cell);
    if (slice_length(cell) == 0 || cell.end[-1] != ')')
        return false;
    char *open = cell.end - 1;
    while (open > cell.start && *open != '(')
        open--;
    if (*open != '(')
        return false;
    struct slice digits = slice_trimmed((struct slice){open + 1, cell.end - 1});
    bool is_negative = slice_length(digits) > 0 && *digits.start == '-';
    digits.start += is_negative;
    uint32_t id;
    if (!parse_id(digits, &id))
        return false;
    *name = slice_unquoted((struct slice){cell.start, open});
    *pid = is_negative ? ID_UNKNOWN : id;
    return true;
}
