#include "etl/providers/field_values.h"

#include "base/calendar.h"
#include "etl/providers/known_providers.h"

#include <inttypes.h>
#include <math.h>

/* The size of one value of each type that has a fixed one. */
static const uint8_t sizes[FIELD_TYPES] = {
    [FIELD_INT8] = 1,  [FIELD_UINT8] = 1,    [FIELD_INT16] = 2,       [FIELD_UINT16] = 2,
    [FIELD_INT32] = 4, [FIELD_UINT32] = 4,   [FIELD_INT64] = 8,       [FIELD_UINT64] = 8,
    [FIELD_FLOAT] = 4, [FIELD_DOUBLE] = 8,   [FIELD_BOOL32] = 4,      [FIELD_GUID] = GUID_SIZE,
    [FIELD_HEX32] = 4, [FIELD_FILETIME] = 8, [FIELD_SYSTEMTIME] = 16, [FIELD_HEX64] = 8,
};

#define NO_NUMBER UINT64_MAX

struct payload_reader {
    struct cursor in;
    size_t pointer_size;
    uint64_t numbers[MAX_SCHEMA_FIELDS]; /* of the earlier fields that can be a count */
    size_t index;
};

static struct field_value value_of(enum field_value_kind kind, char *text)
{
    return (struct field_value){NULL, kind, text};
}

static struct field_value not_understood(size_t size)
{
    return value_of(FIELD_VALUE_NOT_UNDERSTOOD,
                    text_format("%zu byte%s", size, size == 1 ? "" : "s"));
}

static struct field_value text_value(struct bytes bytes, bool is_utf16)
{
    return value_of(FIELD_VALUE_TEXT,
                    text_decode((struct raw_text){bytes.data, (uint32_t)bytes.size, is_utf16}));
}

static struct field_value read_integer(struct payload_reader *reader, const struct field *field)
{
    size_t size = field->type == FIELD_POINTER ? reader->pointer_size : sizes[field->type];
    uint64_t value = cursor_unsigned(&reader->in, size);
    bool is_plain = field->type <= FIELD_UINT64;
    bool is_signed = is_plain && (field->type - FIELD_INT8) % 2 == 0;
    reader->numbers[reader->index] = field->count.kind == EXTENT_NONE ? value : NO_NUMBER;
    if (field->type == FIELD_BOOL32 || field->format == SHOW_BOOLEAN)
        return value_of(FIELD_VALUE_LITERAL, text_copy(value ? "true" : "false"));
    if (!is_plain || field->format == SHOW_HEX)
        return value_of(FIELD_VALUE_OTHER, text_format("0x%" PRIx64, value));
    if (field->format == SHOW_IPV4 && size == 4)
        return value_of(FIELD_VALUE_OTHER,
                        text_format("%d.%d.%d.%d", (uint8_t)value, (uint8_t)(value >> 8),
                                    (uint8_t)(value >> 16), (uint8_t)(value >> 24)));
    if (field->format == SHOW_PORT && size == 2)
        value = __builtin_bswap16((uint16_t)value);
    else if (is_signed && value >> (8 * size - 1))
        return value_of(FIELD_VALUE_LITERAL,
                        text_format("-%" PRIu64, (~value & UINT64_MAX >> (64 - 8 * size)) + 1));
    return value_of(FIELD_VALUE_LITERAL, text_format("%" PRIu64, value));
}

/* With the fewest digits that give the same number back. */
static struct field_value read_real(struct cursor *in, bool is_float)
{
    uint64_t bits = cursor_unsigned(in, is_float ? 4 : 8);
    float narrow;
    double value;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&value, &bits, sizeof value);
    if (is_float)
        value = (double)narrow;
    if (!isfinite(value))
        return value_of(FIELD_VALUE_OTHER, text_copy(isnan(value) ? "NaN"
                                                     : value > 0  ? "Infinity"
                                                                  : "-Infinity"));
    for (int digits = is_float ? 6 : 15;; digits++) {
        char *text = text_format("%.*g", digits, value);
        if (digits == 17 || (is_float ? strtof(text, NULL) == narrow : strtod(text, NULL) == value))
            return value_of(FIELD_VALUE_LITERAL, text);
        free(text);
    }
}

static struct field_value read_filetime(struct cursor *in)
{
    uint64_t time = cursor_u64(in);
    bool is_date = time < UINT64_C(2650467744000000000); /* the year 10000 */
    return value_of(FIELD_VALUE_OTHER,
                    is_date ? calendar_format((int64_t)time) : text_format("0x%" PRIx64, time));
}

/* It does not say which zone it is in. */
static struct field_value read_systemtime(struct cursor *in)
{
    int parts[8];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        parts[i] = cursor_u16(in);
    return value_of(FIELD_VALUE_OTHER,
                    text_format("%04d-%02d-%02dT%02d:%02d:%02d.%03d", parts[0], parts[1], parts[3],
                                parts[4], parts[5], parts[6], parts[7]));
}

static struct field_value read_sid(struct cursor *in)
{
    int revision = cursor_u8(in);
    size_t count = cursor_u8(in);
    char *text =
        text_format("S-%d-%" PRIu64, revision, __builtin_bswap64(cursor_unsigned(in, 6)) >> 16);
    for (size_t i = 0; i < count && !in->overrun; i++)
        text_append(&text, "-%" PRIu32, cursor_u32(in));
    return value_of(FIELD_VALUE_OTHER, text);
}

/* NO_NUMBER if there is none, or it is in a field that holds no number. */
static uint64_t read_extent(struct payload_reader *reader, struct field_extent extent)
{
    if (extent.kind == EXTENT_IN_FIELD)
        return extent.value < reader->index ? reader->numbers[extent.value] : NO_NUMBER;
    if (extent.kind == EXTENT_PREFIX)
        return cursor_u16(&reader->in);
    return extent.kind == EXTENT_FIXED ? extent.value : NO_NUMBER;
}

static struct bytes take(struct cursor *in, uint64_t count, size_t unit)
{
    return cursor_bytes(in, (size_t)MIN(count, UINT16_MAX + 1) * unit);
}

/* `length` is NO_NUMBER for a string that ends at a NUL, or at the end of the payload. */
static struct field_value read_string(struct cursor *in, size_t unit, uint64_t length)
{
    if (length != NO_NUMBER)
        return text_value(take(in, length, unit), unit == 2);
    in->overrun |= !cursor_has(in, unit);
    return value_of(FIELD_VALUE_TEXT, text_decode(cursor_terminated(in, unit)));
}

static struct field_value read_one(struct payload_reader *reader, const struct field *field,
                                   uint64_t length)
{
    struct cursor *in = &reader->in;
    uint8_t guid[GUID_SIZE];
    switch (field->type) {
    case FIELD_UTF16:
    case FIELD_TEXT:
        return read_string(in, field->type == FIELD_UTF16 ? 2 : 1, length);
    case FIELD_COUNTED_UTF16:
    case FIELD_COUNTED_TEXT:
        return text_value(take(in, cursor_u16(in), 1), field->type == FIELD_COUNTED_UTF16);
    case FIELD_BINARY:
        return not_understood(take(in, length, 1).size);
    case FIELD_COUNTED_BINARY:
        return not_understood(take(in, cursor_u16(in), 1).size);
    case FIELD_FLOAT:
    case FIELD_DOUBLE:
        return read_real(in, field->type == FIELD_FLOAT);
    case FIELD_GUID:
        cursor_guid(in, guid);
        return value_of(FIELD_VALUE_OTHER, guid_format(guid));
    case FIELD_FILETIME:
        return read_filetime(in);
    case FIELD_SYSTEMTIME:
        return read_systemtime(in);
    case FIELD_SID:
        return read_sid(in);
    default:
        return read_integer(reader, field);
    }
}

static struct field_value read_array(struct payload_reader *reader, const struct field *field,
                                     uint64_t count, uint64_t length)
{
    size_t before = reader->in.left;
    UT_array list = ARRAY_OF(char);
    bool is_understood = true;
    /* No payload has room for more, so this also bounds an array of empty values. */
    reader->in.overrun |= count > before;
    for (uint64_t i = 0; i < count && !reader->in.overrun; i++) {
        struct field_value item = read_one(reader, field, length);
        const char *quote = item.kind == FIELD_VALUE_TEXT ? "\"" : "";
        char *text = text_format("%s%s%s%s", i > 0 ? ", " : "", quote, item.text, quote);
        is_understood &= item.kind != FIELD_VALUE_NOT_UNDERSTOOD;
        array_append(&list, text, strlen(text));
        free(text);
        free(item.text);
    }
    array_push(&list);
    struct field_value value =
        is_understood ? value_of(FIELD_VALUE_OTHER, text_format("[%s]", (char *)array_first(&list)))
                      : not_understood(before - reader->in.left);
    array_free(&list);
    return value;
}

/* False if its size is unknown. */
static bool read_field(struct payload_reader *reader, const struct field *field,
                       struct field_value *value)
{
    bool is_array = field->count.kind != EXTENT_NONE;
    bool has_length = field->type == FIELD_BINARY ||
                      (field->type <= FIELD_TEXT && field->length.kind != EXTENT_NONE);
    uint64_t count = is_array ? read_extent(reader, field->count) : 1;
    uint64_t length = has_length ? read_extent(reader, field->length) : NO_NUMBER;
    size_t size = sizes[field->type];
    reader->numbers[reader->index] = NO_NUMBER;
    if (field->type == FIELD_UNKNOWN || count == NO_NUMBER || (has_length && length == NO_NUMBER))
        return false;
    if (field->format == SHOW_CHARACTER && (size == 1 || size == 2))
        *value = text_value(take(&reader->in, count, size), size == 2);
    else if (is_array)
        *value = read_array(reader, field, count, length);
    else
        *value = read_one(reader, field, length);
    return true;
}

UT_array field_values_read(const struct schema *schema, struct bytes payload, size_t pointer_size)
{
    UT_array values = ARRAY_OF(struct field_value);
    struct payload_reader reader = {cursor_over(payload), pointer_size};
    bool knows_place = true;
    ARRAY_EACH (const struct field, field, &schema->fields) {
        struct field_value value = {.kind = FIELD_VALUE_NOT_UNDERSTOOD};
        knows_place = knows_place && read_field(&reader, field, &value);
        value.name = field->name;
        array_append(&values, &value, 1);
        reader.index++;
    }
    ARRAY_EACH (struct field_value, value, &values) {
        if (reader.in.overrun) {
            free(value->text);
            *value = (struct field_value){value->name, FIELD_VALUE_NOT_UNDERSTOOD};
        }
    }
    if (knows_place && !reader.in.overrun && reader.in.left > 0)
        *(struct field_value *)array_push(&values) = not_understood(reader.in.left);
    return values;
}

void field_values_free(UT_array *values)
{
    ARRAY_EACH (struct field_value, value, values)
        free(value->text);
    array_free(values);
}
