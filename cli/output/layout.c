#include "cli/output/layout.h"

#include "base/text.h"
#include "cli/output/visible.h"

enum {
    NARROWEST_TEXT = 18
};

static void pad(FILE *out, size_t count)
{
    fprintf(out, "%*s", (int)count, "");
}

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
            fputc('\n', out);
            pad(out, column = indent);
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

static char *visible_cell(const struct table *table, const struct cell *cells, size_t index)
{
    char *text = cell_for_people(&cells[index], table_column(table, index)->type);
    char *visible = visible_text(text);
    free(text);
    return visible;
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

static void measure(struct grid *grid)
{
    struct table *table = grid->table;
    for (size_t i = 0; i < table_width(table); i++) {
        const char *heading = table_column(table, i)->heading;
        grid->widths[i] = heading ? MAX(visible_width(heading), 1) : 0;
    }
    for (size_t row = 0; row < table_height(table); row++) {
        const struct cell *cells = table_row(table, row);
        for (size_t i = 0; i < table_width(table); i++) {
            char *text = grid->widths[i] > 0 ? visible_cell(table, cells, i) : NULL;
            size_t width = text ? visible_width(text) : 0;
            grid->widths[i] = MAX(grid->widths[i], width);
            free(text);
        }
    }
}

/* Optional columns go first, then the room between columns, then the middles of long texts. */
static void narrow(struct grid *grid)
{
    const struct table *table = grid->table;
    for (size_t i = table_width(table); i-- > 0 && grid_width(grid) > TEXT_WIDTH;) {
        if (table_column(table, i)->is_optional)
            grid->widths[i] = 0;
    }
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

/* Without cells, it writes the headings. */
static void write_row(FILE *out, const struct grid *grid, const struct cell *cells)
{
    size_t spaces = 0; /* spaces are written only before more text, so that no line ends in them */
    for (size_t i = 0; i < table_width(grid->table); i++) {
        const struct column *column = table_column(grid->table, i);
        if (grid->widths[i] == 0)
            continue;
        char *whole = cells ? visible_cell(grid->table, cells, i) : text_copy(column->heading);
        char *text = visible_shortened(whole, grid->widths[i]);
        size_t spare = grid->widths[i] - MIN(visible_width(text), grid->widths[i]);
        spaces += column_is_numeric(column) ? spare : 0;
        if (*text) {
            pad(out, spaces);
            fputs(text, out);
            spaces = 0;
        }
        spaces += grid->spacing + (column_is_numeric(column) ? 0 : spare);
        free(whole);
        free(text);
    }
}

void layout_table(FILE *out, struct table *table, const char *heading_style, const char *end_style)
{
    struct grid grid = {table, memory_alloc(table_width(table), sizeof(size_t)), 2};
    measure(&grid);
    narrow(&grid);
    fputs(heading_style, out);
    write_row(out, &grid, NULL);
    fprintf(out, "%s\n", end_style);
    for (size_t row = 0; row < table_height(table) && !ferror(out); row++) {
        write_row(out, &grid, table_row(table, row));
        fputc('\n', out);
    }
    free(grid.widths);
}

void layout_record(FILE *out, struct table *record)
{
    const struct cell *cells = table_row(record, 0);
    size_t indent = 0;
    ARRAY_EACH (const struct column, column, &record->columns)
        indent = MAX(indent, column->heading ? strlen(column->heading) + 2 : 0);
    for (size_t i = 0; i < table_width(record); i++) {
        const struct column *column = table_column(record, i);
        if (!column->heading || cells[i].state == CELL_BLANK)
            continue;
        char *text = cell_for_people(&cells[i], column->type);
        fprintf(out, "%-*s", (int)indent, column->heading);
        layout_wrap(out, text, indent, indent);
        free(text);
    }
}
