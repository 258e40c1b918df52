/* Long arrays are written a row at a time, since a json-c tree takes kilobytes for each. */
#include "cli/output/json.h"

#include "base/text.h"
#include "base/unicode.h"
#include "cli/output/visible.h"

#include <errno.h>

json_object *json_new_object(void)
{
    return memory_check(json_object_new_object());
}

json_object *json_new_array(void)
{
    return memory_check(json_object_new_array());
}

json_object *json_put(json_object *object, const char *key, json_object *value)
{
    if (json_object_object_add(object, key, value) != 0)
        memory_exhausted();
    return value;
}

json_object *json_push(json_object *array, json_object *value)
{
    if (json_object_array_add(array, value) != 0)
        memory_exhausted();
    return value;
}

/*
 * When its buffer cannot grow, json-c leaves pieces out, and only errno tells. An allocation that
 * succeeds may set errno too, so the second try decides: it reuses the buffer.
 */
const char *json_text(json_object *value, int flags)
{
    int earlier = errno; /* why a write failed, perhaps */
    for (int tries = 0; tries < 2; tries++) {
        errno = 0;
        const char *text = json_object_to_json_string_ext(value, flags);
        if (text && errno != ENOMEM) {
            errno = earlier;
            return text;
        }
    }
    memory_exhausted();
}

static json_object *json_from_cell(const struct cell *cell, enum column_type type)
{
    if (cell->state != CELL_KNOWN)
        return NULL;
    if (type == COLUMN_TEXT)
        return memory_check(json_object_new_string(cell->text));
    if (type == COLUMN_FLAG)
        return memory_check(json_object_new_boolean(cell->integer != 0));
    char *digits = cell_for_programs(cell, type);
    json_object *number = memory_check(json_object_new_double_s(0, digits));
    free(digits);
    return number;
}

static void put_cell(json_object *object, const struct column *column, const struct cell *cell)
{
    char *path = text_copy(column->key);
    char *key = path;
    for (char *dot; object && (dot = strchr(key, '.')); key = dot + 1) {
        json_object *inner;
        *dot = '\0';
        if (!json_object_object_get_ex(object, key, &inner)) {
            inner = cell->state == CELL_ABSENT ? NULL : json_new_object();
            json_put(object, key, inner);
        }
        object = inner;
    }
    if (object)
        json_put(object, key, json_from_cell(cell, column->type));
    free(path);
}

/* NOLINTBEGIN(misc-no-recursion): details nest as deep as a command makes them, twice at most. */
static json_object *json_from_table(struct table *table);

static json_object *json_from_row(struct table *table, size_t row)
{
    json_object *object = json_new_object();
    const struct cell *cells = table_row(table, row);
    /* A column without a name makes the table a list of plain values. */
    if (table_column(table, 0)->key && !*table_column(table, 0)->key) {
        json_object_put(object);
        return json_from_cell(cells, table_column(table, 0)->type);
    }
    for (size_t i = 0; i < table_width(table); i++) {
        if (table_column(table, i)->key)
            put_cell(object, table_column(table, i), &cells[i]);
    }
    ARRAY_EACH (struct table *, detail, &table->details) {
        if ((*detail)->key)
            json_put(object, (*detail)->key, json_from_table(*detail));
    }
    return object;
}

static json_object *json_from_table(struct table *table)
{
    if (table->is_record)
        return json_from_row(table, 0);
    json_object *array = json_new_array();
    for (size_t row = 0; row + table->footer_rows < table_height(table); row++) {
        json_push(array, json_from_row(table, row));
    }
    return array;
}
/* NOLINTEND(misc-no-recursion) */

/* json-c escapes only the controls that JSON requires, and passes on bytes that are not UTF-8. */
static void write_value(FILE *out, json_object *value, const char *new_line)
{
    const char *text = json_text(value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                            JSON_C_TO_STRING_NOSLASHESCAPE);
    while (*text) {
        const char *plain = text;
        while (*text >= ' ' && *text <= '~')
            text++;
        fwrite(plain, 1, (size_t)(text - plain), out);
        char bytes[UNICODE_MAX_BYTES];
        uint32_t letter = *text ? unicode_next(&text) : 0;
        if (letter == '\n')
            fputs(new_line, out);
        else if (letter && is_control(letter))
            fprintf(out, "\\u%04x", (unsigned)letter);
        else if (letter)
            fwrite(bytes, 1, unicode_encode(letter, bytes), out);
    }
}

void json_write_text(FILE *out, const char *text)
{
    json_object *string = memory_check(json_object_new_string(text));
    write_value(out, string, "");
    json_object_put(string);
}

static void write_member(FILE *out, const char *key, json_object *value)
{
    fprintf(out, ",\n  \"%s\": ", key);
    write_value(out, value, "\n  ");
}

static void write_record(FILE *out, struct table *record)
{
    json_object *object = json_from_row(record, 0);
    if (*record->key) {
        write_member(out, record->key, object);
    } else {
        for (struct lh_entry *member = lh_table_head(json_object_get_object(object)); member;
             member = lh_entry_next(member))
            write_member(out, lh_entry_k(member), lh_entry_v(member));
    }
    json_object_put(object);
}

static void write_array(FILE *out, struct table *table)
{
    size_t rows = table_height(table) - table->footer_rows;
    fprintf(out, ",\n  \"%s\": [", table->key);
    for (size_t row = 0; row < rows && !ferror(out); row++) {
        json_object *object = json_from_row(table, row);
        fputs(row > 0 ? ",\n    " : "\n    ", out);
        write_value(out, object, "\n    ");
        json_object_put(object);
    }
    fputs(rows > 0 ? "\n  ]" : "]", out);
}

void render_json(const struct document *document, FILE *out)
{
    fprintf(out, "{\n  \"schema_version\": %d", SCHEMA_VERSION);
    struct table *diagnostics = table_of_diagnostics(&document->diagnostics);
    write_array(out, diagnostics);
    table_free(diagnostics);
    ARRAY_EACH (const struct block, block, &document->blocks) {
        if (block->kind == BLOCK_TABLE && block->table->key)
            (block->table->is_record ? write_record : write_array)(out, block->table);
    }
    fputs("\n}\n", out);
}
