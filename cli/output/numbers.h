/* Numbers as people read them, whatever the locale. Each result lasts as long as its statement. */
#pragma once

#include "base/macros.h"

#include <stdint.h>

/* In nanoseconds. A longer time would not fit in an int64_t. */
#define LONGEST_TIME 9e18

struct shown {
    char text[64];
};

/* For text that is known to be short: what does not fit is cut off. */
struct shown show_format(const char *format, ...) PRINTF_LIKE(1);
struct shown show_integer(int64_t integer); /* without separators */
struct shown show_count(uint64_t count);
struct shown show_number(double value, int decimals);
struct shown show_signed(double value, int decimals);
struct shown show_percent_change(double percent);
/* "1 thread", "2,048 threads", "3 processes". */
struct shown show_many(uint64_t count, const char *noun);
/* Nanoseconds as "1,234.56 ms", and as "+0.44 ms". */
struct shown show_ms(int64_t time);
struct shown show_ms_change(int64_t time);
/* The same for an estimate, which may be past what an int64_t holds. */
struct shown show_time(double time);
struct shown show_time_change(double time);
/* Without needless zeros: "1 ms", "0.1221 ms", "2.5 s". */
struct shown show_length(int64_t time);
struct shown show_moment(int64_t time);
