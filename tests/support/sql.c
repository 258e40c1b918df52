#include "tests/support/sql.h"

#include <sqlite3.h>

const char *exported_database(const char *trace, const char *options)
{
    static int count;
    const char *path = scratch_path(FORMAT("%d.db", ++count));
    assert_status(run_shell("set -f; \"$0\" export \"$1\" --format sqlite -o \"$2\" $3", trace,
                            path, options),
                  EXITED_DONE);
    return path;
}

static void append_cell(UT_array *text, const char *cell, bool is_last)
{
    const char *parts[] = {cell ? cell : "NULL", is_last ? "\n" : " | "};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        array_append(text, parts[i], strlen(parts[i]));
}

const char *sql_table(const char *database, const char *query)
{
    sqlite3 *connection;
    sqlite3_stmt *statement;
    if (sqlite3_open_v2(database, &connection, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK ||
        sqlite3_prepare_v2(connection, query, -1, &statement, NULL) != SQLITE_OK)
        FAIL("%s, in: %s", sqlite3_errmsg(connection), query);
    UT_array text = ARRAY_OF(char);
    int columns = sqlite3_column_count(statement);
    for (int i = 0; i < columns; i++)
        append_cell(&text, sqlite3_column_name(statement, i), i == columns - 1);
    while (sqlite3_step(statement) == SQLITE_ROW) {
        for (int i = 0; i < columns; i++)
            append_cell(&text, (const char *)sqlite3_column_text(statement, i), i == columns - 1);
    }
    if (sqlite3_finalize(statement) != SQLITE_OK)
        FAIL("%s, in: %s", sqlite3_errmsg(connection), query);
    sqlite3_close(connection);
    array_push(&text);
    return keep(array_first(&text));
}

const char *sql_rows(const char *database, const char *query)
{
    return after_lines(sql_table(database, query), 1);
}

double sql_number(const char *database, const char *query)
{
    char *end;
    const char *rows = sql_rows(database, query);
    double number = strtod(rows, &end);
    if (end == rows || strcmp(end, "\n") != 0)
        FAIL("\"%s\" is not one number, from: %s", rows, query);
    return number;
}
