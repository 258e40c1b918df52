/* TraceLogging: each event has its provider's name and its own schema in extended items. */
#include "etl/providers/schema.h"

enum {
    ANOTHER_FOLLOWS = 0x80,
    TYPE_MASK = 0x1F,
    COUNT_IN_SCHEMA = 0x20,
    COUNT_IN_PAYLOAD = 0x40,
    OWN_SERIALISER = COUNT_IN_SCHEMA | COUNT_IN_PAYLOAD,
    TYPE_STRUCT = 24,
};

/* Both items start with a u16 size that includes itself. */
static struct cursor item_body(struct bytes item)
{
    struct cursor in = cursor_over(item);
    size_t size = cursor_u16(&in);
    return cursor_over(cursor_bytes(&in, MIN(MAX(size, 2) - 2, in.left)));
}

char *trace_logging_provider(const struct provider_event *event)
{
    struct cursor in = item_body(event->provider_item);
    return schema_name(cursor_text(&in));
}

static void skip_tags(struct cursor *in)
{
    while (cursor_u8(in) & ANOTHER_FOLLOWS)
        continue;
}

/* TraceLogging numbers its out-types differently from TDH. */
static enum field_format format_of(uint8_t out_type)
{
    static const enum field_format formats[] = {
        [2] = SHOW_CHARACTER, [3] = SHOW_BOOLEAN, [4] = SHOW_HEX, [7] = SHOW_PORT, [8] = SHOW_IPV4};
    return out_type < COUNT_OF(formats) ? formats[out_type] : SHOW_NUMBER;
}

static void read_field(struct cursor *in, struct schema *schema)
{
    struct raw_text name = cursor_text(in);
    uint8_t type = cursor_u8(in);
    uint8_t out_type = type & ANOTHER_FOLLOWS ? cursor_u8(in) : 0;
    if (out_type & ANOTHER_FOLLOWS)
        skip_tags(in);
    /* A single struct has no bytes of its own: its members are the next fields. */
    if ((type & ~ANOTHER_FOLLOWS) == TYPE_STRUCT)
        return;

    struct field field = {schema_name(name), type & TYPE_MASK,
                          format_of(out_type & (uint8_t)~ANOTHER_FOLLOWS)};
    if (field.type == FIELD_BINARY)
        field.type = FIELD_COUNTED_BINARY;
    if ((type & OWN_SERIALISER) == OWN_SERIALISER) {
        cursor_skip(in, cursor_u16(in));
        field.type = FIELD_COUNTED_BINARY;
    } else if (type & COUNT_IN_SCHEMA) {
        field.count = (struct field_extent){EXTENT_FIXED, cursor_u16(in)};
    } else if (type & COUNT_IN_PAYLOAD) {
        field.count.kind = EXTENT_PREFIX;
    }
    if (in->overrun || (type & TYPE_MASK) == TYPE_STRUCT || field.type >= FIELD_TYPES)
        field.type = FIELD_UNKNOWN;
    schema_add_field(schema, field);
}

struct schema trace_logging_schema(const struct provider_event *event)
{
    struct schema schema = NO_SCHEMA;
    struct cursor in = item_body(event->schema_item);
    skip_tags(&in);
    schema.task = schema_name(cursor_text(&in));
    while (in.left > 0)
        read_field(&in, &schema);
    return schema;
}
