#include "cli/output/numbers.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct shown show_format(const char *format, ...)
{
    struct shown shown;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(shown.text, sizeof shown.text, format, arguments);
    va_end(arguments);
    return shown;
}

/* Without printf(), which is slow for the many integers in a page's data. */
struct shown show_integer(int64_t integer)
{
    struct shown shown = {"-"};
    uint64_t left = integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer;
    size_t length = (size_t)(integer < 0) + 1;
    for (uint64_t rest = left / 10; rest > 0; rest /= 10)
        length++;
    do {
        shown.text[--length] = (char)('0' + left % 10);
    } while ((left /= 10) > 0);
    return shown;
}

/* `sign` is one character, or empty. */
static struct shown grouped(const char *sign, const char *digits)
{
    struct shown shown = {{*sign}};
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
    struct shown digits = show_format("%.*f", decimals, fmin(fabs(value), 1e20));
    bool is_zero = strspn(digits.text, "0.") == strlen(digits.text);
    return grouped(is_zero ? "" : value < 0 ? "-" : plus, digits.text);
}

struct shown show_count(uint64_t count)
{
    return grouped("", show_format("%" PRIu64, count).text);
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
    return show_format("%s%%", show_signed(percent, fabs(percent) < 9.95 ? 1 : 0).text);
}

struct shown show_many(uint64_t count, const char *noun)
{
    const char *plural = text_ends_with(noun, "s") || text_ends_with(noun, "ch") ? "es" : "s";
    return show_format("%s %s%s", show_count(count).text, noun, count == 1 ? "" : plural);
}

/* A run of 3 us should not read as none at all. */
static int decimals_for(int64_t time)
{
    return time != 0 && time > -5 * MICROSECOND && time < 5 * MICROSECOND ? 4 : 2;
}

struct shown show_ms(int64_t time)
{
    return show_format("%s ms", show_number(to_milliseconds(time), decimals_for(time)).text);
}

struct shown show_ms_change(int64_t time)
{
    return show_format("%s ms", show_signed(to_milliseconds(time), decimals_for(time)).text);
}

static int64_t whole_time(double time)
{
    return llround(fmax(fmin(time, LONGEST_TIME), -LONGEST_TIME));
}

struct shown show_time(double time)
{
    return show_ms(whole_time(time));
}

struct shown show_time_change(double time)
{
    return show_ms_change(whole_time(time));
}

struct shown show_length(int64_t time)
{
    struct shown shown = show_number(time < SECOND ? to_milliseconds(time) : to_seconds(time), 4);
    size_t length = strlen(shown.text);
    while (shown.text[length - 1] == '0')
        length--;
    shown.text[length - (shown.text[length - 1] == '.')] = '\0';
    return show_format("%s %s", shown.text, time < SECOND ? "ms" : "s");
}

struct shown show_moment(int64_t time)
{
    return show_format("%s s", show_number(to_seconds(time), 3).text);
}
