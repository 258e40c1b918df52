#include "etl/pdb/codeview.h"

enum record_kind {
    S_THUNK32 = 0x1102,
    S_PUB32 = 0x110E,
    S_LPROC32 = 0x110F,
    S_GPROC32 = 0x1110,
    S_SEPCODE = 0x1132,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
};

enum {
    SCOPE_LINKS_SIZE = 12, /* parent, end and next */
    PUBLIC_IS_CODE = 0x3,  /* "code" or "function" */
    PUBLICS_HEADER_SIZE = 28,
};

#define NO_NAME SIZE_MAX

struct record {
    uint16_t kind;
    struct cursor body;
};

struct reader {
    const struct layout *layout;
    struct code_symbols *symbols;
    /* The latest procedure, whose separated code follows it. */
    uint32_t procedure_offset;
    uint16_t procedure_section;
    size_t procedure_name;
};

static struct record take_record(struct cursor *in)
{
    uint16_t size = cursor_u16(in);
    struct record record = {.body = cursor_over(cursor_bytes(in, size))};
    record.kind = cursor_u16(&record.body);
    return record;
}

static size_t take_name(struct reader *reader, struct cursor *in)
{
    UT_array *names = &reader->symbols->names;
    size_t offset = array_count(names);
    struct raw_text name = cursor_text(in);
    if (name.size == 0)
        return NO_NAME;
    array_append(names, name.bytes, name.size);
    array_push(names);
    return offset;
}

/* Code that the linker discarded is in no section. */
static void add_procedure(struct reader *reader, uint16_t section, uint32_t offset, uint32_t size,
                          size_t name)
{
    struct extent extent = layout_locate(reader->layout, section, offset, size).extent;
    if (name != NO_NAME && extent.start < extent.end)
        array_append(&reader->symbols->procedures, &(struct code_symbol){extent, name}, 1);
}

static void decode_procedure(struct reader *reader, struct cursor *in)
{
    cursor_skip(in, SCOPE_LINKS_SIZE);
    uint32_t size = cursor_u32(in);
    cursor_skip(in, 3 * sizeof(uint32_t)); /* prologue, epilogue and type */
    reader->procedure_offset = cursor_u32(in);
    reader->procedure_section = cursor_u16(in);
    cursor_skip(in, sizeof(uint8_t)); /* flags */
    reader->procedure_name = take_name(reader, in);
    add_procedure(reader, reader->procedure_section, reader->procedure_offset, size,
                  reader->procedure_name);
}

static void decode_thunk(struct reader *reader, struct cursor *in)
{
    cursor_skip(in, SCOPE_LINKS_SIZE);
    uint32_t offset = cursor_u32(in);
    uint16_t section = cursor_u16(in);
    uint16_t size = cursor_u16(in);
    cursor_skip(in, sizeof(uint8_t)); /* the kind of thunk */
    add_procedure(reader, section, offset, size, take_name(reader, in));
}

/* The rarely run part of a function, which profile-guided optimisation moves away. */
static void decode_separated_code(struct reader *reader, struct cursor *in)
{
    cursor_skip(in, 2 * sizeof(uint32_t)); /* parent and end */
    uint32_t size = cursor_u32(in);
    cursor_skip(in, sizeof(uint32_t)); /* flags */
    uint32_t offset = cursor_u32(in);
    uint32_t owner_offset = cursor_u32(in);
    uint16_t section = cursor_u16(in);
    uint16_t owner_section = cursor_u16(in);
    if (owner_section == reader->procedure_section && owner_offset == reader->procedure_offset)
        add_procedure(reader, section, offset, size, reader->procedure_name);
}

static bool decode_module(struct reader *reader, struct bytes stream)
{
    struct cursor in = cursor_at(stream, sizeof(uint32_t)); /* after the version */
    while (in.left > 0) {
        struct record record = take_record(&in);
        switch (record.kind) {
        case S_LPROC32:
        case S_GPROC32:
        case S_LPROC32_ID:
        case S_GPROC32_ID:
            decode_procedure(reader, &record.body);
            break;
        case S_THUNK32:
            decode_thunk(reader, &record.body);
            break;
        case S_SEPCODE:
            decode_separated_code(reader, &record.body);
            break;
        default:
            break;
        }
        if (record.body.overrun)
            return false;
    }
    return true;
}

static bool read_modules(struct reader *reader, const struct msf *msf, struct bytes modules,
                         struct error *error)
{
    /* Limit the bytes read: in a damaged PDB, every module could name the same large stream. */
    uint64_t total = 0;
    for (struct cursor in = cursor_over(modules); in.left > 0;) {
        struct dbi_module module = dbi_take_module(&in);
        if (in.overrun || total > msf_file_size(msf))
            return msf_damaged(error, "list of modules");
        struct bytes stream;
        if (!msf_read(msf, module.stream, module.symbol_bytes, &stream, error))
            return false;
        total += stream.size;
        bool is_valid = decode_module(reader, stream);
        msf_release(stream);
        if (!is_valid)
            return msf_damaged(error, "procedure records");
    }
    return true;
}

static void decode_public(struct reader *reader, struct cursor *in)
{
    uint32_t flags = cursor_u32(in);
    uint32_t offset = cursor_u32(in);
    struct region region = layout_locate(reader->layout, cursor_u16(in), offset, UINT32_MAX);
    /* Assembly labels have no code flag, so any symbol in an executable section counts. */
    if (region.extent.start == region.extent.end ||
        !(region.is_executable || flags & PUBLIC_IS_CODE))
        return;
    struct code_symbol symbol = {region.extent, take_name(reader, in)};
    layout_clip_to_contribution(reader->layout, &symbol.extent);
    if (symbol.name != NO_NAME)
        array_append(&reader->symbols->publics, &symbol, 1);
}

/*
 * Follows the address map, because the record stream can keep stale symbols from an earlier link.
 */
static bool decode_publics(struct reader *reader, struct bytes index, struct bytes records)
{
    if (index.size == 0)
        return true;
    struct cursor header = cursor_over(index);
    struct cursor in = cursor_at(index, PUBLICS_HEADER_SIZE);
    cursor_skip(&in, cursor_u32(&header)); /* the index of names */
    struct cursor offsets = cursor_over(cursor_bytes(&in, cursor_u32(&header)));
    size_t total = 0;
    while (offsets.left > 0) {
        struct cursor at = cursor_at(records, cursor_u32(&offsets));
        struct record record = take_record(&at);
        total += record.body.left;
        if (record.kind == S_PUB32)
            decode_public(reader, &record.body);
        if (record.body.overrun || total > records.size)
            return false;
    }
    return !in.overrun;
}

static bool read_publics(struct reader *reader, const struct msf *msf, const struct dbi *dbi,
                         struct error *error)
{
    struct bytes index = {0};
    struct bytes records = {0};
    bool is_read = msf_read(msf, dbi->publics, MSF_WHOLE_STREAM, &index, error) &&
                   msf_read(msf, dbi->records, MSF_WHOLE_STREAM, &records, error) &&
                   (decode_publics(reader, index, records) || msf_damaged(error, "public symbols"));
    msf_release(index);
    msf_release(records);
    return is_read;
}

bool codeview_read(const struct msf *msf, const struct dbi *dbi, const struct layout *layout,
                   struct code_symbols *symbols, struct error *error)
{
    *symbols = (struct code_symbols){ARRAY_OF(struct code_symbol), ARRAY_OF(struct code_symbol),
                                     ARRAY_OF(char)};
    struct reader reader = {layout, symbols, .procedure_name = NO_NAME};
    return read_modules(&reader, msf, dbi->modules, error) &&
           read_publics(&reader, msf, dbi, error);
}

void codeview_free(struct code_symbols *symbols)
{
    array_free(&symbols->procedures);
    array_free(&symbols->publics);
    array_free(&symbols->names);
}
