/* From another encoding to UTF-8, through libxml2. */
#pragma once

#include <libxml/encoding.h>
#include <libxml/tree.h>
#include <stdbool.h>

/* Initialises libxml2. Call it once, before any thread is started. */
void transcode_prepare(void);
/* Keeps libxml2 from printing each byte that it cannot convert, on the calling thread. */
void transcode_mute_errors(void);

/* NULL if the encoding is not known. Close it with xmlCharEncCloseFunc(). */
xmlCharEncodingHandler *transcode_open(const char *encoding);

/*
 * Consumes `in`, and appends it to `out` as UTF-8. Unless `is_last`, an incomplete last character
 * stays in `in`. An invalid code unit becomes the byte 0xFF, so that UTF-8 validation finds it
 * later.
 */
void transcode(xmlCharEncodingHandler *converter, xmlBuffer *in, xmlBuffer *out, bool is_last);
