/* One page that loads nothing. Its tables and texts are plain HTML; its scripts add the rest. */
#include "cli/output/document.h"
#include "cli/output/visible.h"

/* From cli/page, by way of scripts/embed. */
extern const unsigned char page_html[];
extern const unsigned char page_css[];
extern const unsigned char page_js[];

enum {
    WIDEST_UNWRAPPED = 24,
    WIDEST_CELL = 200,
    WIDEST_TEXT = 4000,
};

static void write_shortened(FILE *out, const char *before, const char *text, size_t width,
                            const char *after)
{
    char *shortened = visible_shortened(text, width);
    fputs(before, out);
    for (const char *at = shortened; *at;) {
        size_t plain = strcspn(at, "<>&\"'");
        fwrite(at, 1, plain, out);
        at += plain;
        if (*at)
            fprintf(out, "&#%d;", *at++);
    }
    fputs(after, out);
    free(shortened);
}

static void write_text(FILE *out, const char *before, const char *text, const char *after)
{
    write_shortened(out, before, text, WIDEST_TEXT, after);
}

/* Writes nothing for a NULL value. */
static void write_attribute(FILE *out, const char *name, const char *value)
{
    if (!value)
        return;
    fprintf(out, " %s", name);
    write_text(out, "=\"", value, "\"");
}

static void write_record(FILE *out, struct table *record)
{
    table_seek(record, 0);
    ARRAY_EACH (const struct column, column, &record->columns) {
        if (!column->heading || table_cell(record, column)->state != CELL_KNOWN)
            continue;
        write_text(out, *column->heading ? "<p><b>" : "<p>", column->heading,
                   *column->heading ? "</b> " : "");
        write_text(out, "", table_text(record, column), "</p>");
    }
}

/* Each row has a body of its own, so that its details stay with it when it is sorted. */
static void open_body(FILE *out, const struct table *table)
{
    fputs("<tbody", out);
    ARRAY_EACH (const struct column, column, &table->columns) {
        if (column->attribute)
            write_attribute(out, column->attribute, table_cell(table, column)->text);
    }
    fputs(">", out);
}

static const char *class_of(const struct column *column, const char *text)
{
    if (column_is_numeric(column))
        return "n";
    return column->is_code ? "code" : strlen(text) > WIDEST_UNWRAPPED ? "long" : NULL;
}

/* Writes the row that was last sought, and returns how many cells it has. */
static int write_row(FILE *out, struct table *table, bool is_rest)
{
    int count = 0;
    bool is_heading = !table->row;
    fputs(is_rest ? "<tr data-rest>" : "<tr>", out);
    ARRAY_EACH (const struct column, column, &table->columns) {
        if (!column->heading)
            continue;
        fputs(is_heading ? "<th scope=\"col\"" : "<td", out);
        const char *text = table_text(table, column);
        write_attribute(out, "class", class_of(column, text));
        write_shortened(out, ">", text, WIDEST_CELL, is_heading ? "</th>" : "</td>");
        count++;
    }
    fputs("</tr>", out);
    return count;
}

/* NOLINTBEGIN(misc-no-recursion): details nest as deep as a command makes them, twice at most. */
static void write_table(FILE *out, struct table *table);

static void write_details(FILE *out, const struct table *table, int columns)
{
    bool is_open = false;
    ARRAY_EACH_POINTER (struct table, detail, &table->details) {
        if (!table_is_for_people(detail) || table_height(detail) == 0)
            continue;
        if (!is_open)
            fprintf(out,
                    "<tr class=\"more\"><td colspan=\"%d\"><details><summary>Details</summary>",
                    columns);
        is_open = true;
        write_table(out, detail);
    }
    fputs(is_open ? "</details></td></tr>" : "", out);
}

static void write_table(FILE *out, struct table *table)
{
    if (table->is_record) {
        write_record(out, table);
        return;
    }
    size_t rows = table_height(table) - table->footer_rows;
    fprintf(out, "<div class=\"scroll\"><table%s data-left-out=\"%zu\"><thead>",
            table->has_both_measures ? " class=\"both-measures\"" : "", table->rows_left_out);
    table_seek(table, HEADING_ROW);
    int columns = write_row(out, table, false);
    fputs("</thead>\n", out);
    for (size_t row = 0; row < rows && !ferror(out); row++) {
        table_seek(table, row);
        open_body(out, table);
        write_row(out, table, false);
        write_details(out, table, columns);
        fputs("</tbody>\n", out);
    }
    for (size_t row = rows; row < table_height(table); row++) {
        fputs(row == rows ? "<tfoot>" : "", out);
        table_seek(table, row);
        write_row(out, table, row == rows && table->rows_left_out > 0 && !table->omits_rest);
    }
    fputs(table->footer_rows ? "</tfoot></table></div>\n" : "</table></div>\n", out);
}
/* NOLINTEND(misc-no-recursion) */

static void start_section(FILE *out, const char *title)
{
    write_text(out, "</section>\n<section><h2>", title, "</h2>\n");
}

static void write_chart(FILE *out, const struct block *block)
{
    start_section(out, block->title);
    fputs("<figure><noscript>Part of this section needs JavaScript.</noscript><script "
          "type=\"application/json\">",
          out);
    fputs(block->text, out);
    fputs("</script></figure>\n", out);
}

static void write_item(FILE *out, const struct block *block)
{
    fputs("<article", out);
    write_attribute(out, block->attribute, block->value);
    write_text(out, "><p><b>", block->title, "</b></p>");
    write_text(out, "<p>", block->text, "</p></article>\n");
}

static void write_diagnostics(FILE *out, const struct diagnostics *diagnostics)
{
    ARRAY_EACH (const struct diagnostic, diagnostic, &diagnostics->items)
        write_text(out,
                   diagnostic_is_fault(diagnostic) ? "<p class=\"warning\"><b>Warning:</b> "
                                                   : "<p class=\"note\"><b>Note:</b> ",
                   diagnostic->message, "</p>\n");
}

static void write_block(FILE *out, const struct block *block)
{
    if (block->kind == BLOCK_HEADING)
        start_section(out, block->text);
    else if (block->kind == BLOCK_PARAGRAPH)
        write_text(out, "<p>", block->text, "</p>\n");
    else if (block->kind == BLOCK_ITEM)
        write_item(out, block);
    else if (block->kind == BLOCK_COMMAND)
        write_text(out, "<p class=\"command\"><code>", block->text, "</code></p>\n");
    else if (block->kind == BLOCK_CHART)
        write_chart(out, block);
    else if (table_is_for_people(block->table))
        write_table(out, block->table);
}

/* The introduction ends at the first heading, chart or table of rows. */
static bool is_introduction(const struct block *block)
{
    if (block->kind == BLOCK_TABLE)
        return block->table->is_record || !table_is_for_people(block->table);
    return block->kind != BLOCK_HEADING && block->kind != BLOCK_CHART;
}

static void write_body(FILE *out, const struct document *document)
{
    const struct block *block = array_first(&document->blocks);
    const struct block *end = array_end(&document->blocks);
    write_text(out, "<section><h1>", document->title, "</h1>\n");
    /* A gate's outcome and its reasons come before the notes on its many inputs. */
    while (document->suite && block != end && is_introduction(block))
        write_block(out, block++);
    write_diagnostics(out, &document->diagnostics);
    while (block != end)
        write_block(out, block++);
    fputs("</section>\n", out);
}

/* Writes the template up to a placeholder, and returns what follows that. */
static const char *write_until(FILE *out, const char *template, const char *placeholder)
{
    const char *found = strstr(template, placeholder);
    fwrite(template, 1, (size_t)(found - template), out);
    return found + strlen(placeholder);
}

void render_html(const struct document *document, FILE *out)
{
    const char *rest = write_until(out, (const char *)page_html, "TITLE");
    write_text(out, "", document->title, "");
    rest = write_until(out, rest, "/* page.css */");
    fputs((const char *)page_css, out);
    rest = write_until(out, rest, "<!-- body -->");
    write_body(out, document);
    rest = write_until(out, rest, "/* scripts */");
    fputs((const char *)page_js, out);
    fputs(rest, out);
}
