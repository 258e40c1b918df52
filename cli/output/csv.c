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

/* Without cells, it writes the headings. */
static void write_row(FILE *out, const struct table *table, const struct cell *cells)
{
    const char *separator = "";
    for (size_t i = 0; i < table_width(table); i++) {
        const struct column *column = table_column(table, i);
        if (!column->key)
            continue;
        fputs(separator, out);
        separator = ",";
        for (const char *at = column->key; !cells && *at; at++)
            fputc(*at == '.' ? '_' : *at, out);
        char *text = cells ? cell_for_programs(&cells[i], column->type) : NULL;
        if (text && column->type == COLUMN_TEXT)
            write_text(out, text);
        else if (text)
            fputs(text, out);
        free(text);
    }
    fputc('\n', out);
}

void render_csv(const struct document *document, FILE *out)
{
    struct table *table = document->csv_table;
    write_row(out, table, NULL);
    for (size_t row = 0; row + table->footer_rows < table_height(table) && !ferror(out); row++)
        write_row(out, table, table_row(table, row));
}
