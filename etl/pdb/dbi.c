#include "etl/pdb/dbi.h"

enum {
    AGE_OFFSET = 8,
    PUBLICS_OFFSET = 16,
    RECORDS_OFFSET = 20,
    PART_SIZES_OFFSET = 24,
    HEADER_SIZE = 64,
    MACHINE_X86 = 0x014C,
};

/* Indexes into the list of optional debug streams. */
enum {
    OPTIONAL_OMAP_TO_LINKED = 3,
    OPTIONAL_SECTION_HEADERS = 5,
    OPTIONAL_LINKED_SECTION_HEADERS = 10,
};

enum {
    MODULE_STREAM_OFFSET = 34,
    MODULE_FIXED_SIZE = 64,
    MODULE_ALIGNMENT = 4,
};

static uint16_t stream_number_at(struct bytes bytes, size_t offset)
{
    struct cursor in = cursor_at(bytes, offset);
    uint16_t stream = cursor_u16(&in);
    return in.overrun ? MSF_NO_STREAM : stream;
}

static uint16_t optional_stream(struct bytes list, size_t place)
{
    return stream_number_at(list, place * sizeof(uint16_t));
}

bool dbi_read(const struct msf *msf, struct dbi *dbi, struct error *error)
{
    *dbi = (struct dbi){0};
    if (!msf_read(msf, DBI_STREAM, MSF_WHOLE_STREAM, &dbi->stream, error))
        return false;
    if (dbi->stream.size == 0)
        return error_set(error, ERROR_UNSUPPORTED,
                         "it is a compiler's PDB, with types only; use the one from the linker");

    struct cursor sizes = cursor_at(dbi->stream, PART_SIZES_OFFSET);
    struct cursor parts = cursor_at(dbi->stream, HEADER_SIZE);
    dbi->modules = cursor_bytes(&parts, cursor_u32(&sizes));
    dbi->contributions = cursor_bytes(&parts, cursor_u32(&sizes));
    dbi->section_map = cursor_bytes(&parts, cursor_u32(&sizes));
    cursor_skip(&parts, cursor_u32(&sizes)); /* source files */
    cursor_skip(&parts, cursor_u32(&sizes)); /* type servers */
    cursor_skip(&sizes, sizeof(uint32_t));
    /* The last two substreams are stored in the opposite order to their sizes in the header. */
    uint32_t optional_size = cursor_u32(&sizes);
    cursor_skip(&parts, cursor_u32(&sizes));
    struct bytes optional = cursor_bytes(&parts, optional_size);
    cursor_skip(&sizes, sizeof(uint16_t)); /* flags */
    dbi->is_x86 = cursor_u16(&sizes) == MACHINE_X86;

    dbi->publics = stream_number_at(dbi->stream, PUBLICS_OFFSET);
    dbi->records = stream_number_at(dbi->stream, RECORDS_OFFSET);
    dbi->section_headers = optional_stream(optional, OPTIONAL_SECTION_HEADERS);
    dbi->linked_section_headers = optional_stream(optional, OPTIONAL_LINKED_SECTION_HEADERS);
    dbi->omap_to_linked = optional_stream(optional, OPTIONAL_OMAP_TO_LINKED);
    return !parts.overrun || msf_damaged(error, "debug information header");
}

bool dbi_read_age(const struct msf *msf, uint32_t *age, struct error *error)
{
    struct bytes header;
    if (!msf_read(msf, DBI_STREAM, HEADER_SIZE, &header, error))
        return false;
    struct cursor in = cursor_at(header, AGE_OFFSET);
    *age = cursor_u32(&in);
    msf_release(header);
    return true;
}

struct dbi_module dbi_take_module(struct cursor *in)
{
    size_t left_before = in->left;
    struct cursor fixed = cursor_at(cursor_bytes(in, MODULE_FIXED_SIZE), MODULE_STREAM_OFFSET);
    struct dbi_module module;
    module.stream = cursor_u16(&fixed);
    module.symbol_bytes = cursor_u32(&fixed);
    module.old_line_bytes = cursor_u32(&fixed);
    module.line_bytes = cursor_u32(&fixed);
    module.name = cursor_text(in);
    cursor_text(in); /* its library's name */
    size_t padding = (in->left - left_before) % MODULE_ALIGNMENT;
    cursor_skip(in, MIN(padding, in->left));
    return module;
}
