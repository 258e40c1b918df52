#include "etl/pdb/string_table.h"

#define SIGNATURE UINT32_C(0xEFFEEFFE)

enum {
    MAX_PATH_SIZE = 3 * 32768 /* Windows' longest path, in UTF-8 */
};

/* After its header, the info stream has the streams' names, and a hash table from each to its
 * number. */
static bool find_stream(struct bytes info, uint32_t *stream)
{
    static const char wanted[] = "/names";
    struct cursor in = cursor_at(info, INFO_HEADER_SIZE);
    struct bytes names = cursor_bytes(&in, cursor_u32(&in));
    uint32_t count = cursor_u32(&in);
    cursor_skip(&in, sizeof(uint32_t));                   /* the capacity */
    cursor_skip(&in, cursor_u32(&in) * sizeof(uint32_t)); /* a bit for each slot in use */
    cursor_skip(&in, cursor_u32(&in) * sizeof(uint32_t)); /* and for each deleted one */
    *stream = MSF_NO_STREAM;
    for (uint32_t i = 0; i < count && !in.overrun; i++) {
        struct cursor at = cursor_at(names, cursor_u32(&in));
        struct bytes name = cursor_bytes(&at, sizeof wanted);
        uint32_t number = cursor_u32(&in);
        if (name.size == sizeof wanted && memcmp(name.data, wanted, sizeof wanted) == 0)
            *stream = number;
    }
    return !in.overrun;
}

bool string_table_read(const struct msf *msf, struct string_table *table, struct error *error)
{
    *table = (struct string_table){0};
    struct bytes info;
    if (!msf_read(msf, INFO_STREAM, MSF_WHOLE_STREAM, &info, error))
        return false;
    uint32_t stream;
    bool is_valid = find_stream(info, &stream);
    msf_release(info);
    if (!is_valid)
        return msf_damaged(error, "list of named streams");
    if (!msf_read(msf, stream, MSF_WHOLE_STREAM, &table->stream, error))
        return false;
    if (table->stream.size == 0)
        return true;
    struct cursor in = cursor_over(table->stream);
    uint32_t signature = cursor_u32(&in);
    cursor_skip(&in, sizeof(uint32_t)); /* the version of its hash function */
    table->strings = cursor_bytes(&in, cursor_u32(&in));
    return (signature == SIGNATURE && !in.overrun) || msf_damaged(error, "table of file names");
}

bool string_table_get(const struct string_table *table, uint32_t offset, struct raw_text *text,
                      struct error *error)
{
    if (offset >= table->strings.size)
        return msf_damaged(error, "table of file names");
    struct cursor in = cursor_at(table->strings, offset);
    struct bytes longest = cursor_bytes(&in, MIN(in.left, MAX_PATH_SIZE));
    in = cursor_over(longest);
    *text = cursor_text(&in);
    return text->size < longest.size || msf_damaged(error, "table of file names");
}
