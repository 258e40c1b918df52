#include "etl/pdb/codeview.h"

enum {
    SCOPE_LINKS_SIZE = 12, /* parent, end and next */
    PUBLIC_IS_CODE = 0x3,  /* "code" or "function" */
    PUBLICS_HEADER_SIZE = 28,
};

#define NO_NAME UINT32_MAX

struct reader {
    const struct layout *layout;
    struct code_symbols *symbols;
};

static struct code_block begin_procedure(struct block_decoder *decoder, uint16_t section,
                                         uint32_t offset, uint32_t size, struct raw_text name)
{
    *decoder = (struct block_decoder){decoder->layout, offset, section, name};
    return (struct code_block){layout_locate(decoder->layout, section, offset, size).extent, name};
}

static struct code_block decode_procedure(struct block_decoder *decoder, struct cursor *in)
{
    cursor_skip(in, SCOPE_LINKS_SIZE);
    uint32_t size = cursor_u32(in);
    cursor_skip(in, 3 * sizeof(uint32_t)); /* prologue, epilogue and type */
    uint32_t offset = cursor_u32(in);
    uint16_t section = cursor_u16(in);
    cursor_skip(in, sizeof(uint8_t)); /* flags */
    return begin_procedure(decoder, section, offset, size, cursor_text(in));
}

static struct code_block decode_thunk(struct block_decoder *decoder, struct cursor *in)
{
    cursor_skip(in, SCOPE_LINKS_SIZE);
    uint32_t offset = cursor_u32(in);
    uint16_t section = cursor_u16(in);
    uint16_t size = cursor_u16(in);
    cursor_skip(in, sizeof(uint8_t)); /* the kind of thunk */
    return begin_procedure(decoder, section, offset, size, cursor_text(in));
}

static struct code_block decode_separated_code(const struct block_decoder *decoder,
                                               struct cursor *in)
{
    cursor_skip(in, 2 * sizeof(uint32_t)); /* parent and end */
    uint32_t size = cursor_u32(in);
    cursor_skip(in, sizeof(uint32_t)); /* flags */
    uint32_t offset = cursor_u32(in);
    uint32_t owner_offset = cursor_u32(in);
    uint16_t section = cursor_u16(in);
    uint16_t owner_section = cursor_u16(in);
    struct code_block block = {layout_locate(decoder->layout, section, offset, size).extent,
                               .is_separated = true};
    if (owner_section == decoder->procedure_section && owner_offset == decoder->procedure_offset)
        block.name = decoder->procedure_name;
    return block;
}

bool codeview_decode_block(struct block_decoder *decoder, struct record *record,
                           struct code_block *block)
{
    switch (record->kind) {
    case S_LPROC32:
    case S_GPROC32:
    case S_LPROC32_ID:
    case S_GPROC32_ID:
        *block = decode_procedure(decoder, &record->body);
        return true;
    case S_THUNK32:
        *block = decode_thunk(decoder, &record->body);
        return true;
    case S_SEPCODE:
        *block = decode_separated_code(decoder, &record->body);
        return true;
    default:
        return false;
    }
}

static uint32_t add_name(struct reader *reader, struct raw_text name)
{
    UT_array *names = &reader->symbols->names;
    uint32_t offset = (uint32_t)array_count(names);
    if (name.size == 0)
        return NO_NAME;
    array_append(names, name.bytes, name.size);
    array_push(names);
    return offset;
}

static bool decode_module(struct reader *reader, uint32_t module, struct bytes stream)
{
    struct block_decoder decoder = {reader->layout};
    struct code_symbol symbol = {.module = module};
    for (struct cursor in = cursor_at(stream, MODULE_SIGNATURE_SIZE); in.left > 0;) {
        struct record record = record_take(&in);
        struct code_block block;
        if (codeview_decode_block(&decoder, &record, &block)) {
            symbol.extent = block.extent;
            if (!block.is_separated)
                symbol.name = add_name(reader, block.name);
            if (block.name.size > 0 && block.extent.start < block.extent.end)
                array_append(&reader->symbols->procedures, &symbol, 1);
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
    struct cursor in = cursor_over(modules);
    for (uint32_t index = 0; in.left > 0; index++) {
        struct dbi_module module = dbi_take_module(&in);
        if (in.overrun || total > msf_file_size(msf))
            return msf_damaged(error, "list of modules");
        struct bytes stream;
        if (!msf_read(msf, module.stream, module.symbol_bytes, &stream, error))
            return false;
        total += stream.size;
        bool is_valid = decode_module(reader, index, stream);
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
    struct code_symbol symbol = {region.extent, add_name(reader, cursor_text(in))};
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
        struct record record = record_take(&at);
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
    struct reader reader = {layout, symbols};
    return read_modules(&reader, msf, dbi->modules, error) &&
           read_publics(&reader, msf, dbi, error);
}

void codeview_free(struct code_symbols *symbols)
{
    array_free(&symbols->procedures);
    array_free(&symbols->publics);
    array_free(&symbols->names);
}
