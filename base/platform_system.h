/*
 * Internal to base/platform*.c. The POSIX and Windows files each implement the system_ functions.
 */
#pragma once

#include "base/platform.h"

/* As platform_read_at(), but a negative offset reads at the file's own position. */
int64_t system_read(int file, int64_t offset, char *buffer, size_t size);
/* Likewise for platform_write_at(). */
bool system_write(int file, int64_t offset, const char *bytes, size_t size);
bool system_make_folder(const char *path);
/*
 * Resolves links in an existing path. Returns NULL if the file is not writable. The caller frees
 * it.
 */
char *system_writable_target(const char *path);
FILE *system_open_device(const char *path);
/*
 * Creates a file, and fails if it exists. On POSIX it gets the permissions of `target`, which it
 * will replace. It can be removed while it is open, but not by platform_remove_abandoned(). After
 * EEXIST, try another name.
 */
FILE *system_create(const char *path, const char *target);
/* Renames `path` to `target` atomically, so that `target` is never missing or half written. */
bool system_replace(const char *path, const char *target);
bool system_supports_ansi(FILE *stream);

/* Removes the temporary file of every uncommitted output. A signal handler may call it. */
void remove_temporary_files(void);
