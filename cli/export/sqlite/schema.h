/* The exported tables. docs/sql.md describes them, and says what a later release may change. */
#pragma once

enum {
    SQL_SCHEMA_VERSION = 1
};

enum sql_table {
    SQL_TRACE,
    SQL_WARNINGS,
    SQL_RANGES,
    SQL_PROCESSES,
    SQL_THREADS,
    SQL_RUNS,
    SQL_BREAKS,
    SQL_EDGES,
    SQL_WAITS,
    SQL_MODULES,
    SQL_FRAMES,
    SQL_STACKS,
    SQL_STACK_FRAMES,
    SQL_SAMPLES,
    SQL_ROUTINES,
    SQL_INTERRUPTS,
    SQL_EVENTS,
    SQL_EVENT_FIELDS,
    SQL_MARKS,
    /* These are not exported. They hold the samples until their stacks are known. */
    SQL_NEW_SAMPLES,
    SQL_MATCHES,
    SQL_LEAVES,
    SQL_TABLES
};

struct table_definition {
    const char *name;
    const char *columns;
};

extern const struct table_definition schema_tables[SQL_TABLES];
/* To run after the last row, since an index is made faster than it is kept up. */
extern const char schema_indexes[];
extern const char schema_views[];
