#include "cli/export/sqlite/database.h"

#include "base/text.h"
#include "cli/export/sqlite/temporary_files.h"
#include "cli/output/visible.h"

#include <errno.h>
#include <sqlite3.h>

enum {
    APPLICATION_ID = 0x45544C63, /* "ETLc" */
    CACHE_KB = 8 * 1024,         /* of each of the two files, and of a sort */
    COPY_SIZE = 64 * 1024,
};

struct database {
    sqlite3 *connection;
    sqlite3_stmt *inserts[SQL_TABLES];
    bool has_failed;
    struct error error;
};

/* Takes the result of a call to SQLite, and returns whether all is still well. */
static bool check(struct database *database, int result)
{
    if (result == SQLITE_NOMEM)
        memory_exhausted();
    if (result == SQLITE_OK || result == SQLITE_DONE || database->has_failed)
        return !database->has_failed;
    database->has_failed = true;
    errno = temporary_files_error();
    return errno ? error_from_errno(&database->error, "cannot build the database in TMPDIR")
                 : error_set(&database->error, ERROR_SYSTEM, "cannot build the database: %s",
                             sqlite3_errmsg(database->connection));
}

void database_run(struct database *database, const char *statements)
{
    if (!database->has_failed)
        check(database, sqlite3_exec(database->connection, statements, NULL, NULL, NULL));
}

void database_repeat(struct database *database, const char *update)
{
    do
        database_run(database, update);
    while (!database->has_failed && sqlite3_changes(database->connection) > 0);
}

struct database *database_create(void)
{
    struct database *database = memory_alloc(1, sizeof *database);
    check(database,
          sqlite3_open_v2("export", &database->connection,
                          SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX,
                          temporary_files_register()));
    /* Builds of SQLite differ in their defaults, and these would change the file's bytes. */
    char *setup = text_copy("PRAGMA page_size = 4096; PRAGMA auto_vacuum = NONE;"
                            "PRAGMA secure_delete = ON; PRAGMA threads = 0;");
    text_append(&setup,
                "PRAGMA foreign_keys = OFF; PRAGMA temp_store = FILE;"
                "PRAGMA main.journal_mode = OFF; PRAGMA main.cache_size = -%d;"
                "PRAGMA temp.journal_mode = OFF; PRAGMA temp.cache_size = -%d;"
                "BEGIN; PRAGMA application_id = %d; PRAGMA user_version = %d;",
                CACHE_KB, CACHE_KB, APPLICATION_ID, SQL_SCHEMA_VERSION);
    for (enum sql_table table = 0; table < SQL_TABLES; table++)
        text_append(&setup, "CREATE TABLE %s %s;", schema_tables[table].name,
                    schema_tables[table].columns);
    database_run(database, setup);
    free(setup);
    return database;
}

void database_free(struct database *database)
{
    for (enum sql_table table = 0; table < SQL_TABLES; table++)
        sqlite3_finalize(database->inserts[table]);
    sqlite3_close(database->connection);
    free(database);
}

static void prepare_insert(struct database *database, enum sql_table table, size_t count)
{
    char *statement = text_format("INSERT INTO %s VALUES (", schema_tables[table].name);
    for (size_t i = 1; i <= count; i++)
        text_append(&statement, "?%c", i < count ? ',' : ')');
    check(database,
          sqlite3_prepare_v2(database->connection, statement, -1, &database->inserts[table], NULL));
    free(statement);
}

static int bind_value(sqlite3_stmt *statement, int column, struct sql_value value)
{
    switch (value.type) {
    case SQL_TYPE_INTEGER:
        return sqlite3_bind_int64(statement, column, value.integer);
    case SQL_TYPE_REAL:
        return sqlite3_bind_double(statement, column, value.real);
    case SQL_TYPE_TEXT:
        return sqlite3_bind_text(statement, column, visible_text(value.text), -1, free);
    default:
        return sqlite3_bind_null(statement, column);
    }
}

void database_insert(struct database *database, enum sql_table table,
                     const struct sql_value *values, size_t count)
{
    if (!database->inserts[table] && !database->has_failed)
        prepare_insert(database, table, count);
    sqlite3_stmt *statement = database->inserts[table];
    for (size_t i = 0; i < count && !database->has_failed; i++)
        check(database, bind_value(statement, (int)i + 1, values[i]));
    if (!database->has_failed && check(database, sqlite3_step(statement)))
        sqlite3_reset(statement);
}

static void copy_file(struct database *database, FILE *out)
{
    char block[COPY_SIZE];
    sqlite3_file *file;
    sqlite3_int64 size;
    if (!check(database, sqlite3_file_control(database->connection, "main",
                                              SQLITE_FCNTL_FILE_POINTER, &file)) ||
        !check(database, file->pMethods->xFileSize(file, &size)))
        return;
    for (int64_t at = 0; at < size && !ferror(out); at += COPY_SIZE) {
        int count = (int)MIN(size - at, COPY_SIZE);
        if (!check(database, file->pMethods->xRead(file, block, count, at)))
            return;
        fwrite(block, 1, (size_t)count, out);
    }
}

bool database_finish(struct database *database, FILE *out, struct error *error)
{
    database_run(database, schema_indexes);
    database_run(database, schema_views);
    database_run(database, "COMMIT");
    if (!database->has_failed)
        copy_file(database, out);
    if (database->has_failed)
        *error = database->error;
    return !database->has_failed;
}
