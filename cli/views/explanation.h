/* Says in plain sentences why a row's two measures differ, and which to believe. */
#pragma once

#include "cli/views/rows.h"

/*
 * For a trace with samples alone, it says how far Weight can be trusted. NULL if there is nothing
 * to say. The caller frees it.
 */
char *explain_gap(const struct summary *summary, const struct row *row);

#define WHY_TICKS_DIFFER                                                                          \
    "Tick time is what GetProcessTimes and Task Manager report. Each clock tick goes, whole, to " \
    "whichever thread it interrupts, so short runs get nothing or far too much. It covers only "  \
    "threads with counts at both ends, so compare it with their CPU Usage over that span."
#define WHY_CYCLES_DIFFER                                                                         \
    "Cycles are what QueryProcessCycleTime reports. They cover the process's whole life, in the " \
    "trace or not, and are not time: their rate depends on the processor."
