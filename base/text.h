/* Strings. All text inside the program is UTF-8; every char * returned here is the caller's. */
#pragma once

#include "base/array.h"
#include "base/macros.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TEXT_REPLACEMENT "\xEF\xBF\xBD" /* U+FFFD */

/*
 * Borrowed text in a file's own encoding. It ends at `size` or at a NUL. Most such text is never
 * shown, so it is decoded only when it is needed.
 */
struct raw_text {
    const uint8_t *bytes;
    uint32_t size;
    bool is_utf16; /* little-endian; otherwise UTF-8 */
};

/* Valid UTF-8, with U+FFFD for whatever could not be decoded. */
char *text_decode(struct raw_text raw);
/* A view of a terminated string, such as a file name, that may not be valid UTF-8. */
struct raw_text text_as_raw(const char *text);

/* NULL gives NULL. */
char *text_copy(const char *text);
char *text_format(const char *format, ...) PRINTF_LIKE(1);
char *text_vformat(const char *format, va_list arguments)
    __attribute__((format(PRINTF_DIALECT, 1, 0)));
/* Appends to `*text`, reallocating it. `*text` may be NULL. */
void text_append(char **text, const char *format, ...) PRINTF_LIKE(2);

/* Cuts `*rest` at the separator and returns the part before it. After the last, `*rest` is NULL. */
char *text_cut(char **rest, char separator);
/* The index of `word` in a list such as "a|b|c", or -1. */
int text_index_in(const char *alternatives, const char *word);
/* These take an array of char *. texts_free() frees the strings and the array. */
void texts_append(UT_array *texts, const char *const *copied, size_t count);
void texts_sort(UT_array *texts);
void texts_free(UT_array *texts);

/* The part after the last slash or backslash; a view into `path`. */
const char *text_base_name(const char *path);
/* A copy of what comes before that: the folder with its last separator, or "". */
char *text_folder_name(const char *path);
/* Ignores the case of ASCII letters. */
bool text_ends_with(const char *text, const char *suffix);
/* As strcmp(), but digits count as numbers, so that "run2" comes before "run10". */
int text_compare_numbered(const char *a, const char *b);
