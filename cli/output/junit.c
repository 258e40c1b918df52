#include "base/clock.h"
#include "cli/output/document.h"
#include "cli/output/numbers.h"
#include "cli/output/visible.h"

#include <libxml/xmlwriter.h>

static void write_attribute(xmlTextWriter *writer, const char *name, const char *value)
{
    char *visible = visible_text(value);
    xmlTextWriterWriteAttribute(writer, BAD_CAST name, BAD_CAST visible);
    free(visible);
}

static void write_line(xmlTextWriter *writer, const char *text)
{
    char *visible = visible_text(text);
    xmlTextWriterWriteFormatString(writer, "%s\n", visible);
    free(visible);
}

static void write_time(xmlTextWriter *writer, double time)
{
    write_attribute(writer, "time", show_format("%.3f", time / (double)SECOND).text);
}

static void write_case(xmlTextWriter *writer, const struct gate_case *item)
{
    static const char *const elements[] = {"system-out", "failure", "error", "skipped"};
    xmlTextWriterStartElement(writer, BAD_CAST "testcase");
    write_attribute(writer, "classname", "etlcmp");
    write_attribute(writer, "name", item->name);
    write_time(writer, item->time);
    xmlTextWriterStartElement(writer, BAD_CAST elements[item->result]);
    if (item->result != CASE_PASSED)
        write_attribute(writer, "message", item->message);
    write_line(writer, item->message);
    xmlTextWriterEndElement(writer);
    xmlTextWriterEndElement(writer);
}

void render_junit(const struct document *document, FILE *out)
{
    size_t counts[CASE_SKIPPED + 1] = {0};
    double time = 0;
    ARRAY_EACH (const struct gate_case, item, &document->cases) {
        counts[item->result]++;
        time += item->time;
    }
    /* Through memory, since libxml2 would report a failed write on its own. */
    xmlBuffer *buffer = memory_check(xmlBufferCreate());
    xmlTextWriter *writer = memory_check(xmlNewTextWriterMemory(buffer, 0));
    xmlTextWriterSetIndent(writer, 1);
    xmlTextWriterStartDocument(writer, NULL, "UTF-8", NULL);
    xmlTextWriterStartElement(writer, BAD_CAST "testsuites");
    write_time(writer, time);
    xmlTextWriterStartElement(writer, BAD_CAST "testsuite");
    write_attribute(writer, "name", document->suite);
    write_attribute(writer, "tests", show_format("%zu", array_count(&document->cases)).text);
    write_attribute(writer, "failures", show_format("%zu", counts[CASE_FAILED]).text);
    write_attribute(writer, "errors", show_format("%zu", counts[CASE_ERROR]).text);
    write_attribute(writer, "skipped", show_format("%zu", counts[CASE_SKIPPED]).text);
    write_time(writer, time);
    ARRAY_EACH (const struct gate_case, item, &document->cases)
        write_case(writer, item);
    xmlTextWriterStartElement(writer, BAD_CAST "system-out");
    write_line(writer, document->title);
    xmlTextWriterEndElement(writer);
    xmlTextWriterStartElement(writer, BAD_CAST "system-err");
    ARRAY_EACH (const struct diagnostic, diagnostic, &document->diagnostics.items)
        write_line(writer, diagnostic->message);
    if (xmlTextWriterEndDocument(writer) < 0)
        memory_exhausted();
    xmlFreeTextWriter(writer);
    fwrite(xmlBufferContent(buffer), 1, (size_t)xmlBufferLength(buffer), out);
    xmlBufferFree(buffer);
}
