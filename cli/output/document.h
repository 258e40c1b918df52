/* What a command has to say, before it has a format. */
#pragma once

#include "base/diagnostics.h"
#include "cli/output/table.h"

#include <stdio.h>

enum {
    SCHEMA_VERSION = 1,
    TEXT_WIDTH = 100,
};

enum block_kind {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_ITEM,    /* a title with some sentences under it */
    BLOCK_COMMAND, /* a line to be copied, so it is never wrapped */
    BLOCK_TABLE,
    BLOCK_CHART, /* for a page: a title, and JSON that says what to draw */
};

struct block {
    enum block_kind kind;
    char *title;
    char *text;
    struct table *table;
    const char *attribute; /* of an item on a page; it has none unless `value` is set */
    char *value;
};

enum case_result {
    CASE_PASSED,
    CASE_FAILED,
    CASE_ERROR, /* it could not be judged */
    CASE_SKIPPED,
};

/* One thing that a gate judged. */
struct gate_case {
    enum case_result result;
    char *name;
    char *message;
    double time; /* the CPU time that was judged, in nanoseconds; 0 if none was */
};

struct document {
    char *title;
    UT_array blocks;
    struct table *csv_table; /* one of the blocks' */
    struct diagnostics diagnostics;
    const char *suite; /* the name of the cases together; CI systems match runs by it */
    UT_array cases;
};

/* Takes over the title. */
struct document *document_create(char *title);
void document_free(struct document *document);

void document_heading(struct document *document, const char *format, ...) PRINTF_LIKE(2);
void document_say(struct document *document, const char *format, ...) PRINTF_LIKE(2);
/* These take over what they are given. */
void document_item(struct document *document, char *title, char *text);
void document_command(struct document *document, char *command);
struct table *document_table(struct document *document, struct table *table);

/* An HTML attribute of the item that was just added. Takes over the value; NULL sets none. */
void document_attribute(struct document *document, const char *name, char *value);
/* Takes over the JSON, which must be fit to stand in a script element. */
void document_chart(struct document *document, const char *title, char *json);
/* Takes over the message. */
void document_case(struct document *document, enum case_result result, const char *name,
                   char *message, double time);

struct table *table_of_diagnostics(const struct diagnostics *diagnostics);

/* Each output format is one of these, in a file of its own. */
typedef void renderer(const struct document *document, FILE *out);

renderer render_text;
renderer render_json;
renderer render_csv;
renderer render_markdown;
renderer render_html;
renderer render_junit;
