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

static void write_between(FILE *out, const char *before, const char *text, const char *after)
{
    char *visible = visible_text(text);
    const char *at = visible;
    fputs(before, out);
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
    fputs(after, out);
    free(visible);
}

static void write_record(FILE *out, struct table *record)
{
    table_seek(record, 0);
    ARRAY_EACH (const struct column, column, &record->columns) {
        if (column->heading && table_cell(record, column)->state != CELL_BLANK) {
            write_between(out, "- **", column->heading, ":**");
            write_between(out, " ", table_text(record, column), "\n");
        }
    }
}

static void write_row(FILE *out, struct table *table, size_t row)
{
    table_seek(table, row);
    ARRAY_EACH (const struct column, column, &table->columns) {
        if (column->heading)
            write_between(out, "| ", table_text(table, column), " ");
    }
    fputs("|\n", out);
}

static void write_table(FILE *out, struct table *table)
{
    write_row(out, table, HEADING_ROW);
    ARRAY_EACH (const struct column, column, &table->columns) {
        if (column->heading)
            fputs(column_is_numeric(column) ? "|---:" : "|---", out);
    }
    fputs("|\n", out);
    for (size_t row = 0; row < table_height(table) && !ferror(out); row++)
        write_row(out, table, row);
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
        } else if (block->kind == BLOCK_COMMAND) {
            /* Nothing has a meaning in an indented code block. */
            char *visible = visible_text(block->text);
            bool goes_on =
                block != array_first(&document->blocks) && block[-1].kind == BLOCK_COMMAND;
            fprintf(out, "%s    %s\n", goes_on ? "" : "\n", visible);
            free(visible);
        } else if (block->kind == BLOCK_TABLE && table_is_for_people(block->table)) {
            fputc('\n', out);
            (block->table->is_record ? write_record : write_table)(out, block->table);
        }
    }
}
