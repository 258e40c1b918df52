/*
 * The one writer of JSON, for results, charts and exports. It streams, so a long array takes no
 * memory. Text becomes valid UTF-8 with its control characters escaped.
 */
#pragma once

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum json_style {
    JSON_INDENTED,
    JSON_LINES,   /* compact, but each item of an array in the outermost object has its own line */
    JSON_IN_HTML, /* compact, and with nothing that could end a script element */
};

struct json_writer {
    FILE *out; /* NULL to keep the text in memory */
    enum json_style style;
    UT_array text;
    size_t depth;
    bool has_member;  /* the innermost object or array is not empty */
    uint64_t written; /* bytes, to `out` */
};

#define JSON_WRITER(out, style) ((struct json_writer){out, style, ARRAY_OF(char)})

/* Writes what is left. Without a file it returns the text instead, for the caller to free. */
char *json_writer_finish(struct json_writer *json);

/* `bracket` is an object's or an array's. `key` is NULL at the top level and in an array. */
void json_open(struct json_writer *json, const char *key, const char *bracket);
void json_close(struct json_writer *json, const char *bracket);
void json_write_text(struct json_writer *json, const char *key, const char *text);
/* For a text that is too long to keep in memory. Each part must be whole characters. */
void json_open_text(struct json_writer *json, const char *key);
void json_add_text(struct json_writer *json, const char *part);
void json_close_text(struct json_writer *json);
/* A number, true, false or null, which is written as it is. */
void json_write_literal(struct json_writer *json, const char *key, const char *literal);
