#include "etl/text/collector.h"

#include "etl/binary/record_counter.h"
#include "etl/format/reader.h"
#include "etl/text/rejections.h"

#include <inttypes.h>

enum {
    REORDER_ROWS = 4096, /* how far out of order a row can be */
    MAX_KINDS = 200,
    ROWS_TO_SEE_ALL_CPUS = 50 * 1000,
};

struct item {
    struct event event; /* for a fact, only `event.time` is set */
    struct fact *fact;
};

struct collector {
    struct export_metadata *metadata;
    uint32_t wanted;
    uint64_t line;
    uint64_t records;
    UT_array *counts; /* struct record_count */

    UT_array pending; /* struct item, in time order */
    int64_t delivered_until;
    int64_t previous_event; /* the time of the last event added, in the file's order */
    int64_t latest_event;
    int64_t latest_row;
    UT_array events;
    UT_array facts;
    UT_array delivered; /* struct item: the latest batch points into these */
    struct span sampled;

    struct rejections rejections;
    uint64_t lost_switches;
    uint64_t lost_switches_seen[TRACE_MAX_CPUS];
    uint32_t cpus;
    /* The record count at which to restart the pass with more CPUs. 0 if no restart is needed. */
    uint64_t restart_after;
};

struct collector *collector_create(struct export_metadata *metadata, uint32_t wanted,
                                   UT_array *record_counts)
{
    struct collector *collector = memory_alloc(1, sizeof *collector);
    collector->metadata = metadata;
    collector->wanted = wanted;
    collector->counts = record_counts;
    collector->pending = ARRAY_OF(struct item);
    collector->events = ARRAY_OF(struct event);
    collector->facts = ARRAY_OF(struct fact);
    collector->delivered = ARRAY_OF(struct item);
    collector->sampled = NOT_SAMPLED;
    collector->cpus = metadata->info->cpus;
    collector->delivered_until = -TIME_LIMIT;
    return collector;
}

static void clear_items(UT_array *items)
{
    ARRAY_EACH (const struct item, item, items) {
        free(item->fact);
        if (item->event.kind == EVENT_STACK)
            free((void *)item->event.stack);
    }
    array_truncate(items, 0);
}

void collector_free(struct collector *collector)
{
    if (!collector)
        return;
    clear_items(&collector->pending);
    clear_items(&collector->delivered);
    array_free(&collector->pending);
    array_free(&collector->events);
    array_free(&collector->facts);
    array_free(&collector->delivered);
    free(collector->rejections.first);
    free(collector);
}

void collector_set_cpus(struct collector *collector, uint32_t cpus)
{
    collector->metadata->has_cpu_count = true;
    collector->cpus = MAX(collector->cpus, cpus);
    collector->restart_after = collector->cpus > collector->metadata->info->cpus;
}

bool collector_wants(const struct collector *collector, uint32_t kinds)
{
    return collector->wanted & kinds;
}

void collector_begin_row(struct collector *collector, uint64_t line)
{
    collector->line = line;
}

void collector_count(struct collector *collector, struct slice kind, bool is_decoded)
{
    collector->records++;
    if (!collector_wants(collector, WANT_RECORD_COUNTS))
        return;
    if (array_count(collector->counts) < MAX_KINDS || is_decoded)
        record_counts_add(collector->counts, 1, is_decoded, "%.*s", SLICE_QUOTED(kind));
    else
        record_counts_add(collector->counts, 1, false, "Others");
}

void collector_reject(struct collector *collector, bool was_switch, const char *format, ...)
{
    collector->lost_switches += was_switch;
    va_list arguments;
    va_start(arguments, format);
    char *cause = text_vformat(format, arguments);
    va_end(arguments);
    rejections_add(&collector->rejections, collector->line, cause);
    free(cause);
}

static void insert(struct collector *collector, struct item item)
{
    struct item *place = array_push(&collector->pending);
    struct item *first = array_first(&collector->pending);
    for (; place > first && place[-1].event.time > item.event.time; place--)
        *place = place[-1];
    *place = item;
}

static bool check_cpu(struct collector *collector, const struct event *event)
{
    uint32_t limit = collector->metadata->has_cpu_count ? collector->cpus : TRACE_MAX_CPUS;
    if (event->cpu < collector->cpus || (event->cpu == CPU_UNKNOWN && event->kind == EVENT_READY))
        return true;
    if (event->cpu >= limit) {
        collector_reject(collector, event->kind == EVENT_SWITCH,
                         "its CPU is past the limit of %" PRIu32, limit);
        return false;
    }
    collector->cpus = event->cpu + 1U;
    if (!collector->restart_after)
        collector->restart_after = 2 * collector->records + ROWS_TO_SEE_ALL_CPUS;
    return true;
}

void collector_add_event(struct collector *collector, const struct event *event)
{
    if (event->time < collector->delivered_until) {
        collector_reject(collector, event->kind == EVENT_SWITCH,
                         "it is far out of time order; were the rows sorted?");
        return;
    }
    if (!check_cpu(collector, event))
        return;
    collector->previous_event = event->time;
    collector->latest_event = MAX(collector->latest_event, event->time);
    if (event->kind == EVENT_SWITCH) {
        /*
         * After one rejected switch, the next one's old thread does not match, which shows the
         * loss. Two rejected switches can cancel out, so add an explicit gap.
         */
        if (collector->lost_switches - collector->lost_switches_seen[event->cpu] > 1)
            insert(collector, (struct item){{event->time, event->cpu, EVENT_GAP}});
        collector->lost_switches_seen[event->cpu] = collector->lost_switches;
    }
    if (event->kind == EVENT_GAP || collector_wants(collector, WANT_EVENT(event->kind)))
        insert(collector, (struct item){*event});
}

static struct raw_text copy_text(struct raw_text text, uint8_t **storage)
{
    if (text.size > 0)
        text.bytes = memcpy(*storage, text.bytes, text.size);
    *storage += text.size;
    return text;
}

void collector_add_stack(struct collector *collector, const struct stack_event *stack)
{
    size_t count = stack->frame_count;
    size_t size = sizeof *stack + count * (sizeof(uint64_t) + sizeof(struct code_name));
    for (size_t i = 0; i < count; i++)
        size += stack->frame_names[i].module.size + stack->frame_names[i].function.size;
    struct stack_event *copy = memory_resize(NULL, size, 1);
    uint64_t *frames = (uint64_t *)(copy + 1);
    struct code_name *names = (struct code_name *)(frames + count);
    uint8_t *storage = (uint8_t *)(names + count);
    *copy = *stack;
    copy->frames = memcpy(frames, stack->frames, count * sizeof *frames);
    copy->frame_names = names;
    for (size_t i = 0; i < count; i++) {
        names[i] = stack->frame_names[i];
        names[i].module = copy_text(names[i].module, &storage);
        names[i].function = copy_text(names[i].function, &storage);
    }
    int64_t time =
        MAX(MAX(collector->previous_event, stack->event_time), collector->delivered_until);
    insert(collector, (struct item){{time, CPU_UNKNOWN, EVENT_STACK, .stack = copy}});
}

void collector_add_fact(struct collector *collector, const struct fact *fact)
{
    collector->latest_row = MAX(collector->latest_row, fact->time);
    if (!collector_wants(collector, WANT_FACT(fact->kind)))
        return;
    struct fact *copy = memory_resize(NULL, sizeof *fact + fact->name.size + fact->scope.size, 1);
    uint8_t *storage = (uint8_t *)(copy + 1);
    *copy = *fact;
    copy->name = copy_text(fact->name, &storage);
    copy->scope = copy_text(fact->scope, &storage);
    /* A fact that is out of order is still needed, so clamp its time rather than drop it. */
    copy->time = MAX(fact->time, collector->delivered_until);
    insert(collector, (struct item){{copy->time}, copy});
}

bool collector_is_full(const struct collector *collector)
{
    return array_count(&collector->pending) >= 2 * (size_t)REORDER_ROWS;
}

/* Returns whether the pass must begin again, with more CPUs. */
static bool update_info(struct collector *collector, bool has_ended)
{
    struct export_metadata *metadata = collector->metadata;
    struct trace_info *info = metadata->info;
    info->records = collector->records;
    info->unread_share = (double)collector->rejections.count / (double)(collector->records + 1);
    if (has_ended && !metadata->has_duration)
        info->duration = MAX(collector->latest_event, collector->latest_row);
    if (!collector->restart_after || (collector->records < collector->restart_after && !has_ended))
        return false;
    info->cpus = collector->cpus;
    return true;
}

enum trace_step collector_deliver(struct collector *collector, bool has_ended, struct batch *batch)
{
    struct item *items = array_first(&collector->pending);
    size_t all = array_count(&collector->pending);
    size_t count = has_ended ? all : all - REORDER_ROWS;
    clear_items(&collector->delivered);
    array_truncate(&collector->events, 0);
    array_truncate(&collector->facts, 0);
    if (update_info(collector, has_ended))
        return TRACE_AGAIN;
    if (all == 0)
        return TRACE_END;
    array_append(&collector->delivered, items, count);
    ARRAY_EACH (const struct item, item, &collector->delivered) {
        if (item->fact)
            array_append(&collector->facts, item->fact, 1);
        else if (item->event.cpu < collector->metadata->info->cpus ||
                 item->event.cpu == CPU_UNKNOWN)
            array_append(&collector->events, &item->event, 1);
    }
    collector->delivered_until = items[count - 1].event.time;
    memmove(items, items + count, (all - count) * sizeof *items);
    array_truncate(&collector->pending, all - count);
    *batch = (struct batch){array_first(&collector->facts), array_count(&collector->facts),
                            array_first(&collector->events), array_count(&collector->events)};
    sampled_span_extend(&collector->sampled, batch->events, batch->event_count);
    batch->sampled = collector->sampled;
    return TRACE_BATCH;
}

void collector_add_diagnostics(const struct collector *collector, struct diagnostics *diagnostics)
{
    const struct export_metadata *metadata = collector->metadata;
    const struct trace_info *info = metadata->info;
    rejections_warn(&collector->rejections, diagnostics);
    if (!metadata->has_cpu_count && !metadata->options->cpus)
        diagnostics_add(diagnostics, DIAGNOSTIC_INFERRED_CPUS,
                        "the CPU count is inferred from the highest CPU number, as %" PRIu32
                        "; %s sets it",
                        info->cpus, setting_name(SETTING_CPUS));
    if (!metadata->has_duration && !metadata->options->duration)
        diagnostics_add(diagnostics, DIAGNOSTIC_INFERRED_DURATION,
                        "the duration is inferred from the last timestamp, as %.6f s; %s sets it",
                        to_seconds(info->duration), setting_name(SETTING_DURATION));
}
