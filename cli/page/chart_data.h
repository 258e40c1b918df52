/* The JSON behind a chart, which the scripts in this folder draw. */
#pragma once

#include "cli/output/document.h"
#include "cli/output/json_writer.h"

/* Opens the chart's object. */
struct json_writer chart_start(void);
/* Closes it, and adds the chart. `kind` is its name in the table in main.js. */
void chart_finish(struct json_writer *json, struct document *document, const char *title,
                  const char *kind);
/* For a chart that draws an earlier one's data. */
void chart_without_data(struct document *document, const char *title, const char *kind);

/* Text is made visible, and shortened if it is very long. The second frees its text. */
void chart_text(struct json_writer *json, const char *key, const char *text);
void chart_taking(struct json_writer *json, const char *key, char *text);
/* For a name that is searched, and so is shortened only far beyond any real one's length. */
void chart_whole_text(struct json_writer *json, const char *key, const char *text);
void chart_integer(struct json_writer *json, const char *key, int64_t integer);
void chart_number(struct json_writer *json, const char *key, double number);
void chart_flag(struct json_writer *json, const char *key, bool flag);
/* Nanoseconds, as milliseconds. The second writes null for one that is not known. */
void chart_time(struct json_writer *json, const char *key, double time);
void chart_time_if(struct json_writer *json, const char *key, bool is_known, double time);
