#include "base/text.h"

#include "base/memory.h"
#include "base/transcode.h"
#include "base/unicode.h"

#include <string.h>
#include <strings.h>

enum {
    REPLACEMENT_SIZE = sizeof TEXT_REPLACEMENT - 1
};

char *text_decode(struct raw_text raw)
{
    xmlBuffer *bytes = memory_check(xmlBufferCreateSize(raw.size + 1));
    if (raw.size > 0)
        xmlBufferAdd(bytes, raw.bytes, (int)raw.size);
    if (raw.is_utf16) {
        xmlBuffer *utf16 = bytes;
        bytes = memory_check(xmlBufferCreateSize(1));
        transcode(xmlGetCharEncodingHandler(XML_CHAR_ENCODING_UTF16LE), utf16, bytes, true);
        xmlBufferFree(utf16);
    }
    const char *at = (const char *)xmlBufferContent(bytes);
    char *text = memory_alloc(strlen(at) + 1, REPLACEMENT_SIZE);
    for (char *out = text; *at;)
        out += unicode_encode(unicode_next(&at), out);
    xmlBufferFree(bytes);
    return memory_resize(text, strlen(text) + 1, 1);
}

struct raw_text text_as_raw(const char *text)
{
    return (struct raw_text){(const uint8_t *)text, (uint32_t)strlen(text), false};
}

char *text_copy(const char *text)
{
    return text ? memory_check(strdup(text)) : NULL;
}

char *text_vformat(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = text_vformat(format, arguments);
    va_end(arguments);
    size_t length = *text ? strlen(*text) : 0;
    *text = memory_resize(*text, length + strlen(tail) + 1, 1);
    memcpy(*text + length, tail, strlen(tail) + 1);
    free(tail);
}

char *text_cut(char **rest, char separator)
{
    char *part = *rest;
    char *end = strchr(part, separator);
    if (end)
        *end++ = '\0';
    *rest = end;
    return part;
}

int text_index_in(const char *alternatives, const char *word)
{
    for (int place = 0; *alternatives; place++) {
        size_t length = strcspn(alternatives, "|");
        if (length == strlen(word) && strncmp(alternatives, word, length) == 0)
            return place;
        alternatives += length + (alternatives[length] == '|');
    }
    return -1;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void texts_append(UT_array *texts, const char *const *copied, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *(char **)array_push(texts) = text_copy(copied[i]);
}

void texts_sort(UT_array *texts)
{
    array_sort(texts, compare_texts);
}

void texts_free(UT_array *texts)
{
    ARRAY_EACH (char *, text, texts)
        free(*text);
    array_free(texts);
}

const char *text_base_name(const char *path)
{
    const char *name = path;
    for (const char *at = path; *at; at++) {
        if (*at == '/' || *at == '\\')
            name = at + 1;
    }
    return name;
}

char *text_folder_name(const char *path)
{
    return text_format("%.*s", (int)(text_base_name(path) - path), path);
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcasecmp(text + length - suffix_length, suffix) == 0;
}

int text_compare_numbered(const char *a, const char *b)
{
    static const char digits[] = "0123456789";
    while (*a && *b) {
        size_t length = 1;
        if (strchr(digits, *a) && strchr(digits, *b)) {
            a += strspn(a, "0");
            b += strspn(b, "0");
            length = strspn(a, digits);
            if (length != strspn(b, digits))
                return COMPARE(length, strspn(b, digits));
        }
        int order = strncmp(a, b, length);
        if (order != 0)
            return order;
        a += length;
        b += length;
    }
    return strcmp(a, b);
}
