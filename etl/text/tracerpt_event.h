/* Turns one Event element of tracerpt's XML into an event or a fact. */
#pragma once

#include "etl/binary/record.h"
#include "etl/text/collector.h"

enum {
    XML_EVENT_VALUES = 64,
    XML_EVENT_TEXT = 192 * 1024, /* more than the largest payload takes in hexadecimal */
};

/*
 * The values of one Event element. A Data element is stored under its Name attribute. Other
 * elements and attributes are stored under "@" and their own name. Values that do not fit are left
 * out.
 */
struct xml_event {
    size_t count;
    struct xml_value {
        char name[32];
        struct slice text;
    } values[XML_EVENT_VALUES];
    size_t used;
    char text[XML_EVENT_TEXT];
};

/* The caller sets `metadata` and `collector`, which are borrowed. The rest starts zeroed. */
struct xml_decoder {
    struct export_metadata *metadata;
    struct collector *collector;
    bool has_clock;
    bool is_raw;              /* times are counts of the trace's clock, and not dates */
    struct timebase timebase; /* of the events' own times */
    int64_t zone;             /* how far those times are ahead of UTC, in 100 ns units */
    bool saw_compact_switches;
    uint8_t payload[UINT16_MAX + 1];
};

void xml_event_decode(struct xml_decoder *decoder, const struct xml_event *event);
