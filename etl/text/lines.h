/* Reads a text file line by line, with LF, CRLF or CR line endings. */
#pragma once

#include "etl/text/decoding.h"
#include "etl/text/slice.h"

struct lines {
    struct decoding *decoding;
    uint64_t number;  /* of the latest line */
    bool has_newline; /* false if the latest line had no ending, as in a truncated file */

    UT_array text;
    size_t taken;
    size_t searched;
    char ending;
    bool is_exhausted;
};

enum line_step {
    LINE_READ,
    LINES_ENDED,
    LINES_FAILED,
};

void lines_start(struct lines *lines, const struct source *source, const char *encoding);
void lines_free(struct lines *lines);
/* The caller may change the line, which lasts until the next call. */
enum line_step lines_next(struct lines *lines, struct slice *line, struct error *error);
