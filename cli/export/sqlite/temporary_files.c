#include "cli/export/sqlite/temporary_files.h"

#include "base/macros.h"
#include "base/platform.h"

#include <errno.h>
#include <sqlite3.h>

struct temporary_file {
    sqlite3_file base;
    int descriptor;
    int64_t size;
};

static int latest_error;

static int fail(int code)
{
    latest_error = errno;
    return code;
}

int temporary_files_error(void)
{
    return latest_error;
}

static int close_file(sqlite3_file *base)
{
    platform_close(((struct temporary_file *)base)->descriptor);
    return SQLITE_OK;
}

static int read_file(sqlite3_file *base, void *buffer, int size, sqlite3_int64 offset)
{
    const struct temporary_file *file = (struct temporary_file *)base;
    int64_t count = platform_read_at(file->descriptor, (uint64_t)offset, buffer,
                                     (size_t)MAX(MIN(size, file->size - offset), 0));
    if (count < 0)
        return fail(SQLITE_IOERR_READ);
    memset((char *)buffer + count, 0, (size_t)(size - count));
    return count < size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int write_file(sqlite3_file *base, const void *bytes, int size, sqlite3_int64 offset)
{
    struct temporary_file *file = (struct temporary_file *)base;
    if (!platform_write_at(file->descriptor, (uint64_t)offset, bytes, (size_t)size))
        return fail(SQLITE_IOERR_WRITE);
    file->size = MAX(file->size, offset + size);
    return SQLITE_OK;
}

static int truncate_file(sqlite3_file *base, sqlite3_int64 size)
{
    struct temporary_file *file = (struct temporary_file *)base;
    file->size = MIN(file->size, size);
    return SQLITE_OK;
}

static int get_size(sqlite3_file *base, sqlite3_int64 *size)
{
    *size = ((struct temporary_file *)base)->size;
    return SQLITE_OK;
}

/* No other process can open the file, and it need not outlast a crash: so no locks and no syncs. */
static int do_nothing(sqlite3_file *base, int level)
{
    (void)base, (void)level;
    return SQLITE_OK;
}

static int is_locked(sqlite3_file *base, int *answer)
{
    (void)base;
    *answer = false;
    return SQLITE_OK;
}

static int control_file(sqlite3_file *base, int operation, void *argument)
{
    (void)base, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int get_sector_size(sqlite3_file *base)
{
    (void)base;
    return 4096;
}

static int get_guarantees(sqlite3_file *base)
{
    (void)base;
    return 0;
}

static int open_file(sqlite3_vfs *system, const char *name, sqlite3_file *base, int flags,
                     int *granted)
{
    static const sqlite3_io_methods methods = {
        .iVersion = 1,
        .xClose = close_file,
        .xRead = read_file,
        .xWrite = write_file,
        .xTruncate = truncate_file,
        .xSync = do_nothing,
        .xFileSize = get_size,
        .xLock = do_nothing,
        .xUnlock = do_nothing,
        .xCheckReservedLock = is_locked,
        .xFileControl = control_file,
        .xSectorSize = get_sector_size,
        .xDeviceCharacteristics = get_guarantees,
    };
    (void)system, (void)name;
    int descriptor = platform_open_temporary();
    *(struct temporary_file *)base =
        (struct temporary_file){{descriptor >= 0 ? &methods : NULL}, descriptor};
    if (granted)
        *granted = flags;
    return descriptor >= 0 ? SQLITE_OK : fail(SQLITE_CANTOPEN);
}

static int remove_file(sqlite3_vfs *system, const char *name, int syncs)
{
    (void)system, (void)name, (void)syncs;
    return SQLITE_OK;
}

static int has_file(sqlite3_vfs *system, const char *name, int flags, int *answer)
{
    (void)system, (void)name, (void)flags;
    *answer = false;
    return SQLITE_OK;
}

static int get_full_name(sqlite3_vfs *system, const char *name, int size, char *full)
{
    (void)system;
    snprintf(full, (size_t)size, "%s", name);
    return SQLITE_OK;
}

const char *temporary_files_register(void)
{
    static sqlite3_vfs system;
    if (system.zName)
        return system.zName;
    /* The usual one gives the clock and the rest. It is missing only if SQLite could not start. */
    system = *(sqlite3_vfs *)memory_check(sqlite3_vfs_find(NULL));
    system.zName = "etlcmp";
    system.szOsFile = sizeof(struct temporary_file);
    system.xOpen = open_file;
    system.xDelete = remove_file;
    system.xAccess = has_file;
    system.xFullPathname = get_full_name;
    sqlite3_vfs_register(&system, false);
    return system.zName;
}
