/*
 * The rows that etlcmp adds to its own dumps, for what a gate must know and xperf's rows cannot
 * say. Times are in microseconds, as in every row.
 */
#pragma once

#include "etl/text/collector.h"
#include "etl/text/fields.h"

#define OWN_ROW_PREFIX "etlcmp-"
#define TRACE_ROW OWN_ROW_PREFIX "Trace"
#define TRACE_ROW_COLUMNS "TimeStamp, EndTime, StopTime, CPUs, MHz, UnreadPerMillion, Model"
#define WARNING_ROW OWN_ROW_PREFIX "Warning"
#define WARNING_ROW_COLUMNS "TimeStamp, Code, IsFault, Message"
/* One CPU's events may be missing from here to its next. */
#define GAP_ROW OWN_ROW_PREFIX "Gap"
#define GAP_ROW_COLUMNS "TimeStamp, CPU"

/* What one pass has read of them. */
struct own_rows {
    int64_t end; /* of the range that was exported; 0 if unknown */
    double unread_share;
    struct diagnostics diagnostics; /* those of the trace that was exported */
};

/* Takes a row whose name has OWN_ROW_PREFIX. One of a kind that it does not know is ignored. */
void own_rows_read(struct own_rows *rows, const struct fields *fields, struct collector *collector,
                   struct trace_info *info);
