#include "etl/text/decoding.h"

#include "base/transcode.h"
#include "base/unicode.h"

#include <inttypes.h>
#include <libxml/parser.h>

enum {
    BLOCK_SIZE = 64 * 1024,
    REPLACEMENT_SIZE = sizeof TEXT_REPLACEMENT - 1,
};

struct decoding {
    const struct source *source;
    const char *encoding;
    uint64_t offset;
    xmlCharEncodingHandler *converter; /* NULL for UTF-8 */
    xmlBuffer *unconverted;
    xmlBuffer *converted;
    UT_array repaired;
    uint64_t replaced;
    uint8_t raw[BLOCK_SIZE + 1];
};

bool decoding_is_known(const char *encoding)
{
    xmlCharEncodingHandler *converter = transcode_open(encoding);
    if (converter)
        xmlCharEncCloseFunc(converter);
    return converter != NULL;
}

struct decoding *decoding_start(const struct source *source, const char *encoding)
{
    struct decoding *decoding = memory_alloc(1, sizeof *decoding);
    decoding->source = source;
    decoding->encoding = encoding;
    decoding->unconverted = memory_check(xmlBufferCreate());
    decoding->converted = memory_check(xmlBufferCreate());
    decoding->repaired = ARRAY_OF(char);
    return decoding;
}

void decoding_free(struct decoding *decoding)
{
    if (!decoding)
        return;
    if (decoding->converter)
        xmlCharEncCloseFunc(decoding->converter);
    xmlBufferFree(decoding->unconverted);
    xmlBufferFree(decoding->converted);
    array_free(&decoding->repaired);
    free(decoding);
}

static void choose_converter(struct decoding *decoding, struct bytes head)
{
    /* libxml2 reports "<?xm" as UTF-8, but that is only a guess and must not override the user. */
    xmlCharEncoding found = bytes_start_with(head, "<?xm")
                                ? XML_CHAR_ENCODING_NONE
                                : xmlDetectCharEncoding(head.data, (int)MIN(head.size, 4));
    if (found == XML_CHAR_ENCODING_UTF16LE)
        decoding->encoding = "UTF-16LE";
    else if (found == XML_CHAR_ENCODING_UTF16BE)
        decoding->encoding = "UTF-16BE";
    else if (found == XML_CHAR_ENCODING_UTF8)
        decoding->encoding = NULL;
    if (decoding->encoding && xmlParseCharEncoding(decoding->encoding) != XML_CHAR_ENCODING_UTF8)
        decoding->converter = transcode_open(decoding->encoding);
}

static struct bytes convert(struct decoding *decoding, struct bytes raw, bool is_last)
{
    xmlBuffer *in = decoding->unconverted;
    xmlBuffer *out = decoding->converted;
    xmlBufferEmpty(out);
    if (xmlBufferAdd(in, raw.data, (int)raw.size) != 0)
        memory_exhausted();
    transcode(decoding->converter, in, out, is_last);
    return (struct bytes){xmlBufferContent(out), (size_t)xmlBufferLength(out)};
}

static bool is_plain_ascii(struct bytes text)
{
    uint8_t bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= text.data[i] | (uint8_t)(text.data[i] - 1);
    return bits < 0x80;
}

/* Replaces NULs and invalid UTF-8 with U+FFFD. A NUL must follow `text`. */
static struct bytes repair(struct decoding *decoding, struct bytes text)
{
    const char *uncopied = (const char *)text.data;
    const char *end = uncopied + text.size;
    array_truncate(&decoding->repaired, 0);
    for (const char *at = uncopied; at < end;) {
        const char *start = at;
        uint32_t character = *at && (uint8_t)*at < 0x80 ? (uint32_t)*at++ : unicode_next(&at);
        if (character == 0xFFFD && at - start == 1) {
            array_append(&decoding->repaired, uncopied, (size_t)(start - uncopied));
            array_append(&decoding->repaired, TEXT_REPLACEMENT, REPLACEMENT_SIZE);
            decoding->replaced++;
            uncopied = at;
        }
    }
    array_append(&decoding->repaired, uncopied, (size_t)(end - uncopied));
    return (struct bytes){array_first(&decoding->repaired), array_count(&decoding->repaired)};
}

/* The length without a last character that may be incomplete, which the next block reads again. */
static size_t whole_characters(struct bytes text)
{
    for (size_t back = 1; back < UNICODE_MAX_BYTES && back < text.size; back++) {
        if (text.data[text.size - back] >= 0xC0)
            return text.size - back;
    }
    return text.size;
}

bool decoding_read(struct decoding *decoding, struct bytes *block, struct error *error)
{
    bool is_first = decoding->offset == 0;
    for (*block = (struct bytes){0};
         block->size == 0 && decoding->offset < source_size(decoding->source);) {
        struct bytes raw;
        if (!source_read(decoding->source, decoding->offset, decoding->raw, BLOCK_SIZE, &raw,
                         error))
            return false;
        if (decoding->offset == 0)
            choose_converter(decoding, raw);
        bool is_last = decoding->offset + raw.size == source_size(decoding->source);
        if (!is_last && !decoding->converter)
            raw.size = whole_characters(raw);
        decoding->raw[raw.size] = '\0';
        decoding->offset += raw.size;
        *block = decoding->converter ? convert(decoding, raw, is_last) : raw;
        if (!is_plain_ascii(*block))
            *block = repair(decoding, *block);
        if (is_first && bytes_start_with(*block, "\xEF\xBB\xBF"))
            *block = (struct bytes){block->data + 3, block->size - 3};
    }
    return true;
}

uint64_t decoding_offset(const struct decoding *decoding)
{
    return decoding->offset;
}

void decoding_add_diagnostics(const struct decoding *decoding, struct diagnostics *diagnostics)
{
    if (decoding->replaced > 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_INVALID_TEXT,
                        "%" PRIu64 " byte%s not valid %s, and show%s as " TEXT_REPLACEMENT
                        "; name the file's encoding, as in %s windows-1252",
                        decoding->replaced, decoding->replaced == 1 ? " is" : "s are",
                        decoding->converter ? decoding->encoding : "UTF-8",
                        decoding->replaced == 1 ? "s" : "", setting_name(SETTING_ENCODING));
}

char *decoding_of_head(struct bytes head, const char *encoding)
{
    struct source *source = source_from_memory(head);
    struct decoding *decoding = decoding_start(source, encoding);
    struct bytes block;
    struct error ignored;
    decoding_read(decoding, &block, &ignored);
    char *text = text_format("%.*s", (int)block.size, block.size ? (const char *)block.data : "");
    decoding_free(decoding);
    source_close(source);
    return text;
}
