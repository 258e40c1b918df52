/* Ways to alter a test's input. Each fails the test if it finds nothing to alter. */
#include "tests/support/test.h"

#include <stdio.h>

const char *replaced(const char *text, const char *old, const char *new)
{
    char *result = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&result, &size);
    if (!strstr(text, old))
        FAIL("\"%s\" is not in:\n%s", old, text);
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old)) {
        fwrite(text, 1, (size_t)(found - text), out);
        fputs(new, out);
    }
    fputs(text, out);
    assert_int_equal(fclose(out), 0);
    return keep(result);
}

const char *after_lines(const char *text, size_t count)
{
    for (size_t line = 0; line < count; line++) {
        text = strchr(text, '\n');
        if (!text)
            FAIL("the text has fewer than %zu lines", count);
        text++;
    }
    return text;
}

const char *write_start_of(const char *name, const char *path, size_t size)
{
    struct bytes whole = read_file(path);
    assert_true(size < whole.size);
    return write_file(name, whole.data, size);
}

const char *write_utf16(const char *name, const char *ascii, enum utf16_order order)
{
    size_t low = order == UTF16_BIG_ENDIAN;
    size_t length = strlen(ascii);
    uint8_t *bytes = keep(memory_alloc(1 + length, 2));
    bytes[low] = 0xFF;
    bytes[1 - low] = 0xFE;
    for (size_t i = 0; i < length; i++) {
        assert_true((uint8_t)ascii[i] < 0x80);
        bytes[2 + 2 * i + low] = (uint8_t)ascii[i];
    }
    return write_file(name, bytes, 2 + 2 * length);
}
