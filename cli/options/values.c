#include "cli/options/values.h"

#include "analysis/compare/labels.h"
#include "base/clock.h"
#include "base/pattern.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Returns what follows the number, or NULL. strtod() alone would take "inf", "0x1" and "-1". */
static const char *take_number(const char *text, double *number)
{
    char *end;
    text += strspn(text, " \t");
    *number = strtod(text, &end);
    return end > text && end == text + strspn(text, "0123456789.") ? end : NULL;
}

static bool refuse(const char *text, const char *expected, struct error *error)
{
    if (strchr(text, ','))
        return error_set(error, ERROR_USAGE,
                         "\"%s\" has a comma, which could be a decimal mark or not; write %s", text,
                         expected);
    return error_set(error, ERROR_USAGE, "\"%s\" is not %s", text, expected);
}

bool parse_duration(const char *text, int64_t *time, struct error *error)
{
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {
        {"ns", 1},           {"us", MICROSECOND},  {"\xC2\xB5s", MICROSECOND},
        {"ms", MILLISECOND}, {"s", SECOND},        {"\xCE\xBCs", MICROSECOND},
        {"sec", SECOND},     {"min", 60 * SECOND}, {"h", 3600 * SECOND},
    };
    double number;
    const char *unit = take_number(text, &number);
    for (size_t i = 0; unit && i < COUNT_OF(units); i++) {
        /* Zero is the same in every unit. */
        if (!pattern_equals(unit, units[i].name) && !(number == 0 && pattern_equals(unit, "")))
            continue;
        if (number * (double)units[i].length >= (double)TIME_LIMIT)
            return error_set(error, ERROR_USAGE, "\"%s\" is past the limit of 26 days", text);
        *time = llround(number * (double)units[i].length);
        return true;
    }
    return refuse(text, "a time with its unit, such as 1.5s or 200ms", error);
}

bool parse_percent(const char *text, double *percent, struct error *error)
{
    const char *unit = take_number(text, percent);
    /* A bare 0.05 could mean 5%. */
    if (unit && *percent < 1e6 &&
        (pattern_equals(unit, "%") ||
         (pattern_equals(unit, "") && (*percent == 0 || *percent >= 1))))
        return true;
    return refuse(text, "a percentage with its sign, such as 5% or 0.5%", error);
}

bool parse_count(const char *text, int64_t least, int64_t *count, struct error *error)
{
    double number;
    const char *rest = take_number(text, &number);
    if (!rest || !pattern_equals(rest, "") || strchr(text, '.') || number < (double)least ||
        number > INT32_MAX)
        return error_set(error, ERROR_USAGE, "\"%s\" is not a whole number from %d to %d", text,
                         (int)least, INT32_MAX);
    *count = (int64_t)number;
    return true;
}

static char *trimmed(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return text_decode((struct raw_text){(const uint8_t *)start, (uint32_t)(end - start)});
}

bool parse_tag(const char *text, UT_array *tags, struct error *error)
{
    const char *sign = strchr(text, '=');
    if (!sign)
        return error_set(error, ERROR_USAGE, "\"%s\" is not KEY=VALUE, as in commit=1f3a", text);
    char *key = trimmed(text, sign);
    char *value = trimmed(sign + 1, text + strlen(text));
    const char *earlier = tags_find(tags, key);
    bool is_valid = false;
    if (!*key || !*value)
        error_set(error, ERROR_USAGE, "\"%s\" has an empty %s", text, *key ? "value" : "key");
    else if (earlier && strcmp(earlier, value) != 0)
        error_set(error, ERROR_USAGE, "%s is given twice, as %s and as %s", key, earlier, value);
    else if (array_count(tags) >= MAX_TAGS)
        error_set(error, ERROR_USAGE, "there are more than the limit of %d", MAX_TAGS);
    else
        is_valid = true;
    if (is_valid)
        tags_set(tags, key, value);
    free(key);
    free(value);
    return is_valid;
}
