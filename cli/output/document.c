#include "cli/output/document.h"

#include "base/text.h"

struct document *document_create(char *title)
{
    return NEW(struct document, title, ARRAY_OF(struct block), .diagnostics = NO_DIAGNOSTICS,
               .cases = ARRAY_OF(struct gate_case));
}

void document_free(struct document *document)
{
    ARRAY_EACH (struct block, block, &document->blocks) {
        free(block->title);
        free(block->text);
        free(block->value);
        table_free(block->table);
    }
    ARRAY_EACH (struct gate_case, item, &document->cases) {
        free(item->name);
        free(item->message);
    }
    array_free(&document->cases);
    array_free(&document->blocks);
    diagnostics_free(&document->diagnostics);
    free(document->title);
    free(document);
}

static void add_block(struct document *document, struct block block)
{
    array_append(&document->blocks, &block, 1);
}

void document_heading(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_block(document, (struct block){BLOCK_HEADING, .text = text_vformat(format, arguments)});
    va_end(arguments);
}

void document_say(struct document *document, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_block(document, (struct block){BLOCK_PARAGRAPH, .text = text_vformat(format, arguments)});
    va_end(arguments);
}

void document_item(struct document *document, char *title, char *text)
{
    add_block(document, (struct block){BLOCK_ITEM, title, text});
}

void document_attribute(struct document *document, const char *name, char *value)
{
    struct block *item = array_at(&document->blocks, array_count(&document->blocks) - 1);
    item->attribute = name;
    item->value = value;
}

void document_command(struct document *document, char *command)
{
    add_block(document, (struct block){BLOCK_COMMAND, .text = command});
}

void document_chart(struct document *document, const char *title, char *json)
{
    add_block(document, (struct block){BLOCK_CHART, text_copy(title), json});
}

void document_case(struct document *document, enum case_result result, const char *name,
                   char *message, double time)
{
    array_append(&document->cases, &(struct gate_case){result, text_copy(name), message, time}, 1);
}

struct table *table_of_diagnostics(const struct diagnostics *diagnostics)
{
    struct table *table = table_create("warnings");
    TABLE_COLUMNS(table, {NULL, "code", COLUMN_TEXT}, {NULL, "message", COLUMN_TEXT},
                  {NULL, "is_fault", COLUMN_FLAG});
    ARRAY_EACH (const struct diagnostic, diagnostic, &diagnostics->items)
        TABLE_CELLS(table, cell_text(diagnostic_code(diagnostic)), cell_text(diagnostic->message),
                    cell_integer(diagnostic_is_fault(diagnostic)));
    return table;
}

struct table *document_table(struct document *document, struct table *table)
{
    add_block(document, (struct block){BLOCK_TABLE, .table = table});
    return table;
}
