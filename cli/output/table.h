/* The one table model behind every output format. */
#pragma once

#include "base/array.h"
#include "cli/output/numbers.h"

#include <stdbool.h>
#include <stdint.h>

enum column_type {
    COLUMN_TEXT,
    COLUMN_FLAG,
    COLUMN_ID,
    COLUMN_COUNT,
    /* Integer nanoseconds, which programs get as milliseconds. */
    COLUMN_TIME,
    COLUMN_FINE_TIME,
    COLUMN_TIME_CHANGE,
    COLUMN_MOMENT, /* people get seconds */
    /* Real numbers. */
    COLUMN_NUMBER,
    COLUMN_PERCENT_CHANGE,
};

struct column {
    const char *heading; /* for people; NULL keeps the column from them */
    const char *key;     /* for programs, likewise; in JSON, adjacent "a.b" and "a.c" nest in "a" */
    enum column_type type;
    bool is_optional;      /* it gives way where text would be too wide */
    bool is_never_cut;     /* it is there to be copied, so it may make text too wide */
    bool is_code;          /* a page keeps its spaces */
    bool is_last_in_csv;   /* it was added later than the others, which keep their places */
    const char *attribute; /* a page gives each row this attribute, if its text cell is known */
};

enum cell_state {
    CELL_KNOWN,
    CELL_UNKNOWN,
    CELL_BLANK,  /* it does not apply */
    CELL_ABSENT, /* unknown; if it is the first in a nested object, that object is null */
};

struct cell {
    enum cell_state state;
    bool is_literal; /* its text is a number or a truth value, which JSON does not quote */
    int64_t integer;
    double real;
    char *text;
};

#define UNKNOWN ((struct cell){CELL_UNKNOWN})
#define ABSENT ((struct cell){CELL_ABSENT})
#define BLANK ((struct cell){CELL_BLANK})

static inline struct cell cell_integer(int64_t value)
{
    return (struct cell){.integer = value};
}

struct cell cell_count(uint64_t count);
/* Unknown unless finite. */
struct cell cell_real(double value);
/* An estimate in nanoseconds. Unknown if it is NAN, or too long. */
struct cell cell_time(double time);
/* 100 x part / whole. */
struct cell cell_percent(double part, double whole);
/* Both are unknown for NULL. The first copies the text; the second takes it over. */
struct cell cell_text(const char *text);
struct cell cell_taking(char *text);
struct cell cell_format(const char *format, ...) PRINTF_LIKE(1);
struct cell cell_if(bool is_known, struct cell cell);

static inline bool column_is_numeric(const struct column *column)
{
    return column->type != COLUMN_TEXT && column->type != COLUMN_FLAG;
}

/* A known number or flag, as valid JSON. */
struct shown cell_for_programs(const struct cell *cell, enum column_type type);

struct table;

/* Adds the cells of one row, and any tables of details under it. */
typedef void row_maker(struct table *table, size_t row, const void *context);

struct table {
    const char *key; /* its name in JSON; NULL leaves it out, and "" merges a record into the top */
    bool is_record;  /* one row, shown as labelled lines and as one JSON object */
    bool has_plain_keys;    /* a dot in one of them nests nothing */
    size_t footer_rows;     /* totals, which stay last and are for people only */
    size_t rows_left_out;   /* by a limit; a page's search says that it did not see them */
    bool omits_rest;        /* no footer row sums those; otherwise the first one does */
    bool has_both_measures; /* its columns start as the report's, which a narrow page thins */
    UT_array columns;
    UT_array cells;
    UT_array details; /* struct table *, under the row that was made last */

    row_maker *make_row;
    const void *context;
    void *owned; /* freed with the table, for a context that nothing else holds */
    size_t made_rows;

    const struct cell *row; /* the one being read; NULL for the headings */
    struct shown number;    /* what table_text() last formatted */
};

struct table *table_create(const char *key);
struct table *record_create(const char *key);
void table_free(struct table *table);

/* Adds a column to a record, with its value. */
void record_add(struct table *record, const char *heading, const char *key, enum column_type type,
                struct cell cell);

#define TABLE_COLUMNS(table, ...) \
    array_append(&(table)->columns, LIST_OF(struct column, __VA_ARGS__))
/* Fills rows from left to right, and takes over the cells' texts. */
#define TABLE_CELLS(table, ...) array_append(&(table)->cells, LIST_OF(struct cell, __VA_ARGS__))

/* A list of plain texts, for programs. */
struct table *table_of_texts(const char *key, const UT_array *texts);

/* Has each row made when it is read, so that a long table takes no memory. */
void table_make_rows(struct table *table, size_t count, row_maker *make_row, const void *context);
/* For a row_maker or a record. Returns the detail. */
struct table *table_add_detail(struct table *table, struct table *detail);
/* A detail that is only sentences, for people. Takes over the text. */
void table_add_note(struct table *table, char *text);

static inline size_t table_width(const struct table *table)
{
    return array_count(&table->columns);
}

static inline const struct column *table_column(const struct table *table, size_t index)
{
    return array_at(&table->columns, index);
}

size_t table_height(const struct table *table);
bool table_is_for_people(const struct table *table);
void table_hide_from_people(struct table *table);
void table_hide_if_empty(struct table *table);

#define HEADING_ROW SIZE_MAX

/* Chooses the row that `details` and the next two functions are about. */
void table_seek(struct table *table, size_t row);
/* Not for HEADING_ROW. */
const struct cell *table_cell(const struct table *table, const struct column *column);
/* The cell or the heading, as people read it. Valid until the next call, or the next seek. */
const char *table_text(struct table *table, const struct column *column);
