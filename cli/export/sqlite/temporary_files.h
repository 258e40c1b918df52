/*
 * An SQLite file system (VFS) in which every file is a new temporary one without a name. So SQLite
 * never sees a user's path, and leaves no file behind however the process ends.
 */
#pragma once

/* Registers it, and returns its name. */
const char *temporary_files_register(void);
/* The errno of the latest call on such a file that failed, or 0. */
int temporary_files_error(void);
