#include "cli/output/table.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>

struct cell cell_count(uint64_t count)
{
    return count <= INT64_MAX ? cell_integer((int64_t)count) : UNKNOWN;
}

struct cell cell_real(double value)
{
    return isfinite(value) ? (struct cell){.real = value} : UNKNOWN;
}

struct cell cell_time(double time)
{
    return fabs(time) < LONGEST_TIME ? cell_integer(llround(time)) : UNKNOWN;
}

struct cell cell_percent(double part, double whole)
{
    return whole > 0 ? cell_real(100 * part / whole) : UNKNOWN;
}

struct cell cell_taking(char *text)
{
    return text ? (struct cell){.text = text} : UNKNOWN;
}

struct cell cell_text(const char *text)
{
    return cell_taking(text_copy(text));
}

struct cell cell_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return cell_taking(text);
}

struct cell cell_if(bool is_known, struct cell cell)
{
    if (is_known)
        return cell;
    free(cell.text);
    return UNKNOWN;
}

static struct shown cell_for_people(const struct cell *cell, enum column_type type)
{
    switch (type) {
    case COLUMN_FLAG:
        return show_format(cell->integer ? "yes" : "no");
    case COLUMN_ID:
        return show_integer(cell->integer);
    case COLUMN_COUNT:
        return show_count((uint64_t)cell->integer);
    case COLUMN_TIME:
        return show_number(to_milliseconds(cell->integer), 2);
    case COLUMN_FINE_TIME:
        return show_number(to_milliseconds(cell->integer), 3);
    case COLUMN_TIME_CHANGE:
        return show_signed(to_milliseconds(cell->integer), 2);
    case COLUMN_MOMENT:
        return show_number(to_seconds(cell->integer), 6);
    case COLUMN_NUMBER:
        return show_number(cell->real, 2);
    default:
        return show_percent_change(cell->real);
    }
}

struct shown cell_for_programs(const struct cell *cell, enum column_type type)
{
    switch (type) {
    case COLUMN_FLAG:
        return show_format(cell->integer ? "true" : "false");
    case COLUMN_ID:
    case COLUMN_COUNT:
        return show_integer(cell->integer);
    case COLUMN_NUMBER:
    case COLUMN_PERCENT_CHANGE:
        return show_format("%.6f", fabs(cell->real) < 5e-7 ? 0 : cell->real);
    default:
        return show_format("%s%" PRId64 ".%06" PRId64, cell->integer < 0 ? "-" : "",
                           imaxabs(cell->integer / MILLISECOND),
                           imaxabs(cell->integer % MILLISECOND));
    }
}

struct table *table_create(const char *key)
{
    return NEW(struct table, key, .columns = ARRAY_OF(struct column),
               .cells = ARRAY_OF(struct cell), .details = ARRAY_OF(struct table *));
}

struct table *record_create(const char *key)
{
    struct table *record = table_create(key);
    record->is_record = true;
    return record;
}

/* NOLINTBEGIN(misc-no-recursion): details nest as deep as a command makes them, twice at most. */
static void clear_rows(struct table *table)
{
    ARRAY_EACH (struct cell, cell, &table->cells)
        free(cell->text);
    ARRAY_EACH (struct table *, detail, &table->details)
        table_free(*detail);
    array_truncate(&table->cells, 0);
    array_truncate(&table->details, 0);
}

void table_free(struct table *table)
{
    if (!table)
        return;
    clear_rows(table);
    array_free(&table->columns);
    array_free(&table->cells);
    array_free(&table->details);
    free(table->owned);
    free(table);
}
/* NOLINTEND(misc-no-recursion) */

void record_add(struct table *record, const char *heading, const char *key, enum column_type type,
                struct cell cell)
{
    TABLE_COLUMNS(record, {heading, key, type});
    TABLE_CELLS(record, cell);
}

struct table *table_of_texts(const char *key, const UT_array *texts)
{
    struct table *table = table_create(key);
    TABLE_COLUMNS(table, {NULL, "", COLUMN_TEXT});
    ARRAY_EACH_POINTER (const char, text, texts)
        TABLE_CELLS(table, cell_text(text));
    return table;
}

void table_make_rows(struct table *table, size_t count, row_maker *make_row, const void *context)
{
    table->made_rows = count;
    table->make_row = make_row;
    table->context = context;
}

struct table *table_add_detail(struct table *table, struct table *detail)
{
    array_append(&table->details, &detail, 1);
    return detail;
}

void table_add_note(struct table *table, char *text)
{
    record_add(table_add_detail(table, record_create(NULL)), "", NULL, COLUMN_TEXT,
               cell_taking(text));
}

size_t table_height(const struct table *table)
{
    if (table->make_row || table_width(table) == 0)
        return table->made_rows;
    return array_count(&table->cells) / table_width(table);
}

bool table_is_for_people(const struct table *table)
{
    ARRAY_EACH (const struct column, column, &table->columns) {
        if (column->heading)
            return true;
    }
    return false;
}

void table_hide_if_empty(struct table *table)
{
    if (table_height(table) == 0)
        table_hide_from_people(table);
}

void table_hide_from_people(struct table *table)
{
    ARRAY_EACH (struct column, column, &table->columns)
        column->heading = NULL;
}

void table_seek(struct table *table, size_t row)
{
    if (row == HEADING_ROW) {
        table->row = NULL;
    } else if (table->make_row) {
        clear_rows(table);
        table->make_row(table, row, table->context);
        table->row = array_first(&table->cells);
    } else {
        table->row =
            table_width(table) > 0 ? array_at(&table->cells, row * table_width(table)) : NULL;
    }
}

const struct cell *table_cell(const struct table *table, const struct column *column)
{
    return &table->row[column - table_column(table, 0)];
}

const char *table_text(struct table *table, const struct column *column)
{
    if (!table->row)
        return column->heading;
    const struct cell *cell = table_cell(table, column);
    if (cell->state != CELL_KNOWN)
        return cell->state == CELL_BLANK ? "" : "-";
    if (column->type == COLUMN_TEXT)
        return cell->text;
    table->number = cell_for_people(cell, column->type);
    return table->number.text;
}
