/* A run's host, date and tags, in a table. */
#pragma once

#include "analysis/compare/labels.h"
#include "cli/output/table.h"

/* ISO 8601 for programs, and to the minute for people. Both are unknown for 0. */
struct cell cell_start_time(int64_t filetime);
struct cell cell_date(int64_t filetime);

/* "tags", for JSON. It borrows the keys. */
struct table *tags_record(const UT_array *tags);

/* JSON has the tags as an object under the row, so only CSV has a column of them for programs. */
void columns_add_labels(struct table *table, bool is_for_people, bool is_csv);
/* For a row_maker. */
void cells_add_labels(struct table *table, const struct run_labels *labels);
