/* Finds the traces and saved summaries in a folder, at any depth. */
#pragma once

#include "cli/input/file_list.h"

/* Appends their paths in order, as char *, and notes what it skips in the list's diagnostics. */
void folder_search(struct file_list *list, const char *top, UT_array *paths);
/* Whether the name ends as those of traces and their archives do. */
bool has_trace_extension(const char *path);
