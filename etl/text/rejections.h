/* The rows of a text file that could not be read. */
#pragma once

#include "base/diagnostics.h"

#include <stdint.h>

/* Starts zeroed. Release `first` with free(). */
struct rejections {
    uint64_t count;
    char *first; /* "line 7: cause" */
};

void rejections_add(struct rejections *rejections, uint64_t line, const char *cause);
void rejections_warn(const struct rejections *rejections, struct diagnostics *diagnostics);
