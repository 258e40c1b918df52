/* The gate that holds one run to fixed limits. */
#pragma once

#include "analysis/compare/obstacles.h"

struct budget {
    char *pattern; /* of the processes that it covers; NULL for the whole selection */
    bool is_percent;
    double percent;
    int64_t time;
};

struct budget_gate {
    UT_array budgets; /* struct budget; may be empty */
    enum percent_of percent_of;
    double allowed_loss;
};

/* From the mildest to the one that outranks the rest. */
enum budget_state {
    BUDGET_WITHIN,
    BUDGET_UNFIT,
    BUDGET_EXCEEDED,
};

enum unfit_reason {
    UNFIT_NONE,
    UNFIT_NO_MATCH,
    UNFIT_OBSTACLES,
    UNFIT_UNKNOWN_RANGE,
    UNFIT_UNKNOWN_USAGE, /* of one of its processes */
    UNFIT_NOT_HELD,      /* a saved summary may lack some of its processes */
};

struct budget_result {
    enum budget_state state;
    enum unfit_reason reason; /* why it is unfit */
    bool has_time;
    int64_t time;   /* CPU Usage or, if the run has none, Weight */
    double percent; /* NAN if it is unknown */
};

enum run_status {
    STATUS_OK,
    STATUS_PARTIAL, /* it has faults */
    STATUS_UNFIT,
    STATUS_ERROR, /* there is no record of it */
};

/* Fills in one result for each budget. */
enum run_status budget_gate_judge(const struct budget_gate *gate, const struct run_record *record,
                                  struct budget_result *results);
/* For a result with UNFIT_OBSTACLES. They borrow from the record. */
struct obstacles budget_obstacles(const struct budget_gate *gate, const struct budget *budget,
                                  const struct run_record *record);
/* Of a run with this status and these results, which may be NULL. */
enum budget_state budget_gate_state(const struct budget_gate *gate, enum run_status status,
                                    const struct budget_result *results);
/* What is 100% of the measure that the gate judges. 0 if that is unknown. */
double budget_percent_base(const struct budget_gate *gate, const struct run_record *record);
