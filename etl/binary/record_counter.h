/* How many records of each kind a file holds, decoded or not. */
#pragma once

#include "etl/binary/kernel.h"
#include "etl/trace.h"

/* The kernel's records that one decoder has seen. Any thread can keep its own. Starts zeroed. */
struct hook_counts {
    uint64_t by_hook[UINT16_MAX + 1];
    bool has_sample_stacks;
    bool has_wait_stacks;
    /* A stack follows its event in the same buffer, and begins with that event's timestamp. */
    enum event_kind latest_kind; /* a sample or a switch; EVENT_KINDS at a buffer's start */
    uint64_t latest_timestamp;
};

ALWAYS_INLINE void hook_counts_add(struct hook_counts *counts, const struct record *record)
{
    enum event_kind kind = kernel_event_kind(record->hook);
    struct cursor in = cursor_over(record->payload);
    counts->by_hook[record->hook]++;
    if (kind == EVENT_SAMPLE || kind == EVENT_SWITCH) {
        counts->latest_kind = kind;
        counts->latest_timestamp = record->timestamp;
    } else if (kind == EVENT_STACK && cursor_u64(&in) == counts->latest_timestamp) {
        counts->has_sample_stacks |= counts->latest_kind == EVENT_SAMPLE;
        counts->has_wait_stacks |= counts->latest_kind == EVENT_SWITCH;
    }
}

void hook_counts_add_all(struct hook_counts *total, const struct hook_counts *part);

struct record_counter;

struct record_counter *record_counter_create(void);
void record_counter_free(struct record_counter *counter);

struct hook_counts *record_counter_hooks(struct record_counter *counter);
/* Takes whole records that are not the kernel's. Providers' names depend on their order. */
void record_counter_add_others(struct record_counter *counter, struct bytes records);

/* The display name of a hook, or NULL if it is not decoded. */
const char *kernel_hook_name(uint16_t hook);
/* For any other hook: its group, if that is known, and its number. The caller frees it. */
char *kernel_hook_description(uint16_t hook);
/* Adds `count` to the struct record_count with the formatted name, appending one if needed. */
void record_counts_add(UT_array *record_counts, uint64_t count, bool is_decoded, const char *format,
                       ...) PRINTF_LIKE(4);
/* Appends a struct record_count for each kind, and says in `info` which events have stacks. */
void record_counter_list(const struct record_counter *counter, UT_array *record_counts,
                         struct trace_info *info);
