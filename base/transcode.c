#include "base/transcode.h"

#include "base/text.h"
#include "base/unicode.h"

#include <libxml/parser.h>
#include <string.h>
#include <strings.h>

static void ignore_message(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

static void *allocate(size_t size)
{
    return memory_resize(NULL, size, 1);
}

static void *reallocate(void *block, size_t size)
{
    return memory_resize(block, size, 1);
}

void transcode_prepare(void)
{
    /* With its default allocator, libxml2 treats a failed allocation as the end of the text. */
    xmlMemSetup(free, allocate, reallocate, text_copy);
    xmlInitParser();
}

void transcode_mute_errors(void)
{
    xmlSetGenericErrorFunc(NULL, ignore_message);
}

xmlCharEncodingHandler *transcode_open(const char *encoding)
{
    /* By name, libxml2 may give a copy, which code_unit_size() would not know for UTF-16. */
    if (strcasecmp(encoding, "UTF-16") == 0 || strcasecmp(encoding, "UTF-16LE") == 0)
        return xmlGetCharEncodingHandler(XML_CHAR_ENCODING_UTF16LE);
    if (strcasecmp(encoding, "UTF-16BE") == 0)
        return xmlGetCharEncodingHandler(XML_CHAR_ENCODING_UTF16BE);
    return xmlFindCharEncodingHandler(encoding);
}

static void append(xmlBuffer *buffer, const xmlChar *bytes, int size)
{
    if (xmlBufferAdd(buffer, bytes, size) != 0)
        memory_exhausted();
}

static int code_unit_size(const xmlCharEncodingHandler *converter)
{
    bool is_utf16 = converter == xmlGetCharEncodingHandler(XML_CHAR_ENCODING_UTF16LE) ||
                    converter == xmlGetCharEncodingHandler(XML_CHAR_ENCODING_UTF16BE);
    return is_utf16 ? 2 : 1;
}

void transcode(xmlCharEncodingHandler *converter, xmlBuffer *in, xmlBuffer *out, bool is_last)
{
    transcode_mute_errors();
    /* libxml2 has no current way to drop a buffer's first bytes, so `in` is refilled from a copy.
     */
    int size = xmlBufferLength(in);
    xmlBuffer *copy = memory_check(xmlBufferCreateSize((size_t)size + 2));
    append(copy, xmlBufferContent(in), size);
    /*
     * A buffer with ample space: libxml2 stops early when its output is nearly full, and the loop
     * below would mistake that for invalid input.
     */
    xmlBuffer *text = memory_check(xmlBufferCreateSize(UNICODE_MAX_BYTES * ((size_t)size + 2)));
    for (int left; (left = xmlBufferLength(in)) > 0;) {
        xmlCharEncInFunc(converter, text, in);
        if (xmlBufferLength(in) < left)
            continue;
        if (left < UNICODE_MAX_BYTES && !is_last)
            break;
        left -= MIN(code_unit_size(converter), left);
        xmlBufferEmpty(in);
        append(in, xmlBufferContent(copy) + size - left, left);
        xmlBufferCCat(text, "\xFF");
    }
    append(out, xmlBufferContent(text), xmlBufferLength(text));
    xmlBufferFree(text);
    xmlBufferFree(copy);
}
