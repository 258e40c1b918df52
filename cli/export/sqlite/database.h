/*
 * A new database with the schema's tables, in a temporary file. After a failure it ignores all
 * further work, and database_finish() gives the reason.
 */
#pragma once

#include "base/error.h"
#include "base/macros.h"
#include "cli/export/sqlite/schema.h"

#include <stdint.h>
#include <stdio.h>

struct sql_value {
    enum {
        SQL_TYPE_NULL,
        SQL_TYPE_INTEGER,
        SQL_TYPE_REAL,
        SQL_TYPE_TEXT,
    } type;
    union {
        int64_t integer;
        double real;
        const char *text; /* borrowed */
    };
};

#define SQL_NULL ((struct sql_value){SQL_TYPE_NULL})

static inline struct sql_value sql_integer(int64_t integer)
{
    return (struct sql_value){SQL_TYPE_INTEGER, .integer = integer};
}

static inline struct sql_value sql_integer_if(bool is_known, int64_t integer)
{
    return is_known ? sql_integer(integer) : SQL_NULL;
}

static inline struct sql_value sql_real(double real)
{
    return (struct sql_value){SQL_TYPE_REAL, .real = real};
}

/* Its control characters will be spelled out, since SQL's tools print them as they are. */
static inline struct sql_value sql_text(const char *text)
{
    return text ? (struct sql_value){SQL_TYPE_TEXT, .text = text} : SQL_NULL;
}

struct database;

struct database *database_create(void);
void database_free(struct database *database);

/* Takes a value for each of the table's columns. */
#define DATABASE_INSERT(database, table, ...) \
    database_insert(database, table, LIST_OF(struct sql_value, __VA_ARGS__))
void database_insert(struct database *database, enum sql_table table,
                     const struct sql_value *values, size_t count);
void database_run(struct database *database, const char *statements);
/* Runs an UPDATE until it changes no row. */
void database_repeat(struct database *database, const char *update);

/* Adds the indexes and the views, and copies the file to `out`, whose errors it leaves there. */
bool database_finish(struct database *database, FILE *out, struct error *error);
