#include "base/transcode.h"

#include "base/text.h"
#include "base/unicode.h"

#include <libxml/parser.h>
#include <string.h>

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

void transcode(xmlCharEncodingHandler *converter, xmlBuffer *in, xmlBuffer *out, bool is_last)
{
    int unit = strncmp(converter->name, "UTF-16", 6) == 0 ? 2 : 1;
    transcode_mute_errors();
    /*
     * Reserve ample space: libxml2 stops early when `out` is nearly full, and the loop below would
     * mistake that for invalid input.
     */
    xmlBufferGrow(out, UNICODE_MAX_BYTES * ((unsigned)xmlBufferLength(in) + 2));
    for (int left; (left = xmlBufferLength(in)) > 0;) {
        xmlCharEncInFunc(converter, out, in);
        if (xmlBufferLength(in) < left)
            continue;
        if (left < UNICODE_MAX_BYTES && !is_last)
            break;
        xmlBufferShrink(in, (unsigned)MIN(unit, left));
        xmlBufferCCat(out, "\xFF");
    }
}
