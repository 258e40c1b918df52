/* Fetches a file from a symbol server. */
#pragma once

#include "etl/trace.h"

enum download_result {
    DOWNLOAD_DONE,
    DOWNLOAD_ABSENT,      /* the server does not have the file */
    DOWNLOAD_FAILED,      /* this file could not be fetched */
    DOWNLOAD_UNREACHABLE, /* the server cannot be reached, so do not ask it again */
};

struct download {
    const char *server; /* the URL of the store */
    const char *name;   /* may hold any character: it is escaped */
    const char *key;
    struct progress progress;
};

extern const bool download_is_possible;

/*
 * On DOWNLOAD_DONE, sets `*file` to a temporary file that the caller closes. Otherwise sets
 * `error`.
 */
enum download_result download_pdb(const struct download *download, struct source **file,
                                  struct error *error);
