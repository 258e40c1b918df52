#include "etl/pdb/line_tables.h"

enum {
    FILE_HEADER_SIZE = 12,
    ENTRY_SIZE = 8,
    LINE_MASK = 0xFFFFFF, /* the other bits say where the statement ends */
};

struct line_table {
    struct extent extent;
    struct bytes
        files; /* for each stretch of one source file: a header, entries, and any columns */
};

struct line_entry {
    uint32_t offset; /* from the table's start */
    uint32_t order;  /* in the file */
    struct source_line source;
};

static int compare_tables(const void *left, const void *right)
{
    const struct line_table *a = left;
    const struct line_table *b = right;
    return a->extent.start != b->extent.start ? COMPARE(a->extent.start, b->extent.start)
                                              : COMPARE(a->files.data, b->files.data);
}

bool line_tables_list(const struct layout *layout, struct bytes subsections,
                      struct line_tables *lines, struct error *error)
{
    *lines =
        (struct line_tables){ARRAY_OF(struct line_table), .entries = ARRAY_OF(struct line_entry)};
    for (struct cursor in = cursor_over(subsections); in.left > 0;) {
        struct record subsection = record_take_subsection(&in);
        struct cursor *body = &subsection.body;
        if (subsection.kind == DEBUG_S_LINES) {
            uint32_t offset = cursor_u32(body);
            uint16_t section = cursor_u16(body);
            cursor_skip(body, sizeof(uint16_t)); /* whether it has columns */
            struct extent extent = layout_locate(layout, section, offset, cursor_u32(body)).extent;
            if (extent.start < extent.end)
                array_append(&lines->tables, &(struct line_table){extent, cursor_rest(body)}, 1);
        }
        if (body->overrun)
            return msf_damaged(error, "line tables");
    }
    array_sort(&lines->tables, compare_tables);
    return true;
}

void line_tables_free(struct line_tables *lines)
{
    array_free(&lines->tables);
    array_free(&lines->entries);
}

static int compare_entries(const void *left, const void *right)
{
    const struct line_entry *a = left;
    const struct line_entry *b = right;
    return a->offset != b->offset ? COMPARE(a->offset, b->offset) : COMPARE(a->order, b->order);
}

/* Of the entries at one offset, the last counts: the others are lines that gave no code. */
static bool decode_entries(struct bytes files, UT_array *entries)
{
    array_truncate(entries, 0);
    for (struct cursor in = cursor_over(files); in.left > 0;) {
        uint32_t file = cursor_u32(&in);
        uint32_t count = cursor_u32(&in);
        uint32_t size = cursor_u32(&in);
        struct cursor body = cursor_over(cursor_bytes(&in, (size_t)size - FILE_HEADER_SIZE));
        if (in.overrun || count > body.left / ENTRY_SIZE)
            return false;
        for (uint32_t i = 0; i < count; i++) {
            struct line_entry entry = {cursor_u32(&body), (uint32_t)array_count(entries)};
            entry.source = source_line_of(file, cursor_u32(&body) & LINE_MASK);
            array_append(entries, &entry, 1);
        }
    }
    array_sort(entries, compare_entries);
    return true;
}

/*
 * A table does not name its procedure. Folded blocks have one each, at the same address and in the
 * blocks' order. If the counts differ, nothing says whose a table is, and none is used.
 */
static const struct line_table *table_of(const struct line_tables *lines,
                                         const struct scope_block *block, uint32_t address)
{
    const struct line_table *tables = array_first(&lines->tables);
    const struct line_table *last = layout_floor(&lines->tables, address);
    if (!last)
        return NULL;
    size_t first;
    FIND_FIRST(first, array_count(&lines->tables),
               tables[first].extent.start >= last->extent.start);
    if (last - &tables[first] + 1 != block->fold_count)
        return NULL;
    /* An assembler's table can start before its procedure, but a folded block's cannot. */
    if (block->fold_count > 1 && last->extent.start != block->code.extent.start)
        return NULL;
    const struct line_table *table = &tables[first + block->fold_index];
    return address < table->extent.end ? table : NULL;
}

bool line_tables_find(struct line_tables *lines, const struct scope_block *block, uint32_t address,
                      struct source_line *source, struct error *error)
{
    *source = NO_SOURCE_LINE;
    const struct line_table *table = table_of(lines, block, address);
    if (!table)
        return true;
    if (table != lines->decoded && !decode_entries(table->files, &lines->entries))
        return msf_damaged(error, "line tables");
    lines->decoded = table;
    const struct line_entry *entry = layout_floor(&lines->entries, address - table->extent.start);
    if (entry)
        *source = entry->source;
    return true;
}
