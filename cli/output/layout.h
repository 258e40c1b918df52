/* Lays text out for a terminal. Whatever it writes has been made visible. */
#pragma once

#include "cli/output/document.h"

/* Writes whole lines. The first goes on from `column`, and the others start at `indent`. */
void layout_wrap(FILE *out, const char *text, size_t column, size_t indent);
void layout_table(FILE *out, struct table *table, const char *heading_style, const char *end_style);
void layout_record(FILE *out, struct table *record);
