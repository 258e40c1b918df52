/* A table of modules, functions or lines. It can be very long, so each row is made as it is read.
 */
#pragma once

#include "cli/report/report.h"

struct spot_row {
    const struct hotspot *spot;
    const struct process *process;
    int64_t rank; /* these two are for sorting */
    bool is_by_name;
};

struct spot_list {
    enum hotspot_kind kind;
    const struct spot_row *rows; /* in order; they are copied */
    size_t count;
    size_t limit;
    /* The report's main table has processes and a total. Any other is a process's detail. */
    bool is_main;
    bool shows_processes; /* to people too */
    int64_t unattributed;
};

struct table *spot_table_create(const struct report *report, const struct spot_list *list);
