#include "cli/output/visible.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/unicode.h"

#include <stdio.h>
#include <string.h>

bool is_control(uint32_t letter)
{
    bool is_directional =
        (letter >= 0x2028 && letter <= 0x202E) || (letter >= 0x2066 && letter <= 0x2069);
    /* XML cannot hold the last two. */
    return letter < 0x20 || (letter >= 0x7F && letter <= 0x9F) || is_directional ||
           letter == 0xFFFE || letter == 0xFFFF;
}

char *visible_text(const char *text)
{
    char *visible = memory_alloc(strlen(text) + 1, strlen("\\x00"));
    for (char *end = visible; *text;) {
        uint32_t letter = unicode_next(&text);
        if (is_control(letter))
            end += sprintf(end, letter < 0x80 ? "\\x%02X" : "\\u%04X", (unsigned)letter);
        else
            end += unicode_encode(letter, end);
    }
    return visible;
}

size_t visible_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += unicode_width(unicode_next(&text));
    return width;
}

static char *without_middle(const char *text, size_t width)
{
    size_t whole = visible_width(text);
    if (whole <= width)
        return text_copy(text);
    size_t kept = width - MIN(width, strlen("..."));
    size_t tail_width = kept / 2;
    const char *head_end = text;
    const char *tail = text;
    for (size_t passed = 0; whole - passed > tail_width;) {
        passed += unicode_width(unicode_next(&tail));
        if (passed <= kept - tail_width)
            head_end = tail;
    }
    return text_format("%.*s...%s", (int)(head_end - text), text, tail);
}

char *visible_shortened(const char *text, size_t width)
{
    char *visible = visible_text(text);
    char *function = strchr(visible, '!');
    char *parameters = function && text_ends_with(visible, ")") ? strchr(function, '(') : NULL;
    /* A function's own name says more than its parameters. */
    if (parameters && visible_width(visible) > width) {
        *parameters = '\0';
        text_append(&visible, "(...)");
    }
    char *shortened = without_middle(visible, width);
    free(visible);
    return shortened;
}
