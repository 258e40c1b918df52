/* Writes events in the form of "tracerpt -of XML". */
#include "base/calendar.h"
#include "testdata/payload.h"

#include <inttypes.h>

struct xml_output {
    struct payload payload;
    FILE *file;
};

static void write_field(void *context, const char *name, uint64_t value, const char *text)
{
    FILE *file = context;
    fprintf(file, "\t\t<Data Name=\"%s\">", name);
    for (const char *at = text; at && *at; at++) {
        if (strchr("<>&", *at))
            fprintf(file, "&#%d;", *at);
        else
            fputc(*at, file);
    }
    bool is_hex = strstr(name, "Id") || (value > UINT32_MAX && !strstr(name, "Time"));
    if (!text)
        fprintf(file, is_hex ? "0x%" PRIX64 : "%8" PRIu64, value);
    fputs("</Data>\r\n", file);
}

static const char *class_of(uint16_t hook)
{
    switch (hook == 0x030A ? 0x14 : hook >> 8) {
    case 0x00:
        return "68fdd900-4a3e-11d1-84f4-0000f80464e3";
    case 0x03:
        return "3d6fa8d0-fe05-11d0-9dda-00c04fd7ba7c";
    case 0x05:
        return "3d6fa8d1-fe05-11d0-9dda-00c04fd7ba7c";
    case 0x0F:
        return "ce1dbfb4-137e-4da6-87b0-3f59aa102cbc";
    case 0x14:
        return "2cb15d1d-5fc1-11d2-abe1-00a0c911f518";
    default:
        return "01853a65-418f-4f36-aefc-dc0f1d2fd235";
    }
}

static void begin_event(const struct xml_output *output, const struct sim_event *event)
{
    /* Real files give local time, with an offset that is a minute short. */
    char *time = calendar_format(SIM_START_FILETIME(output->payload.scenario) +
                                 (event->time + INT64_C(3600000000)) * 10);
    time[strlen(time) - 1] = '\0';
    fprintf(
        output->file,
        "<Event xmlns=\"http://schemas.microsoft.com/win/2004/08/events/event\">\r\n\t<System>\r\n"
        "\t\t<Provider Guid=\"{9e814aad-3204-11d2-9a82-006008a86939}\" />\r\n"
        "\t\t<EventID>0</EventID>\r\n\t\t<Version>%d</Version>\r\n\t\t<Opcode>%d</Opcode>\r\n"
        "\t\t<TimeCreated SystemTime=\"%s00+00:59\" />\r\n"
        "\t\t<Execution ProcessID=\"4294967295\" ThreadID=\"4294967295\" ProcessorID=\"%" PRId64
        "\" KernelTime=\"0\" UserTime=\"0\" />\r\n\t</System>\r\n",
        output->payload.version, output->payload.hook & 0xFF, time, event->cpu);
    free(time);
}

static void write_event(struct xml_output *output, const struct sim_event *event, bool is_header)
{
    struct payload *payload = &output->payload;
    begin_event(output, event);
    /* tracerpt fails to decode thread records, and prints their bytes in hexadecimal. */
    if (!is_header && event->kind == SIM_EVENT_THREAD) {
        fputs("\t<ProcessingErrorData>\r\n\t\t<ErrorCode>15005</ErrorCode>\r\n\t\t<EventPayload>",
              output->file);
        for (size_t i = 0; i < payload->size; i++)
            fprintf(output->file, "%02X", payload->bytes[i]);
        fputs("</EventPayload>\r\n\t</ProcessingErrorData>\r\n", output->file);
    } else {
        fputs("\t<EventData>\r\n", output->file);
        payload->on_field = write_field;
        if (is_header)
            payload_of_header(payload, 1);
        else
            payload_of(payload, event);
        payload->on_field = NULL;
        fputs("\t</EventData>\r\n", output->file);
    }
    fprintf(
        output->file,
        "\t<RenderingInfo Culture=\"en-US\">\r\n\t\t<Opcode>Name</Opcode>\r\n\t</RenderingInfo>\r\n"
        "\t<ExtendedTracingInfo>\r\n\t\t<EventGuid>{%s}</EventGuid>\r\n"
        "\t</ExtendedTracingInfo>\r\n</Event>\r\n",
        class_of(payload->hook));
}

static void *start(const struct scenario *scenario, FILE *file)
{
    struct xml_output *output = memory_alloc(1, sizeof *output);
    *output = (struct xml_output){{scenario, .context = file}, file};
    fputs("<Events>\r\n", file);
    payload_of_header(&output->payload, 1);
    write_event(output, &(struct sim_event){0}, true);
    return output;
}

static void write_record(void *state, const struct sim_event *event)
{
    struct xml_output *output = state;
    payload_of(&output->payload, event);
    if (!output->payload.provider)
        write_event(output, event, false);
}

static void finish(void *state)
{
    struct xml_output *output = state;
    fputs("</Events>\r\n", output->file);
    free(output);
}

const struct writer xml_writer = {start, write_record, finish};
