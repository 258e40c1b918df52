/* A borrowed part of a line of text, without a terminating NUL. */
#pragma once

#include "base/text.h"

#include <string.h>

struct slice {
    char *start;
    char *end;
};

/* A slice of a whole string. Do not write through it if the string is constant. */
static inline struct slice slice_of(const char *text)
{
    return (struct slice){(char *)text, (char *)text + strlen(text)};
}

static inline size_t slice_length(struct slice slice)
{
    return (size_t)(slice.end - slice.start);
}

static inline struct raw_text slice_text(struct slice slice)
{
    return (struct raw_text){(const uint8_t *)slice.start, (uint32_t)slice_length(slice), false};
}

/* The two arguments for "%.*s", to quote up to 60 bytes of a slice in a message. */
#define SLICE_QUOTED(slice) (int)MIN(slice_length(slice), 60), (slice).start

static inline bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static inline struct slice slice_trimmed(struct slice slice)
{
    /* Most of an xperf dump is padding, so skip four spaces at a time. */
    while (slice_length(slice) >= 4 && memcmp(slice.start, "    ", 4) == 0)
        slice.start += 4;
    while (slice.start < slice.end && is_blank(*slice.start))
        slice.start++;
    while (slice.start < slice.end && is_blank(slice.end[-1]))
        slice.end--;
    return slice;
}

/* Trims the slice, and removes a pair of double quotes around it. */
struct slice slice_unquoted(struct slice slice);
/*
 * Returns the part before the first separator, and leaves the part after it in `*rest`. Without a
 * separator it returns all, and leaves `*rest` empty.
 */
struct slice slice_cut(struct slice *rest, char separator);
/* These ignore the case of ASCII letters. */
bool slice_is(struct slice slice, const char *text);
bool slice_starts_with(struct slice slice, const char *text);
