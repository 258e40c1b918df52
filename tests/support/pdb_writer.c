#include "tests/support/pdb_writer.h"

#include "tests/support/test.h"

enum {
    BLOCK_SIZE = 512,
    FIRST_TYPE_INDEX = 0x1000,
    NO_STREAM = 0xFFFF,
    S_END = 0x0006,
    S_INLINESITE = 0x114D,
    S_INLINESITE_END = 0x114E,
    S_INLINESITE2 = 0x115D,
};

enum stream {
    INFO = 1,
    TPI,
    DBI,
    IPI,
    NAMES,
    SECTIONS,
    OMAP,
    FIRST_MODULE,
    STREAM_COUNT = FIRST_MODULE + 2,
};

static uint32_t size_of(const UT_array *bytes)
{
    return (uint32_t)array_count(bytes);
}

static void put_hexadecimal(UT_array *bytes, const char *text)
{
    for (const char *at = text; *(at += strspn(at, " ")); at += 2)
        *(uint8_t *)array_push(bytes) = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
}

static void put_list(UT_array *bytes, const char *fields, va_list arguments)
{
    for (const char *field = fields; *field; field++) {
        if (*field == 's') {
            const char *text = va_arg(arguments, const char *);
            array_append(bytes, text, strlen(text) + 1);
        } else if (*field == 'x') {
            put_hexadecimal(bytes, va_arg(arguments, const char *));
        } else if (*field != ' ') {
            uint32_t value = va_arg(arguments, unsigned);
            array_append(bytes, &value, *field == 'd' ? 4 : *field == 'w' ? 2 : 1);
        }
    }
}

#define PUT_ARGUMENTS(bytes, fields)        \
    do {                                    \
        va_list arguments;                  \
        va_start(arguments, fields);        \
        put_list(bytes, fields, arguments); \
        va_end(arguments);                  \
    } while (0)

void put_fields(UT_array *bytes, const char *fields, ...)
{
    PUT_ARGUMENTS(bytes, fields);
}

static void pad_to(UT_array *bytes, size_t multiple)
{
    while (array_count(bytes) % multiple != 0)
        array_push(bytes);
}

static void set_field(UT_array *bytes, uint32_t offset, uint32_t value, size_t size)
{
    memcpy(array_at(bytes, offset), &value, size);
}

static void end_record(UT_array *bytes, uint32_t start)
{
    pad_to(bytes, 4);
    set_field(bytes, start, size_of(bytes) - start - 2, 2);
}

void put_subsection(struct written_module *module, uint32_t kind, const char *fields, ...)
{
    UT_array *bytes = &module->subsections;
    put_fields(bytes, "dd", kind, 0);
    uint32_t start = size_of(bytes);
    PUT_ARGUMENTS(bytes, fields);
    set_field(bytes, start - 4, size_of(bytes) - start, 4);
    pad_to(bytes, 4);
}

uint32_t put_string(struct pdb_writer *writer, const char *text)
{
    uint32_t offset = size_of(&writer->strings);
    put_fields(&writer->strings, "s", text);
    return offset;
}

uint32_t put_type(struct written_types *stream, uint16_t kind, const char *fields, ...)
{
    uint32_t start = size_of(&stream->records);
    put_fields(&stream->records, "ww", 0, kind);
    PUT_ARGUMENTS(&stream->records, fields);
    end_record(&stream->records, start);
    return FIRST_TYPE_INDEX + stream->count++;
}

uint32_t open_scope(struct written_module *module, uint16_t kind, const char *fields, ...)
{
    uint32_t start = size_of(&module->symbols);
    put_fields(&module->symbols, "ww dd", 0, kind, 0, 0);
    PUT_ARGUMENTS(&module->symbols, fields);
    end_record(&module->symbols, start);
    return start;
}

void close_scope(struct written_module *module, uint32_t scope)
{
    uint16_t kind;
    memcpy(&kind, array_at(&module->symbols, scope + 2), sizeof kind);
    set_field(&module->symbols, scope + 8, size_of(&module->symbols), 4);
    put_fields(&module->symbols, "ww", 2,
               kind == S_INLINESITE || kind == S_INLINESITE2 ? S_INLINESITE_END : S_END);
}

struct pdb_writer pdb_writer_create(void)
{
    UT_array empty = ARRAY_OF(uint8_t);
    struct pdb_writer writer = {
        {{"C:\\a.obj", empty, empty}, {"C:\\b.obj", empty, empty}}, {empty}, {empty}, empty, empty};
    for (size_t i = 0; i < COUNT_OF(writer.modules); i++)
        put_fields(&writer.modules[i].symbols, "d", 4); /* the C13 format */
    put_string(&writer, "");
    return writer;
}

static void put_zeros(UT_array *bytes, size_t count)
{
    array_reach(bytes, array_count(bytes) + count - 1);
}

static void move_bytes(UT_array *to, UT_array *from)
{
    array_append(to, array_first(from), array_count(from));
    array_free(from);
}

static void put_type_stream(UT_array *stream, struct written_types *types)
{
    put_fields(stream, "ddddd", 20040203, 56, FIRST_TYPE_INDEX, FIRST_TYPE_INDEX + types->count,
               size_of(&types->records));
    put_zeros(stream, 36);
    move_bytes(stream, &types->records);
}

static void put_modules(UT_array *streams, struct pdb_writer *writer)
{
    UT_array list = ARRAY_OF(uint8_t);
    for (unsigned i = 0; i < COUNT_OF(writer->modules); i++) {
        struct written_module *module = &writer->modules[i];
        put_zeros(&list, 34);
        put_fields(&list, "w ddd", FIRST_MODULE + i, size_of(&module->symbols), 0,
                   size_of(&module->subsections));
        put_zeros(&list, 16);
        put_fields(&list, "ss", module->name, module->name);
        pad_to(&list, 4);
        move_bytes(&streams[FIRST_MODULE + i], &module->symbols);
        move_bytes(&streams[FIRST_MODULE + i], &module->subsections);
    }
    UT_array *dbi = &streams[DBI];
    put_fields(dbi, "ddd ww ww ww", UINT32_MAX, 19990903, 1, NO_STREAM, 0, NO_STREAM, 0, NO_STREAM,
               0);
    put_fields(dbi, "dddddddd ww d", size_of(&list), 0, 0, 0, 0, 0, 11 * 2, 0, 0, 0x8664, 0);
    move_bytes(dbi, &list);
    /* The optional streams: the OMAP, and the section headers after and before it. */
    for (int i = 0; i < 11; i++)
        put_fields(dbi, "w", i == 3 ? OMAP : i == 5 || i == 10 ? SECTIONS : NO_STREAM);
}

/* Moves the bytes to new blocks at the end of the file, and appends those blocks' numbers. */
static void put_blocks(UT_array *file, UT_array *bytes, UT_array *numbers)
{
    uint32_t block = size_of(file) / BLOCK_SIZE;
    move_bytes(file, bytes);
    pad_to(file, BLOCK_SIZE);
    for (; block < size_of(file) / BLOCK_SIZE; block++)
        put_fields(numbers, "d", block);
}

static struct bytes put_container(UT_array *streams)
{
    UT_array file = ARRAY_OF(uint8_t);
    UT_array directory = file;
    UT_array directory_blocks = file;
    UT_array list_blocks = file;
    UT_array head = file;
    put_zeros(&file, BLOCK_SIZE);
    put_fields(&directory, "d", STREAM_COUNT);
    for (size_t i = 0; i < STREAM_COUNT; i++)
        put_fields(&directory, "d", size_of(&streams[i]));
    for (size_t i = 0; i < STREAM_COUNT; i++)
        put_blocks(&file, &streams[i], &directory);
    uint32_t directory_size = size_of(&directory);
    put_blocks(&file, &directory, &directory_blocks);
    put_blocks(&file, &directory_blocks, &list_blocks);
    put_fields(&head, "sw ddddd", "Microsoft C/C++ MSF 7.00\r\n\032DS", 0, BLOCK_SIZE, 1,
               size_of(&file) / BLOCK_SIZE, directory_size, 0);
    move_bytes(&head, &list_blocks);
    memcpy(array_first(&file), array_first(&head), array_count(&head));
    array_free(&head);
    return (struct bytes){keep(array_first(&file)), array_count(&file)};
}

struct bytes pdb_writer_finish(struct pdb_writer *writer)
{
    UT_array streams[STREAM_COUNT];
    for (size_t i = 0; i < STREAM_COUNT; i++)
        streams[i] = ARRAY_OF(uint8_t);
    /* The header and GUID, and then a hash table with one named stream. */
    put_fields(&streams[INFO], "ddd dddd", 20000404, 0, 1, 1, 2, 3, 4);
    put_fields(&streams[INFO], "ds dd dd d dd", 7, "/names", 1, 1, 1, 1, 0, 0, NAMES);
    put_type_stream(&streams[TPI], &writer->types);
    put_type_stream(&streams[IPI], &writer->ids);
    put_fields(&streams[NAMES], "ddd", 0xEFFEEFFE, 1, size_of(&writer->strings));
    move_bytes(&streams[NAMES], &writer->strings);
    put_fields(&streams[SECTIONS], "sw dd ddddd d", ".text", 0, 0x100000, 0x1000, 0, 0, 0, 0, 0,
               0x60000020);
    move_bytes(&streams[OMAP], &writer->omap);
    put_modules(streams, writer);
    return put_container(streams);
}
