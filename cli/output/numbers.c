#include "cli/output/numbers.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static struct shown with_suffix(struct shown shown, const char *suffix)
{
    strncat(shown.text, suffix, sizeof shown.text - strlen(shown.text) - 1);
    return shown;
}

static struct shown grouped(const char *sign, const char *digits)
{
    struct shown shown = with_suffix((struct shown){""}, sign);
    size_t length = strlen(shown.text);
    size_t whole = strcspn(digits, ".");
    for (size_t i = 0; digits[i]; i++) {
        if (i > 0 && i < whole && (whole - i) % 3 == 0)
            shown.text[length++] = ',';
        shown.text[length++] = digits[i];
    }
    return shown;
}

static struct shown with_sign(double value, int decimals, const char *plus)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%.*f", decimals, fmin(fabs(value), 1e20));
    bool is_zero = strspn(digits, "0.") == strlen(digits);
    return grouped(is_zero ? "" : value < 0 ? "-" : plus, digits);
}

struct shown show_count(uint64_t count)
{
    char digits[32];
    snprintf(digits, sizeof digits, "%" PRIu64, count);
    return grouped("", digits);
}

struct shown show_number(double value, int decimals)
{
    return with_sign(value, decimals, "");
}

struct shown show_signed(double value, int decimals)
{
    return with_sign(value, decimals, "+");
}

struct shown show_percent_change(double percent)
{
    return with_suffix(show_signed(percent, fabs(percent) < 9.95 ? 1 : 0), "%");
}

struct shown show_many(uint64_t count, const char *noun)
{
    bool takes_es = text_ends_with(noun, "s") || text_ends_with(noun, "ch");
    struct shown shown = with_suffix(with_suffix(show_count(count), " "), noun);
    return count == 1 ? shown : with_suffix(shown, takes_es ? "es" : "s");
}

/* A run of 3 us should not read as none at all. */
static int decimals_for(int64_t time)
{
    return time != 0 && time > -5 * MICROSECOND && time < 5 * MICROSECOND ? 4 : 2;
}

struct shown show_ms(int64_t time)
{
    return with_suffix(show_number(to_milliseconds(time), decimals_for(time)), " ms");
}

struct shown show_ms_change(int64_t time)
{
    return with_suffix(show_signed(to_milliseconds(time), decimals_for(time)), " ms");
}

struct shown show_length(int64_t time)
{
    struct shown shown = show_number(time < SECOND ? to_milliseconds(time) : to_seconds(time), 4);
    size_t length = strlen(shown.text);
    while (shown.text[length - 1] == '0')
        length--;
    shown.text[length - (shown.text[length - 1] == '.')] = '\0';
    return with_suffix(shown, time < SECOND ? " ms" : " s");
}

struct shown show_moment(int64_t time)
{
    return with_suffix(show_number(to_seconds(time), 3), " s");
}
