/* Works on many files at once, with one thread for each. */
#pragma once

#include "cli/input/request.h"

typedef void file_work(void *context, size_t index);

/*
 * Calls `work` once for each index below `count`, from the threads that --jobs allows, and shows
 * the progress under `label`. It first gives the request the threads that are left for each file.
 */
void each_file(const struct arguments *arguments, struct input_request *request, const char *label,
               size_t count, file_work *work, void *context);
