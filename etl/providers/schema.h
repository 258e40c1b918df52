/* What one kind of provider event is called, and how its payload is laid out. */
#pragma once

#include "etl/event.h"

enum {
    MAX_SCHEMA_FIELDS = 256, /* the rest of a payload is shown as not understood */
    MAX_SCHEMA_NAME = 256,   /* in bytes; longer names are cut */
};

/* Microsoft's TDH_INTYPE numbers. */
enum field_type {
    FIELD_UNKNOWN, /* so is its size, and with that the place of every later field */
    FIELD_UTF16,
    FIELD_TEXT,
    FIELD_INT8,
    FIELD_UINT8,
    FIELD_INT16,
    FIELD_UINT16,
    FIELD_INT32,
    FIELD_UINT32,
    FIELD_INT64,
    FIELD_UINT64,
    FIELD_FLOAT,
    FIELD_DOUBLE,
    FIELD_BOOL32,
    FIELD_BINARY,
    FIELD_GUID,
    FIELD_POINTER,
    FIELD_FILETIME,
    FIELD_SYSTEMTIME,
    FIELD_SID,
    FIELD_HEX32,
    FIELD_HEX64,
    FIELD_COUNTED_UTF16, /* these three start with their u16 size in bytes */
    FIELD_COUNTED_TEXT,
    FIELD_COUNTED_BINARY = 25,
    FIELD_TYPES
};

/* What an integer stands for. */
enum field_format {
    SHOW_NUMBER,
    SHOW_HEX,
    SHOW_BOOLEAN,
    SHOW_CHARACTER,
    SHOW_PORT, /* these two are big-endian */
    SHOW_IPV4,
};

/* Where an array's count or a string's length is found. */
struct field_extent {
    enum extent_kind {
        EXTENT_NONE,
        EXTENT_FIXED,    /* it is `value` */
        EXTENT_IN_FIELD, /* it is in the earlier field whose index is `value` */
        EXTENT_PREFIX,   /* it is in a u16 before the data */
    } kind;
    uint16_t value;
};

struct field {
    char *name;
    enum field_type type;
    enum field_format format;
    struct field_extent count;
    struct field_extent length; /* in characters, or in bytes for FIELD_BINARY */
};

/* It owns its texts, which are NULL where the trace gives none. */
struct schema {
    char *task;
    char *opcode;
    UT_array fields; /* struct field */
};

#define NO_SCHEMA ((struct schema){.fields = ARRAY_OF(struct field)})

/* Trimmed and cut to the limit. NULL if that leaves nothing. The caller frees it. */
char *schema_name(struct raw_text raw);
/* Takes over the field's name. */
void schema_add_field(struct schema *schema, struct field field);
void schema_free(struct schema *schema);

/* trace_logging.c: an event that carries its own names. */
char *trace_logging_provider(const struct provider_event *event);
struct schema trace_logging_schema(const struct provider_event *event);

/* event_info.c: the TRACE_EVENT_INFO that a merge adds for each kind of event. */
struct event_key {
    uint8_t provider[GUID_SIZE];
    uint16_t id;
    uint16_t version;
};

/* False if it is too short, or describes some other kind of record. */
bool event_info_key(struct bytes info, struct event_key *key);
char *event_info_provider(struct bytes info);
/* The first has no fields. */
struct schema event_info_names(struct bytes info);
struct schema event_info_schema(struct bytes info);
