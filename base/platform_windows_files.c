/* Files and folders on Windows. */
#include "base/platform_windows.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <wchar.h>

enum {
    /* As on POSIX, an open file can still be written, replaced and removed. */
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    MAX_LONG_PATH = 32768,
    MAX_SHORT_PATH = MAX_PATH - 13, /* a folder must leave room for an 8.3 name */
    MAX_IO_SIZE = 1 << 24,
};

#define FILE_TIME_OF_1970 INT64_C(116444736000000000)

static int errno_of(DWORD code)
{
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_TOO_MANY_OPEN_FILES:
        return EMFILE;
    default:
        return EIO;
    }
}

/* Returns a Win32 call's result, and sets errno if the call failed. */
static bool succeeded(BOOL result)
{
    if (!result)
        errno = errno_of(GetLastError());
    return result;
}

/*
 * Converts a path to UTF-16, which the caller frees. A path too long for MAX_PATH is made absolute
 * and gets the extended-length prefix.
 */
static wchar_t *widen_path(const char *path)
{
    wchar_t *wide = windows_widen(path);
    wchar_t *full = memory_alloc(MAX_LONG_PATH, sizeof *full);
    DWORD length = GetFullPathNameW(wide, MAX_LONG_PATH, full, NULL);
    if (length > MAX_SHORT_PATH && length < MAX_LONG_PATH && wcsncmp(full, L"\\\\?\\", 4) != 0) {
        char *plain = windows_narrow(full);
        char *prefixed = plain[0] == '\\' ? text_format("\\\\?\\UNC%s", plain + 1)
                                          : text_format("\\\\?\\%s", plain);
        free(wide);
        wide = windows_widen(prefixed);
        free(prefixed);
        free(plain);
    }
    free(full);
    return wide;
}

static int open_file(const char *path, DWORD access, DWORD creation, DWORD flags)
{
    wchar_t *wide = widen_path(path);
    HANDLE handle = CreateFileW(wide, access, SHARE_ALL, NULL, creation, flags, NULL);
    bool is_open = succeeded(handle != INVALID_HANDLE_VALUE);
    free(wide);
    int file = is_open ? _open_osfhandle((intptr_t)handle, _O_BINARY | _O_NOINHERIT) : -1;
    if (is_open && file < 0)
        CloseHandle(handle);
    return file;
}

/* Opens a file or folder only to query it. Without backup semantics a folder cannot be opened. */
static int open_entry(const char *path)
{
    return open_file(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

int platform_open(const char *path)
{
    return open_file(path, GENERIC_READ, OPEN_EXISTING, 0);
}

int platform_open_temporary(void)
{
    static atomic_uint serial;
    wchar_t usual[MAX_PATH + 1];
    char *folder = platform_variable("TMPDIR");
    if (!folder && !succeeded(GetTempPathW(COUNT_OF(usual), usual) > 0))
        return -1;
    if (!folder)
        folder = windows_narrow(usual);
    int file;
    do {
        char *path = text_format("%s/etlcmp-%lu-%u.tmp", folder, GetCurrentProcessId(),
                                 atomic_fetch_add(&serial, 1));
        file = open_file(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                         FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
        free(path);
    } while (file < 0 && errno == EEXIST);
    free(folder);
    return file;
}

void platform_close(int file)
{
    if (file > PLATFORM_STANDARD_INPUT)
        _close(file);
}

bool platform_status(int file, struct file_status *status)
{
    HANDLE handle = windows_handle(file);
    FILE_BASIC_INFO basic;
    FILE_STANDARD_INFO standard;
    BY_HANDLE_FILE_INFORMATION info;
    *status = (struct file_status){FILE_STREAM};
    if (GetFileType(handle) != FILE_TYPE_DISK)
        return true;
    if (!succeeded(
            GetFileInformationByHandleEx(handle, FileBasicInfo, &basic, sizeof basic) &&
            GetFileInformationByHandleEx(handle, FileStandardInfo, &standard, sizeof standard)))
        return false;
    status->kind = standard.Directory ? FILE_FOLDER : FILE_REGULAR;
    status->size = (uint64_t)standard.EndOfFile.QuadPart;
    status->modified_ns =
        (int64_t)((uint64_t)(basic.LastWriteTime.QuadPart - FILE_TIME_OF_1970) * 100);
    if (GetFileInformationByHandle(handle, &info))
        status->id = (struct file_id){info.dwVolumeSerialNumber,
                                      (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow};
    return true;
}

bool platform_path_status(const char *path, struct file_status *status)
{
    int file = open_entry(path);
    bool is_known = file >= 0 && platform_status(file, status);
    platform_close(file);
    return is_known;
}

static OVERLAPPED place_at(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

/* A negative offset reads at the file's own position. */
int64_t system_read(int file, int64_t offset, char *buffer, size_t size)
{
    size_t done = 0;
    for (DWORD count = 1; done < size && count > 0; done += count) {
        OVERLAPPED place = place_at((uint64_t)offset + done);
        if (ReadFile(windows_handle(file), buffer + done, (DWORD)MIN(size - done, MAX_IO_SIZE),
                     &count, offset < 0 ? NULL : &place))
            continue;
        if (GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE)
            break;
        errno = errno_of(GetLastError());
        return -1;
    }
    return (int64_t)done;
}

bool system_write(int file, int64_t offset, const char *bytes, size_t size)
{
    DWORD count;
    for (size_t done = 0; done < size; done += count) {
        OVERLAPPED place = place_at((uint64_t)offset + done);
        if (!succeeded(WriteFile(windows_handle(file), bytes + done,
                                 (DWORD)MIN(size - done, MAX_IO_SIZE), &count,
                                 offset < 0 ? NULL : &place)))
            return false;
    }
    return true;
}

/* Junctions count as links. Other reparse points, such as OneDrive folders, do not. */
bool platform_is_link(const char *path)
{
    WIN32_FIND_DATAW entry;
    wchar_t *wide = widen_path(path);
    HANDLE search = FindFirstFileW(wide, &entry);
    free(wide);
    return search != INVALID_HANDLE_VALUE && FindClose(search) &&
           (entry.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
           IsReparseTagNameSurrogate(entry.dwReserved0);
}

bool platform_remove(const char *path)
{
    wchar_t *wide = widen_path(path);
    bool is_removed = succeeded(DeleteFileW(wide));
    free(wide);
    return is_removed;
}

bool platform_list_folder(const char *path, UT_array *names)
{
    WIN32_FIND_DATAW entry;
    bool has_slash = text_ends_with(path, "/") || text_ends_with(path, "\\");
    char *pattern = text_format("%s%s*", path, has_slash ? "" : "\\");
    wchar_t *wide = widen_path(pattern);
    HANDLE search = FindFirstFileW(wide, &entry);
    bool is_open = succeeded(search != INVALID_HANDLE_VALUE);
    for (bool has_more = is_open; has_more; has_more = FindNextFileW(search, &entry)) {
        if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
            *(char **)array_push(names) = windows_narrow(entry.cFileName);
    }
    free(wide);
    free(pattern);
    return is_open && FindClose(search);
}

/* No path names a descriptor on Windows, so only the standard streams' own files can be meant. */
bool platform_open_inherited(const char *path, FILE **stream)
{
    const int standard[] = {_fileno(stdout), _fileno(stderr)};
    *stream = NULL;
    for (size_t i = 0; i < COUNT_OF(standard); i++) {
        struct file_status status;
        struct file_status wanted;
        if (standard[i] >= 0 && platform_status(standard[i], &status) &&
            status.kind == FILE_REGULAR && platform_path_status(path, &wanted) &&
            file_id_equals(status.id, wanted.id)) {
            *stream = _fdopen(_dup(standard[i]), "wb");
            return *stream != NULL;
        }
    }
    return true;
}

/* The C library reports a closed pipe as EINVAL, so any failed write to a pipe counts. */
bool platform_is_closed_pipe(FILE *stream)
{
    return GetFileType(windows_handle(_fileno(stream))) == FILE_TYPE_PIPE;
}

bool system_make_folder(const char *path)
{
    wchar_t *wide = widen_path(path);
    bool is_made = succeeded(CreateDirectoryW(wide, NULL));
    free(wide);
    return is_made;
}

char *system_writable_target(const char *path)
{
    int file = open_file(path, GENERIC_WRITE, OPEN_EXISTING, 0);
    if (file < 0)
        return NULL;
    wchar_t *real = memory_alloc(MAX_LONG_PATH, sizeof *real);
    DWORD length = GetFinalPathNameByHandleW(windows_handle(file), real, MAX_LONG_PATH, 0);
    /* Some drivers, such as those of RAM disks, cannot give the final path. */
    char *target = length > 0 && length < MAX_LONG_PATH ? windows_narrow(real) : text_copy(path);
    free(real);
    platform_close(file);
    return target;
}

static FILE *open_stream(const char *path, DWORD creation)
{
    int file = open_file(path, GENERIC_WRITE, creation, 0);
    FILE *stream = file < 0 ? NULL : _fdopen(file, "wb");
    if (!stream)
        platform_close(file);
    return stream;
}

FILE *system_open_device(const char *path)
{
    if (!platform_is_folder(path))
        return open_stream(path, OPEN_EXISTING);
    errno = EISDIR;
    return NULL;
}

/* A new file inherits its permissions from the folder, so `target` is not needed. */
FILE *system_create(const char *path, const char *target)
{
    (void)target;
    return open_stream(path, CREATE_NEW);
}

/* An open that shares nothing fails while the writer has the file open. */
void platform_remove_abandoned(const char *path)
{
    wchar_t *wide = widen_path(path);
    HANDLE handle =
        CreateFileW(wide, DELETE, 0, NULL, OPEN_EXISTING, FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (handle != INVALID_HANDLE_VALUE)
        CloseHandle(handle);
    free(wide);
}

bool system_replace(const char *path, const char *target)
{
    wchar_t *from = widen_path(path);
    wchar_t *to = widen_path(target);
    bool is_moved = succeeded(MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING));
    free(from);
    free(to);
    return is_moved;
}
