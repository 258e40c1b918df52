/* Characters of UTF-8 text. The same on every platform and in every locale. */
#ifndef BASE_UNICODE_H
#define BASE_UNICODE_H

#include <stddef.h>
#include <stdint.h>

enum {
    UNICODE_MAX_BYTES = 4
};

/* Takes one character off a text that has not ended. A byte that is not UTF-8 gives U+FFFD. */
uint32_t unicode_next(const char **text);
/* Returns how many bytes it wrote. */
size_t unicode_encode(uint32_t character, char *out);
uint32_t unicode_lower(uint32_t character);
/* In a terminal's columns. */
size_t unicode_width(uint32_t character);

#endif
