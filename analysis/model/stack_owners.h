/* A stack record has its thread's PID, so it can stand in for a thread record that is missing. */
#pragma once

#include "analysis/model/machine.h"

/*
 * Reads the stacks, if the machine has threads without a process. For each that they give to a
 * process that the trace names, it appends a FACT_OWNER to `owners`, in time order.
 */
bool stack_owners_find(struct trace *trace, const struct machine *machine, UT_array *owners,
                       struct error *error);
