#include "base/unicode.h"

#include <string.h>
#include <utf8proc.h>

uint32_t unicode_next(const char **text)
{
    utf8proc_int32_t character;
    utf8proc_ssize_t size = utf8proc_iterate(
        (const uint8_t *)*text, (utf8proc_ssize_t)strnlen(*text, UNICODE_MAX_BYTES), &character);
    *text += size > 0 ? size : 1;
    return size > 0 ? (uint32_t)character : 0xFFFD;
}

size_t unicode_encode(uint32_t character, char *out)
{
    return (size_t)utf8proc_encode_char((utf8proc_int32_t)character, (uint8_t *)out);
}

uint32_t unicode_lower(uint32_t character)
{
    return (uint32_t)utf8proc_tolower((utf8proc_int32_t)character);
}

size_t unicode_width(uint32_t character)
{
    return (size_t)utf8proc_charwidth((utf8proc_int32_t)character);
}
