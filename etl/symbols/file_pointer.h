/* A symbol store's file.ptr, which stands in for a file that is kept elsewhere. */
#pragma once

#include "base/error.h"

/*
 * The path of the file that it points to, which exists. The caller frees it. NULL if there is none,
 * with the reason in `error`.
 */
char *file_pointer_follow(const char *path, struct error *error);
