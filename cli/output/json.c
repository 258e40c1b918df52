#include "cli/output/document.h"
#include "cli/output/json_writer.h"

static void write_cell(struct json_writer *json, const char *key, const struct table *table,
                       const struct column *column)
{
    const struct cell *cell = table_cell(table, column);
    if (cell->state != CELL_KNOWN)
        json_write_literal(json, key, "null");
    else if (cell->is_literal)
        json_write_literal(json, key, cell->text);
    else if (column->type == COLUMN_TEXT)
        json_write_text(json, key, cell->text);
    else
        json_write_literal(json, key, cell_for_programs(cell, column->type).text);
}

/* NOLINTBEGIN(misc-no-recursion): keys and details nest as deep as a command makes them, twice at
 * most. */

/* Writes the columns from `column` to `end`, whose keys all start with the same `skipped` bytes. */
static void write_columns(struct json_writer *json, const struct table *table,
                          const struct column *column, const struct column *end, size_t skipped)
{
    for (const struct column *next; column < end; column = next) {
        const char *dot =
            column->key && !table->has_plain_keys ? strchr(column->key + skipped, '.') : NULL;
        next = column + 1;
        if (!dot) {
            if (column->key)
                write_cell(json, column->key + skipped, table, column);
            continue;
        }
        size_t length = (size_t)(dot + 1 - column->key);
        /* The nested object takes the following columns whose keys start as this one's does. */
        while (next < end && (!next->key || strncmp(next->key, column->key, length) == 0))
            next++;
        struct shown key = show_format("%.*s", (int)(length - skipped - 1), column->key + skipped);
        if (table_cell(table, column)->state == CELL_ABSENT) {
            json_write_literal(json, key.text, "null");
        } else {
            json_open(json, key.text, "{");
            write_columns(json, table, column, next, length);
            json_close(json, "}");
        }
    }
}

static void write_table(struct json_writer *json, struct table *table);

static void write_members(struct json_writer *json, struct table *table, size_t row)
{
    table_seek(table, row);
    write_columns(json, table, array_first(&table->columns), array_end(&table->columns), 0);
    ARRAY_EACH_POINTER (struct table, detail, &table->details)
        write_table(json, detail);
}

static void write_row(struct json_writer *json, const char *key, struct table *table, size_t row)
{
    /* A column whose key is empty makes the table a list of plain values. */
    const struct column *first = array_first(&table->columns);
    if (first && first->key && !*first->key) {
        table_seek(table, row);
        write_cell(json, key, table, first);
        return;
    }
    json_open(json, key, "{");
    write_members(json, table, row);
    json_close(json, "}");
}

static void write_table(struct json_writer *json, struct table *table)
{
    if (!table->key)
        return;
    if (table->is_record && !*table->key) {
        write_members(json, table, 0);
    } else if (table->is_record) {
        write_row(json, table->key, table, 0);
    } else {
        json_open(json, table->key, "[");
        for (size_t row = 0; row + table->footer_rows < table_height(table) && !ferror(json->out);
             row++)
            write_row(json, NULL, table, row);
        json_close(json, "]");
    }
}
/* NOLINTEND(misc-no-recursion) */

void render_json(const struct document *document, FILE *out)
{
    struct json_writer json = JSON_WRITER(out, JSON_INDENTED);
    struct table *diagnostics = table_of_diagnostics(&document->diagnostics);
    json_open(&json, NULL, "{");
    json_write_literal(&json, "schema_version", show_format("%d", SCHEMA_VERSION).text);
    write_table(&json, diagnostics);
    table_free(diagnostics);
    ARRAY_EACH (const struct block, block, &document->blocks) {
        if (block->kind == BLOCK_TABLE)
            write_table(&json, block->table);
    }
    json_close(&json, "}");
    json_writer_finish(&json);
}
