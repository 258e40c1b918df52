/* Dates are converted by hand: timegm() is not portable, and Windows' version stops at 1970. */
#include "base/calendar.h"

#include "base/text.h"

#include <string.h>

#define UNITS_PER_SECOND INT64_C(10000000)
#define SECONDS_PER_DAY INT64_C(86400)

static int64_t days_before(int64_t year, int64_t months_past)
{
    static const int before_month[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    int64_t februaries = year - 1601 + (months_past >= 2);
    return (year - 1601) * 365 + februaries / 4 - februaries / 100 + februaries / 400 +
           before_month[months_past];
}

static bool take_one_of(const char **text, const char *letters)
{
    bool is_next = **text && strchr(letters, **text);
    *text += is_next;
    return is_next;
}

static bool take_digits(const char **text, int count, int64_t largest, int64_t *value)
{
    for (*value = 0; count > 0; count--) {
        if (**text < '0' || **text > '9')
            return false;
        *value = *value * 10 + (*(*text)++ - '0');
    }
    return *value <= largest;
}

static bool take_date(const char **text, int64_t *days)
{
    int64_t year;
    int64_t month;
    int64_t day;
    if (!take_digits(text, 4, 9999, &year) || !take_one_of(text, "-") ||
        !take_digits(text, 2, 12, &month) || !take_one_of(text, "-") ||
        !take_digits(text, 2, 31, &day) || year < 1601 || month < 1 || day < 1)
        return false;
    *days = days_before(year, month - 1) + day - 1;
    return *days < days_before(year, month);
}

static bool take_minutes(const char **text, bool may_be_hours, int64_t *total)
{
    int64_t hours;
    int64_t minutes = 0;
    if (!take_digits(text, 2, 23, &hours))
        return false;
    take_one_of(text, ":");
    bool is_valid = (may_be_hours && !**text) || take_digits(text, 2, 59, &minutes);
    *total = hours * 60 + minutes;
    return is_valid;
}

bool calendar_parse(const char *text, int64_t *filetime, bool *has_zone)
{
    int64_t days;
    int64_t minutes;
    int64_t seconds = 0;
    int64_t fraction = 0;
    int64_t offset = 0;
    if (!take_date(&text, &days) || !take_one_of(&text, "Tt ") ||
        !take_minutes(&text, false, &minutes) ||
        (take_one_of(&text, ":") && !take_digits(&text, 2, 60, &seconds)))
        return false;
    if (take_one_of(&text, ".,")) {
        for (int64_t unit = UNITS_PER_SECOND / 10, digit; take_digits(&text, 1, 9, &digit);
             unit /= 10)
            fraction += digit * unit;
    }
    int64_t sign = *text == '-' ? -1 : 1;
    *has_zone = *text != '\0';
    if (!take_one_of(&text, "Zz") && take_one_of(&text, "+-") &&
        !take_minutes(&text, true, &offset))
        return false;
    seconds += days * SECONDS_PER_DAY + (minutes - sign * offset) * 60;
    *filetime = seconds * UNITS_PER_SECOND + fraction;
    return *text == '\0';
}

char *calendar_format(int64_t filetime)
{
    int64_t days = filetime / UNITS_PER_SECOND / SECONDS_PER_DAY;
    int seconds = (int)(filetime / UNITS_PER_SECOND % SECONDS_PER_DAY);
    int year = (int)(1601 + days / 366);
    int month = 1;
    while (days_before(year + 1, 0) <= days)
        year++;
    while (month < 12 && days_before(year, month) <= days)
        month++;
    return text_format("%04d-%02d-%02dT%02d:%02d:%02d.%07dZ", year, month,
                       (int)(days - days_before(year, month - 1) + 1), seconds / 3600,
                       seconds / 60 % 60, seconds % 60, (int)(filetime % UNITS_PER_SECOND));
}
