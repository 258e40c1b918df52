/*
 * The readers of xperf dumps and tracerpt XML hand their rows to a collector. It sorts them by
 * time, makes batches, infers what the export does not state, and counts the rows that cannot be
 * used.
 */
#pragma once

#include "etl/text/slice.h"
#include "etl/trace.h"

/* What is known about an export. The reader owns it, and keeps it from one pass to the next. */
struct export_metadata {
    struct trace_info *info;
    const struct trace_options *options;
    bool has_cpu_count;
    bool has_duration;
};

struct collector;

/* A collector serves one pass. It borrows `metadata` and `record_counts`. */
struct collector *collector_create(struct export_metadata *metadata, uint32_t wanted,
                                   UT_array *record_counts);
void collector_free(struct collector *collector);

/* Sets the CPU count, for an export whose header states it. */
void collector_set_cpus(struct collector *collector, uint32_t cpus);
bool collector_wants(const struct collector *collector, uint32_t kinds);
/* Sets the line number that later rejections will report. */
void collector_begin_row(struct collector *collector, uint64_t line);
void collector_count(struct collector *collector, struct slice kind, bool is_decoded);
/* These copy their arguments. A stack is delivered after the event that was added before it. */
void collector_add_event(struct collector *collector, const struct event *event);
void collector_add_stack(struct collector *collector, const struct stack_event *stack);
void collector_add_fact(struct collector *collector, const struct fact *fact);
void collector_reject(struct collector *collector, bool was_switch, const char *format, ...)
    PRINTF_LIKE(3);

bool collector_is_full(const struct collector *collector);
/*
 * Makes the next batch. Call it when the collector is full and, once the file has ended, until it
 * returns TRACE_END.
 */
enum trace_step collector_deliver(struct collector *collector, bool has_ended, struct batch *batch);

void collector_add_diagnostics(const struct collector *collector, struct diagnostics *diagnostics);
