/* Fetches a file from a symbol server. */
#pragma once

#include "etl/trace.h"

enum download_result {
    DOWNLOAD_DONE,
    DOWNLOAD_ABSENT,      /* the server does not have the file */
    DOWNLOAD_REFUSED,     /* the reply is neither a PDB nor a compressed one */
    DOWNLOAD_FAILED,      /* this file could not be fetched */
    DOWNLOAD_UNREACHABLE, /* the server cannot be reached or is too slow, so do not ask it again */
};

struct download_limits {
    long slow_seconds; /* for a connection, and for a reply that is below the next rate */
    long least_kb_per_second;
    long total_seconds; /* for one file */
};

/* An hour is enough for the largest real PDBs, of about 4 GB, at 10 Mbit/s. */
#define USUAL_DOWNLOAD_LIMITS ((struct download_limits){30, 10, 3600})

struct download {
    const char *server; /* the URL of the store */
    const char *path;   /* within it; may hold any character, and all but the slashes are escaped */
    struct download_limits limits;
    struct progress progress;
};

extern const bool download_is_possible;

/*
 * On DOWNLOAD_DONE, sets `*file` to a temporary file that the caller closes. Otherwise sets
 * `error`.
 */
enum download_result download_pdb(const struct download *download, struct source **file,
                                  struct error *error);
/* Only asks whether the server has a file. A web page or a 4xx status counts as DOWNLOAD_ABSENT. */
enum download_result download_probe(const struct download *download, struct error *error);
