/* From another encoding to UTF-8, through libxml2. */
#ifndef BASE_TRANSCODE_H
#define BASE_TRANSCODE_H

#include <libxml/encoding.h>
#include <libxml/tree.h>
#include <stdbool.h>

/* Call it once, before there are threads. */
void transcode_prepare(void);
/* Keeps libxml2 from printing each byte that it cannot convert, on the calling thread. */
void transcode_mute_errors(void);

/*
 * Moves `in` to the end of `out`, but for a last character that may not be whole yet. A unit that
 * is no character becomes the byte 0xFF, which is not UTF-8 either.
 */
void transcode(xmlCharEncodingHandler *converter, xmlBuffer *in, xmlBuffer *out, bool is_last);

#endif
