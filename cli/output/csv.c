/* RFC 4180, with LF line ends. */
#include "cli/output/document.h"
#include "cli/output/visible.h"

static bool starts_formula(const char *text)
{
    text += strspn(text, " \"");
    return *text && strchr("=+-@", *text);
}

static void write_text(FILE *out, const char *text)
{
    char *visible = visible_text(text);
    bool is_quoted = strpbrk(visible, ",\";") != NULL;
    fputs(is_quoted ? "\"" : "", out);
    for (const char *at = visible; *at; at++) {
        /* In many locales a spreadsheet splits at semicolons, whatever the quotes. */
        if ((at == visible || at[-1] == ';') && starts_formula(at))
            fputc('\'', out);
        if (*at == '"')
            fputc('"', out);
        fputc(*at, out);
    }
    fputs(is_quoted ? "\"" : "", out);
    free(visible);
}

static void write_cell(FILE *out, const struct table *table, const struct column *column,
                       size_t row)
{
    if (row == HEADING_ROW) {
        for (const char *at = column->key; *at; at++)
            fputc(*at == '.' ? '_' : *at, out);
        return;
    }
    const struct cell *cell = table_cell(table, column);
    if (cell->state == CELL_KNOWN && column->type == COLUMN_TEXT)
        write_text(out, cell->text);
    else if (cell->state == CELL_KNOWN)
        fputs(cell_for_programs(cell, column->type).text, out);
}

static void write_row(FILE *out, struct table *table, size_t row)
{
    const char *separator = "";
    table_seek(table, row);
    for (int is_last = 0; is_last <= 1; is_last++) {
        ARRAY_EACH (const struct column, column, &table->columns) {
            if (!column->key || column->is_last_in_csv != is_last)
                continue;
            fputs(separator, out);
            separator = ",";
            write_cell(out, table, column, row);
        }
    }
    fputc('\n', out);
}

void render_csv(const struct document *document, FILE *out)
{
    struct table *table = document->csv_table;
    write_row(out, table, HEADING_ROW);
    for (size_t row = 0; row + table->footer_rows < table_height(table) && !ferror(out); row++)
        write_row(out, table, row);
}
