/* Characters of UTF-8 text. The same on every platform and in every locale. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    UNICODE_MAX_BYTES = 4
};

/*
 * Returns the next code point and moves past it. The text must not be at its end. An invalid byte
 * gives U+FFFD.
 */
uint32_t unicode_next(const char **text);
/* Writes up to UNICODE_MAX_BYTES bytes of UTF-8, without a NUL, and returns how many. */
size_t unicode_encode(uint32_t character, char *out);
uint32_t unicode_lower(uint32_t character);
/* How many columns the character takes in a terminal. */
size_t unicode_width(uint32_t character);
