/* SQLite exports, read with SQLite. */
#pragma once

#include "tests/support/traces.h"

/* Returns the path of a new file in the scratch folder. `options` are split at spaces. */
const char *exported_database(const char *trace, const char *options);

/* A line for each row, with " | " between its values. */
const char *sql_rows(const char *database, const char *query);
/* The same, after a line with the columns' names. */
const char *sql_table(const char *database, const char *query);
/* Of a query that gives one number. */
double sql_number(const char *database, const char *query);
