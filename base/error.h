/* Why an operation failed, in words for the user: the place, the cause and the way out. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"
#include "base/settings.h"

enum error_kind {
    ERROR_USAGE,       /* the request itself is wrong */
    ERROR_SYSTEM,      /* a file could not be opened, read or written */
    ERROR_MALFORMED,   /* the bytes are not what they should be */
    ERROR_UNSUPPORTED, /* the input is valid, but its kind or size is not handled */
    ERROR_UNFIT,       /* the input is readable, but cannot answer the question */
};

struct error {
    enum error_kind kind;
    /* It does not name the file, which the caller adds. It may quote text from the trace. */
    char message[2048];
};

/* Returns false, so that a failing function can end with `return error_set(...)`. */
bool error_set(struct error *error, enum error_kind kind, const char *format, ...) PRINTF_LIKE(3);
/* Sets "ACTION: the text of errno", and returns false. */
bool error_from_errno(struct error *error, const char *action);
/* Puts "PLACE: " before the message, and returns false. */
bool error_locate(struct error *error, const char *place);
