/* Streams tracerpt's XML through libxml2's SAX parser. With no DTD allowed, it has no entities. */
#include "base/transcode.h"
#include "etl/text/decoding.h"
#include "etl/text/readers.h"
#include "etl/text/tracerpt_event.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <strings.h>

enum {
    MAX_DEPTH = 64,
    MAX_DECLARATION_SIZE = 256,
    /*
     * Limits one tag or comment. libxml2 buffers it whole, and some versions take quadratic time
     * over its attributes.
     */
    MAX_MARKUP_KB = 256,
};

struct tracerpt {
    const struct source *source;
    struct export_metadata metadata;
    char *encoding;
    struct decoding *decoding;
    xmlParserCtxt *parser;
    size_t unparsed; /* bytes since the parser last reported anything */
    bool has_begun;
    bool has_ended;
    bool has_failed;
    struct error failure;

    int depth;
    int event_depth; /* 0 outside an event */
    bool is_capturing;
    struct xml_event event;
    struct xml_decoder decoder;
};

bool tracerpt_recognises(const char *text)
{
    return text[strspn(text, " \t\r\n")] == '<' &&
           (strstr(text, "<Events") || strstr(text, "<Event "));
}

static void fail(struct tracerpt *file, const char *what)
{
    if (!file->has_failed)
        error_set(&file->failure, ERROR_UNSUPPORTED, "line %d: %s",
                  xmlSAX2GetLineNumber(file->parser), what);
    file->has_failed = true;
    xmlStopParser(file->parser);
}

static void on_text(void *context, const xmlChar *text, int length)
{
    struct tracerpt *file = context;
    struct xml_event *event = &file->event;
    file->unparsed = 0;
    if (!file->is_capturing)
        return;
    size_t size = MIN((size_t)length, sizeof event->text - event->used);
    memcpy(event->text + event->used, text, size);
    event->used += size;
    event->values[event->count - 1].text.end += size;
}

static void begin_value(struct tracerpt *file, const char *prefix, const xmlChar *name,
                        size_t length)
{
    struct xml_event *event = &file->event;
    file->is_capturing =
        event->count < XML_EVENT_VALUES && length + 2 <= sizeof event->values->name;
    if (!file->is_capturing)
        return;
    struct xml_value *value = &event->values[event->count++];
    *value = (struct xml_value){{*prefix}, {event->text + event->used, event->text + event->used}};
    memcpy(value->name + strlen(prefix), name, length);
}

static bool is_one_of(const xmlChar *name, const char *const *names)
{
    while (*names && strcmp((const char *)name, *names) != 0)
        names++;
    return *names != NULL;
}

#define IS_ONE_OF(name, ...) is_one_of(name, (const char *const[]){__VA_ARGS__, NULL})

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted_count;
    struct tracerpt *file = context;
    file->unparsed = 0;
    file->is_capturing = false;
    if (++file->depth > MAX_DEPTH)
        fail(file, "the XML is nested past the limit of 64");
    if (!file->event_depth && IS_ONE_OF(name, "Event")) {
        file->event_depth = file->depth;
        file->event.count = file->event.used = 0;
        collector_begin_row(file->decoder.collector, (uint64_t)xmlSAX2GetLineNumber(file->parser));
    }
    /* Each attribute is its name, prefix, URI, value and the value's end. */
    for (const xmlChar **attribute = attributes; file->event_depth && attribute_count-- > 0;
         attribute += 5) {
        if (IS_ONE_OF(name, "Data") && IS_ONE_OF(attribute[0], "Name")) {
            begin_value(file, "", attribute[3], (size_t)(attribute[4] - attribute[3]));
            return;
        }
        if (IS_ONE_OF(attribute[0], "SystemTime", "RawTime", "ProcessorID")) {
            begin_value(file, "@", attribute[0], (size_t)xmlStrlen(attribute[0]));
            on_text(file, attribute[3], (int)(attribute[4] - attribute[3]));
            file->is_capturing = false;
        }
    }
    /* Opcode appears twice, as a number and then as a name. Lookups find the first. */
    if (file->event_depth && IS_ONE_OF(name, "Opcode", "Version", "EventGuid", "EventPayload"))
        begin_value(file, "@", name, (size_t)xmlStrlen(name));
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    struct tracerpt *file = context;
    file->is_capturing = false;
    if (file->depth-- == file->event_depth) {
        file->event_depth = 0;
        xml_event_decode(&file->decoder, &file->event);
    }
}

static void on_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id)
{
    (void)name, (void)public_id, (void)system_id;
    fail(context, "the XML has a DOCTYPE, which tracerpt never writes and etlcmp does not read");
}

/*
 * Returns the encoding that the XML declares, which the caller frees, or NULL. A declared UTF is
 * ignored: the bytes show it anyway, and the file may have been converted since.
 */
static char *declared_encoding(struct bytes head)
{
    if (!bytes_start_with(head, "<?xml"))
        return NULL;
    const uint8_t *end = memchr(head.data, '>', MIN(head.size, MAX_DECLARATION_SIZE));
    if (!end)
        return NULL;
    /* The declaration and an empty element make a whole document. */
    char *xml = text_format("%.*s><a/>", (int)(end - head.data), (const char *)head.data);
    transcode_mute_errors();
    xmlDoc *document = xmlReadMemory(xml, (int)strlen(xml), NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const char *name = document ? (const char *)document->encoding : NULL;
    char *encoding = name && strncasecmp(name, "UTF", 3) != 0 ? text_copy(name) : NULL;
    xmlFreeDoc(document);
    free(xml);
    return encoding;
}

static void *open_file(const struct source *source, struct bytes head,
                       const struct trace_options *options, struct trace_info *info,
                       struct error *error)
{
    (void)error;
    struct tracerpt *file = memory_alloc(1, sizeof *file);
    file->source = source;
    file->metadata = (struct export_metadata){info, options};
    file->encoding = options->encoding ? text_copy(options->encoding) : declared_encoding(head);
    *info = (struct trace_info){"tracerpt XML", .cpus = 1, .resolution = FILETIME_UNIT};
    return file;
}

static void end_pass(struct tracerpt *file)
{
    xmlFreeParserCtxt(file->parser);
    decoding_free(file->decoding);
    collector_free(file->decoder.collector);
}

static void close_file(void *state)
{
    struct tracerpt *file = state;
    end_pass(file);
    free(file->encoding);
    free(file);
}

static void begin(void *state, uint32_t wanted, enum trace_order order, UT_array *record_counts)
{
    (void)order;
    struct tracerpt *file = state;
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .cdataBlock = on_text,
        .internalSubset = on_doctype,
    };
    end_pass(file);
    memset(&file->decoding, 0, sizeof *file - offsetof(struct tracerpt, decoding));
    file->decoding = decoding_start(file->source, file->encoding);
    file->decoder.metadata = &file->metadata;
    file->decoder.collector = collector_create(&file->metadata, wanted, record_counts);
    file->parser = memory_check(xmlCreatePushParserCtxt(&handler, file, NULL, 0, NULL));
    xmlCtxtUseOptions(file->parser, XML_PARSE_NONET | XML_PARSE_IGNORE_ENC | XML_PARSE_NOERROR |
                                        XML_PARSE_NOWARNING);
}

static void parse_block(struct tracerpt *file, struct bytes block)
{
    bool is_last = block.size == 0;
    /* A blank line before the declaration would be an error. */
    while (!file->has_begun && block.size > 0 && *block.data <= ' ')
        block = (struct bytes){block.data + 1, block.size - 1};
    file->has_begun = file->has_begun || block.size > 0;
    file->unparsed += block.size;
    xmlParseChunk(file->parser, (const char *)block.data, (int)block.size, is_last);
    if (file->unparsed > (size_t)MAX_MARKUP_KB << 10)
        fail(file, "a tag or comment is past the limit of 256 KB");
    file->has_ended = is_last || !file->parser->wellFormed;
}

static enum trace_step next(void *state, struct batch *batch, struct error *error)
{
    struct tracerpt *file = state;
    while (!file->has_ended && !file->has_failed && !collector_is_full(file->decoder.collector)) {
        struct bytes block;
        if (!decoding_read(file->decoding, &block, error))
            return TRACE_FAILED;
        parse_block(file, block);
    }
    if (file->has_failed) {
        *error = file->failure;
        return TRACE_FAILED;
    }
    progress_report(&file->metadata.options->progress, "reading", decoding_offset(file->decoding),
                    source_size(file->source));
    enum trace_step step = collector_deliver(file->decoder.collector, file->has_ended, batch);
    if (!file->parser->wellFormed || file->decoder.saw_compact_switches)
        file->metadata.info->unread_share = 1;
    return step;
}

static void add_diagnostics(const void *state, struct diagnostics *diagnostics)
{
    const struct tracerpt *file = state;
    const xmlError *fault = xmlCtxtGetLastError(file->parser);
    if (!file->parser->wellFormed && fault && fault->message)
        diagnostics_add(diagnostics, DIAGNOSTIC_DAMAGED,
                        "the XML is cut or damaged at line %d (%.*s); nothing after that is read",
                        fault->line, (int)strcspn(fault->message, "\n"), fault->message);
    if (file->decoder.saw_compact_switches)
        diagnostics_add(
            diagnostics, DIAGNOSTIC_COMPACT_SWITCHES_LOST,
            "the trace has compact switches, which are not read from XML; use the ETL file");
    collector_add_diagnostics(file->decoder.collector, diagnostics);
    decoding_add_diagnostics(file->decoding, diagnostics);
}

const struct reader tracerpt_reader = {
    .is_text_export = true,
    .open = open_file,
    .close = close_file,
    .begin = begin,
    .next = next,
    .add_diagnostics = add_diagnostics,
};
