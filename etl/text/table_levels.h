/*
 * Tells a table's parent rows from their children. A row is under another if it has all of that
 * one's keys and more, so neither the order of the rows nor that of the columns matters.
 */
#pragma once

#include "base/map.h"
#include "etl/text/table_header.h"
#include "etl/totals.h"

enum {
    MAX_PARENT_STACK = 16 * 1024
};

struct level_row {
    uint32_t key_set;
    uint32_t child_key_set;
    uint64_t line;
    uint64_t count;
    int64_t time;
    double child_time; /* the total time of its children that have `child_key_set` */
};

/* The caller creates and frees `rows`. The rest starts zeroed. */
struct levels {
    /* struct level_row, by its keys in order, each ended by a line feed, which no cell can hold */
    struct map rows;
    size_t key_set_count;
    uint32_t key_sets[64]; /* each distinct set of keys that a row has, as a bit mask */
    bool has_stack_of_length[MAX_PARENT_STACK];
};

/* Rows with equal keys are added up. A key is NULL where its cell is empty. */
bool levels_add(struct levels *levels, char *const keys[TABLE_KEYS], uint64_t line, uint64_t count,
                int64_t time, struct error *error);
/* Appends a struct total for each distinct row. The caller owns their strings. */
bool levels_list(struct levels *levels, UT_array *totals, struct error *error);
