/* GitHub's dialect. */
#include "cli/output/document.h"
#include "cli/output/visible.h"

#include <ctype.h>
#include <strings.h>

/* GitHub makes links of addresses and mentions after it has removed backslashes. */
static bool would_link(const char *text, const char *at)
{
    return *at == '@' || (*at == '#' && isdigit((unsigned char)at[1])) ||
           strncmp(at, "://", 3) == 0 ||
           (*at == '.' && at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0);
}

static void write_text(FILE *out, const char *text)
{
    char *visible = visible_text(text);
    const char *at = visible;
    for (; *at == ' '; at++)
        fputs("&nbsp;", out);
    const char *marker = at + strspn(at, "0123456789");
    for (; *at; at++) {
        bool starts_list = at == marker && strchr("-+.)", *at) && at[1] == ' ';
        if (starts_list || strchr("\\`*_[]|#~$", *at))
            fputc('\\', out);
        if (*at == '<' || *at == '>' || *at == '&')
            fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
        else
            fputc(*at, out);
        if (would_link(visible, at))
            fputs("&#8203;", out);
    }
    free(visible);
}

static void write_between(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    write_text(out, text);
    fputs(after, out);
}

static void write_cell(FILE *out, const char *before, const struct cell *cell,
                       const struct column *column, const char *after)
{
    char *text = cell_for_people(cell, column->type);
    write_between(out, before, text, after);
    free(text);
}

static void write_record(FILE *out, struct table *record)
{
    const struct cell *cells = table_row(record, 0);
    for (size_t i = 0; i < table_width(record); i++) {
        const struct column *column = table_column(record, i);
        if (column->heading && cells[i].state != CELL_BLANK) {
            write_between(out, "- **", column->heading, ":**");
            write_cell(out, " ", &cells[i], column, "\n");
        }
    }
}

static void write_table(FILE *out, struct table *table)
{
    ARRAY_EACH (const struct column, column, &table->columns) {
        if (column->heading)
            write_between(out, "| ", column->heading, " ");
    }
    fputs("|\n", out);
    ARRAY_EACH (const struct column, column, &table->columns) {
        if (column->heading)
            fputs(column_is_numeric(column) ? "|---:" : "|---", out);
    }
    fputs("|\n", out);
    for (size_t row = 0; row < table_height(table) && !ferror(out); row++) {
        const struct cell *cells = table_row(table, row);
        for (size_t i = 0; i < table_width(table); i++) {
            if (table_column(table, i)->heading)
                write_cell(out, "| ", &cells[i], table_column(table, i), " ");
        }
        fputs("|\n", out);
    }
}

void render_markdown(const struct document *document, FILE *out)
{
    write_between(out, "## ", document->title, "\n");
    ARRAY_EACH (const struct diagnostic, diagnostic, &document->diagnostics.items)
        write_between(out, diagnostic_is_fault(diagnostic) ? "\n> **Warning:** " : "\n> **Note:** ",
                      diagnostic->message, "\n");
    ARRAY_EACH (const struct block, block, &document->blocks) {
        if (block->kind == BLOCK_ITEM)
            write_between(out, "\n**", block->title, "**\n");
        if (block->kind == BLOCK_HEADING) {
            write_between(out, "\n### ", block->text, "\n");
        } else if (block->kind == BLOCK_PARAGRAPH || block->kind == BLOCK_ITEM) {
            write_between(out, "\n", block->text, "\n");
        } else if (block->kind == BLOCK_TABLE && table_is_for_people(block->table)) {
            fputc('\n', out);
            (block->table->is_record ? write_record : write_table)(out, block->table);
        }
    }
}
