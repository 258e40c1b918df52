/* Every call that differs between operating systems. Failures leave their cause in errno. */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#ifdef _WIN32
#define PLATFORM_IS_WINDOWS true
#define PLATFORM_SEPARATORS "/\\"
#define PLATFORM_HOME_VARIABLE "USERPROFILE"
#define PLATFORM_CACHE_VARIABLE "LOCALAPPDATA"
#else
#define PLATFORM_IS_WINDOWS false
#define PLATFORM_SEPARATORS "/"
#define PLATFORM_HOME_VARIABLE "HOME"
#define PLATFORM_CACHE_VARIABLE "XDG_CACHE_HOME"
#endif

/* Files are read and written through descriptors. Functions that open one return -1 on failure. */
enum {
    PLATFORM_STANDARD_INPUT = 0
};

enum file_kind {
    FILE_REGULAR,
    FILE_FOLDER,
    FILE_STREAM, /* a pipe, terminal or device: it cannot be read twice */
};

/* The same under all of a file's names. */
struct file_id {
    uint64_t volume;
    uint64_t index; /* 0 if the file system gives none */
};

static inline bool file_id_equals(struct file_id a, struct file_id b)
{
    return a.index != 0 && a.index == b.index && a.volume == b.volume;
}

struct file_status {
    enum file_kind kind;
    uint64_t size;
    int64_t modified_ns;
    struct file_id id;
};

int platform_open(const char *path);
/*
 * Creates a file in TMPDIR or the system's temporary folder. It is deleted however the process
 * ends.
 */
int platform_open_temporary(void);
void platform_close(int file);
bool platform_status(int file, struct file_status *status);
bool platform_path_status(const char *path, struct file_status *status);
bool platform_exists(const char *path);
bool platform_is_folder(const char *path);
bool platform_is_same_file(const char *a, const char *b);
/* Both read `size` bytes, or fewer at the end of the file. They return the count, or -1. */
int64_t platform_read(int file, void *buffer, size_t size);
int64_t platform_read_at(int file, uint64_t offset, void *buffer, size_t size);
bool platform_write(int file, const void *bytes, size_t size);
bool platform_write_at(int file, uint64_t offset, const void *bytes, size_t size);
bool platform_is_link(const char *path);
bool platform_remove(const char *path);
/* Appends the names of the folder's entries, in no order, as char * that the caller frees. */
bool platform_list_folder(const char *path, UT_array *names);
/* Makes the folder and any missing parents. */
bool platform_make_folders(const char *path);
/*
 * If the process was started with `path` open for writing, as /dev/stdout is, sets `*stream` to a
 * new stream that writes where that descriptor does. Otherwise it sets NULL. It fails if the
 * process has opened the file itself: /dev/fd/3 can be the trace that it is reading.
 */
bool platform_open_inherited(const char *path, FILE **stream);
/* After a failed write: whether the stream is a pipe whose reader has gone. */
bool platform_is_closed_pipe(FILE *stream);

/*
 * An output file that is written atomically. The bytes go to a temporary file, which replaces
 * `path` on commit, and is removed if the process exits or is interrupted before that. Devices and
 * pipes are written directly.
 */
struct atomic_file;
/*
 * The temporary file is named ".TARGET", this infix, and a unique suffix. Only SIGKILL can leave
 * one behind.
 */
#define TEMPORARY_INFIX ".etlcmp-"
struct atomic_file *atomic_file_open(const char *path);
FILE *atomic_file_stream(const struct atomic_file *file);
/* Both close the stream and free their argument. */
bool atomic_file_commit(struct atomic_file *file);
void atomic_file_discard(struct atomic_file *file);
/* Removes a temporary file, unless the process that writes it is still running, on any host. */
void platform_remove_abandoned(const char *path);

/*
 * Call this once, first, with main()'s arguments. It makes the arguments, file names and the
 * terminal UTF-8 in any locale, makes the standard streams binary, and turns a closed pipe into a
 * write error. Standard error may then be buffered: flush it after each message.
 */
void platform_start(int *count, char ***words);
/* Removes uncommitted output files and ends the process at once. Any thread may call it. */
_Noreturn void platform_exit_now(int status);
/* A copy of an environment variable, for the caller to free. NULL if it is unset or empty. */
char *platform_variable(const char *name);
bool platform_is_terminal(FILE *stream);
bool platform_wants_colour(FILE *stream);
int64_t platform_milliseconds(void);
unsigned platform_cpu_count(void);
