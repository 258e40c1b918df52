/* What the platform module's shared files and each system's own file ask of one another. */
#ifndef BASE_PLATFORM_SYSTEM_H
#define BASE_PLATFORM_SYSTEM_H

#include "base/platform.h"

/* As platform_read_at(), but a negative offset reads at the file's own position. */
int64_t system_read(int file, int64_t offset, char *buffer, size_t size);
bool system_make_folder(const char *path);
/* The existing file that `path` leads to, or NULL if it may not be written. The caller frees it. */
char *system_writable_target(const char *path);
FILE *system_open_device(const char *path);
/* Fails if the file exists. It is fit to replace `model`, and can be removed while it is open. */
FILE *system_create(const char *path, const char *target);
/* In one step, so that `target` is never missing or half written. */
bool system_replace(const char *path, const char *target);
bool system_supports_ansi(FILE *stream);

/* Removes every open draft. It may be called from a signal handler. */
void remove_temporary_files(void);

#endif
