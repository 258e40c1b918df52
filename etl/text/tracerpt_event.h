/* One Event element of tracerpt's XML, and what it becomes. */
#ifndef ETL_TEXT_TRACERPT_EVENT_H
#define ETL_TEXT_TRACERPT_EVENT_H

#include "etl/binary/record.h"
#include "etl/text/collector.h"

enum {
    XML_EVENT_VALUES = 64,
    XML_EVENT_TEXT = 192 * 1024, /* the largest payload, in hexadecimal, and then some */
};

/*
 * The texts that matter, each under a name: a Data element's own, or "@" and that of an element or
 * attribute of the envelope. What does not fit is left out.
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

/* Starts zeroed, but for the first two. */
struct xml_decoder {
    struct export_metadata *metadata;
    struct collector *collector;
    bool has_clock;
    bool is_raw;              /* times are counts of the trace's clock, and not dates */
    struct timebase timebase; /* of the events' own times */
    int64_t zone;             /* how far they are ahead of UTC; in 100 ns */
    bool saw_compact_switches;
    uint8_t payload[UINT16_MAX + 1];
};

void xml_event_decode(struct xml_decoder *decoder, const struct xml_event *event);

#endif
