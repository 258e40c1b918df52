/* What the columns of a summary table are. */
#pragma once

#include "etl/text/fields.h"

/*
 * The columns that rows are grouped by. The keys after KEY_STACK have no names here, because they
 * serve only to tell parent rows from child rows.
 */
enum table_key {
    KEY_PROCESS,
    KEY_THREAD,
    KEY_THREAD_NAME,
    KEY_MODULE,
    KEY_FUNCTION,
    KEY_SYMBOL, /* xperf's "module!function" */
    KEY_STACK,
    TABLE_KEYS = 24
};

enum table_measure {
    MEASURE_WEIGHT,
    MEASURE_CPU_USAGE,
    TABLE_MEASURES
};

#define NO_COLUMN SIZE_MAX

struct measure_columns {
    /*
     * WPA can give a sum, a maximum and an average the same heading, so there may be several
     * columns.
     */
    size_t count;
    size_t columns[4];
    double nanoseconds[4];
    bool is_in_view;
    size_t percent;
};

struct table_header {
    char separator;
    size_t width;
    bool is_xperf;       /* its times are whole microseconds */
    bool is_of_switches; /* it has "New ..." columns, as a table of context switches does */
    size_t first;        /* the first column that is not a line number */
    size_t keys[TABLE_KEYS];
    size_t count_column;
    size_t text_column; /* the column whose text may hold unquoted separators */
    struct measure_columns measures[TABLE_MEASURES];
};

/*
 * Parses a line as a header, without changing it. False unless two or more cells are known
 * headings.
 */
bool table_header_read(struct table_header *header, struct slice line);
