/*
 * What the readers of event exports share: it puts rows back in time order, makes batches of them,
 * works out what the export does not state, and keeps count of what could not be used.
 */
#ifndef ETL_TEXT_COLLECTOR_H
#define ETL_TEXT_COLLECTOR_H

#include "etl/text/slice.h"
#include "etl/trace.h"

/* What is known of a file, from one pass to the next. Starts zeroed. */
struct export_metadata {
    struct trace_info *info;
    const struct trace_options *options;
    bool has_cpu_count;
    bool has_duration;
    bool has_inferred_interval;
};

struct collector;

struct collector *collector_create(struct export_metadata *metadata, uint32_t wanted);
void collector_free(struct collector *collector);

/* For an export whose header gives the count. */
void collector_set_cpus(struct collector *collector, uint32_t cpus);
bool collector_wants(const struct collector *collector, uint32_t kinds);
/* Names the row that the following calls are about. */
void collector_begin_row(struct collector *collector, uint64_t line);
void collector_count(struct collector *collector, struct slice kind, bool is_decoded);
/* These copy what they are given. A stack goes after the event before it. */
void collector_add_event(struct collector *collector, const struct event *event);
void collector_add_stack(struct collector *collector, const struct stack_event *stack);
void collector_add_fact(struct collector *collector, const struct fact *fact);
void collector_reject(struct collector *collector, bool was_switch, const char *format, ...)
    PRINTF_LIKE(3);

bool collector_is_full(const struct collector *collector);
/* Call it when full, and again and again once the file has ended. */
enum trace_step collector_deliver(struct collector *collector, bool has_ended, struct batch *batch);

void collector_add_diagnostics(const struct collector *collector, struct diagnostics *diagnostics);
void collector_list_counts(const struct collector *collector, UT_array *record_counts);

#endif
