/* How a run's processes make up the rows that are matched between runs: programs and roles. */
#pragma once

#include "analysis/compare/run_record.h"

#define TOTAL_NAME "Total (non-idle)"

/* What one process adds to one row. It borrows from the record. */
struct row_part {
    const struct recorded_process *process;
    char *name;                    /* of the row, which Windows takes in any letter case */
    bool is_of_role;               /* which the selection names, so that it is judged by itself */
    const char *role;              /* may be NULL even then */
    const struct figures *figures; /* NULL for a service without threads */
    int64_t untagged;              /* as in struct unseen */
    bool is_instance;              /* and not the rest of a process that is selected in part */
    bool has_details;              /* those of the process are all the row's */
};

/* Summary tables leave out small rows, so a missing row does not make a total unknown. */
static inline struct figures row_total(struct figures sum)
{
    sum.lacks_cpu_usage = sum.lacks_weight = false;
    return sum;
}

/* An array of struct row_part. Idle is there only if the selection names it. */
UT_array row_parts_of(const struct run_record *record);
void row_parts_free(UT_array *parts);
