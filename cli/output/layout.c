#include "cli/output/layout.h"

#include "base/text.h"
#include "cli/output/visible.h"

enum {
    NARROWEST_TEXT = 18
};

/* A number stays on one line with its unit. */
static size_t word_length(const char *text)
{
    size_t length = strspn(text, " ");
    length += strcspn(text + length, " ");
    const char *rest = text + length;
    size_t unit = strncmp(rest, " ms", 3) == 0 ? 3 : strncmp(rest, " s", 2) == 0 ? 2 : 0;
    return unit > 0 && strchr(" .,;:)", rest[unit]) ? length + unit + strcspn(rest + unit, " ")
                                                    : length;
}

void layout_wrap(FILE *out, const char *text, size_t column, size_t indent)
{
    char *visible = visible_text(text);
    for (const char *at = visible; *at;) {
        size_t length = word_length(at);
        char *word = text_format("%.*s", (int)length, at);
        const char *shown = word;
        if (at != visible && column + visible_width(word) > TEXT_WIDTH) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
            shown += strspn(word, " ");
        }
        fputs(shown, out);
        column += visible_width(shown);
        at += length;
        free(word);
    }
    fputc('\n', out);
    free(visible);
}

struct grid {
    struct table *table;
    size_t *widths; /* 0 for a column that is left out */
    size_t spacing;
};

static size_t grid_width(const struct grid *grid)
{
    size_t total = 0;
    for (size_t i = 0; i < table_width(grid->table); i++)
        total += grid->widths[i] > 0 ? grid->widths[i] + (total > 0 ? grid->spacing : 0) : 0;
    return total;
}

static void widen_for_row(struct grid *grid, size_t row)
{
    table_seek(grid->table, row);
    for (size_t i = 0; i < table_width(grid->table); i++) {
        const struct column *column = table_column(grid->table, i);
        if (!column->heading)
            continue;
        char *text = visible_text(table_text(grid->table, column));
        size_t width = visible_width(text);
        grid->widths[i] = MAX(grid->widths[i], MAX(width, 1));
        free(text);
    }
}

/* The room between columns goes first, then optional columns, then the middles of long texts. */
static void narrow(struct grid *grid)
{
    const struct table *table = grid->table;
    grid->spacing = 1;
    for (size_t i = table_width(table); i-- > 0 && grid_width(grid) > TEXT_WIDTH;) {
        if (table_column(table, i)->is_optional)
            grid->widths[i] = 0;
    }
    grid->spacing = 2;
    if (grid_width(grid) > TEXT_WIDTH)
        grid->spacing = 1;
    while (grid_width(grid) > TEXT_WIDTH) {
        size_t *widest = NULL;
        for (size_t i = 0; i < table_width(table); i++) {
            if (table_column(table, i)->type == COLUMN_TEXT &&
                !table_column(table, i)->is_never_cut &&
                grid->widths[i] > (widest ? *widest : NARROWEST_TEXT))
                widest = &grid->widths[i];
        }
        if (!widest)
            return;
        *widest = MIN(*widest - 1, TEXT_WIDTH);
    }
}

static void write_row(FILE *out, const struct grid *grid, size_t row)
{
    size_t spaces = 0; /* spaces are written only before more text, so that no line ends in them */
    table_seek(grid->table, row);
    for (size_t i = 0; i < table_width(grid->table); i++) {
        const struct column *column = table_column(grid->table, i);
        if (grid->widths[i] == 0)
            continue;
        char *text = visible_shortened(table_text(grid->table, column), grid->widths[i]);
        size_t spare = grid->widths[i] - MIN(visible_width(text), grid->widths[i]);
        spaces += column_is_numeric(column) ? spare : 0;
        if (*text) {
            fprintf(out, "%*s%s", (int)spaces, "", text);
            spaces = 0;
        }
        spaces += grid->spacing + (column_is_numeric(column) ? 0 : spare);
        free(text);
    }
}

static bool has_known_cell(struct table *table, const struct column *column)
{
    for (size_t row = 0; row < table_height(table); row++) {
        table_seek(table, row);
        if (table_cell(table, column)->state == CELL_KNOWN)
            return true;
    }
    return false;
}

static void mention_left_out(FILE *out, const struct grid *grid)
{
    char *headings = NULL;
    for (size_t i = 0; i < table_width(grid->table); i++) {
        const struct column *column = table_column(grid->table, i);
        if (column->heading && grid->widths[i] == 0 && has_known_cell(grid->table, column))
            text_append(&headings, "%s%s", headings ? ", " : "There is no room for ",
                        column->heading);
    }
    if (headings) {
        text_append(&headings, "; --format markdown has every column.");
        layout_wrap(out, headings, 0, 0);
    }
    free(headings);
}

void layout_table(FILE *out, struct table *table, const char *heading_style, const char *end_style)
{
    struct grid grid = {table, memory_alloc(table_width(table), sizeof(size_t)), 2};
    widen_for_row(&grid, HEADING_ROW);
    for (size_t row = 0; row < table_height(table); row++)
        widen_for_row(&grid, row);
    narrow(&grid);
    fputs(heading_style, out);
    write_row(out, &grid, HEADING_ROW);
    fprintf(out, "%s\n", end_style);
    for (size_t row = 0; row < table_height(table) && !ferror(out); row++) {
        write_row(out, &grid, row);
        fputc('\n', out);
    }
    mention_left_out(out, &grid);
    free(grid.widths);
}

void layout_record(FILE *out, struct table *record)
{
    size_t indent = 0;
    ARRAY_EACH (const struct column, column, &record->columns)
        indent = MAX(indent, column->heading ? strlen(column->heading) + 2 : 0);
    table_seek(record, 0);
    ARRAY_EACH (const struct column, column, &record->columns) {
        if (!column->heading || table_cell(record, column)->state == CELL_BLANK)
            continue;
        fprintf(out, "%-*s", (int)indent, column->heading);
        layout_wrap(out, table_text(record, column), indent, indent);
    }
}
