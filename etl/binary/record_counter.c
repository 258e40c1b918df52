#include "etl/binary/record_counter.h"

#include "base/map.h"
#include "etl/binary/facts.h"
#include "etl/providers/catalog.h"

#include <stdio.h>

/* Further kinds are counted together, so that damage cannot use up memory. */
enum {
    MAX_PROVIDER_KINDS = 4096
};

struct provider_key {
    uint8_t guid[GUID_SIZE];
    uint16_t family;
    uint16_t id;
};

struct record_counter {
    struct hook_counts hooks;
    struct map providers; /* uint64_t, by struct provider_key */
    uint64_t others;
    struct catalog *catalog; /* for the providers' names */
};

struct record_counter *record_counter_create(void)
{
    struct record_counter *counter = memory_alloc(1, sizeof *counter);
    counter->providers = MAP_OF(uint64_t);
    counter->catalog = catalog_create();
    return counter;
}

void record_counter_free(struct record_counter *counter)
{
    if (!counter)
        return;
    map_free(&counter->providers);
    catalog_free(counter->catalog);
    free(counter);
}

void hook_counts_add_all(struct hook_counts *total, const struct hook_counts *part)
{
    for (size_t hook = 0; hook < COUNT_OF(total->by_hook); hook++) {
        if (part->by_hook[hook] > 0) /* so that unused pages take no memory */
            total->by_hook[hook] += part->by_hook[hook];
    }
    total->has_sample_stacks |= part->has_sample_stacks;
    total->has_wait_stacks |= part->has_wait_stacks;
}

struct hook_counts *record_counter_hooks(struct record_counter *counter)
{
    return &counter->hooks;
}

static void note_provider_name(struct record_counter *counter, const struct record *record)
{
    enum fact_kind kind = fact_provider_kind(record);
    if (kind == FACT_KINDS)
        return;
    struct provider_event event = record_provider_event(record);
    catalog_apply(counter->catalog,
                  &(struct fact){.kind = (uint8_t)kind, .provider_event = &event});
    catalog_note_provider(counter->catalog, &event);
}

static void add_provider_record(struct record_counter *counter, const struct record *record)
{
    struct provider_key key = {.family = (uint16_t)record->family, .id = record->hook};
    memcpy(key.guid, record->guid.data, GUID_SIZE);
    uint64_t *count = map_count(&counter->providers) < MAX_PROVIDER_KINDS
                          ? map_get(&counter->providers, &key, sizeof key)
                          : map_find(&counter->providers, &key, sizeof key);
    ++*(count ? count : &counter->others);
    note_provider_name(counter, record);
}

void record_counter_add_others(struct record_counter *counter, struct bytes records)
{
    struct cursor in = cursor_over(records);
    for (struct record record; record_next(&in, &record);) {
        if (record.family == RECORD_OTHER)
            counter->others++;
        else
            add_provider_record(counter, &record);
    }
}

const char *kernel_hook_name(uint16_t hook)
{
    static const struct {
        uint16_t hook;
        const char *name;
    } names[] = {
        {HOOK_FILE_HEADER, "File header"},
        {HOOK_SAMPLE, "Sample"},
        {HOOK_SWITCH, "Context switch"},
        {HOOK_COMPACT_SWITCHES, "Compact switch batch"},
        {HOOK_READY, "ReadyThread"},
        {HOOK_ISR, "ISR"},
        {HOOK_MESSAGE_ISR, "ISR"},
        {HOOK_DPC, "DPC"},
        {HOOK_TIMER_DPC, "Timer DPC"},
        {HOOK_THREADED_DPC, "Threaded DPC"},
        {HOOK_FRAMEWORK_ISR, "Driver framework ISR"},
        {HOOK_FRAMEWORK_PASSIVE_ISR, "Driver framework ISR"},
        {HOOK_FRAMEWORK_DPC, "Driver framework DPC"},
        {HOOK_STACK, "Stack"},
        {HOOK_STACK_KERNEL_KEY, "Stack by key"},
        {HOOK_STACK_USER_KEY, "Stack by key"},
        {HOOK_STACK_KEY_EVICTED, "Stack key"},
        {HOOK_STACK_KEY_RUNDOWN, "Stack key"},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].hook == hook)
            return names[i].name;
    }
    return fact_record_name(&(struct record){.family = RECORD_KERNEL, .hook = hook});
}

char *kernel_hook_description(uint16_t hook)
{
    static const char *const groups[] = {"Session",
                                         "Disk I/O",
                                         "Memory",
                                         "Process",
                                         "File I/O",
                                         "Thread",
                                         "TCP/IP",
                                         "Job",
                                         "UDP/IP",
                                         "Registry",
                                         "Debug print",
                                         "System configuration",
                                         [0x0D] = "Notification (WNF)",
                                         "Pool",
                                         "Performance",
                                         "Heap",
                                         "Object",
                                         "Power",
                                         "Module boundary",
                                         "Image",
                                         "DPC",
                                         "Cache manager",
                                         "Critical section",
                                         "Stack walk",
                                         "User-mode scheduling",
                                         "ALPC",
                                         "Split I/O",
                                         "Thread pool",
                                         "Hypervisor",
                                         "Hypervisor"};
    const char *group = hook >> 8 < (int)COUNT_OF(groups) ? groups[hook >> 8] : NULL;
    return group ? text_format("%s (hook 0x%04X)", group, hook)
                 : text_format("Kernel hook 0x%04X", hook);
}

void record_counts_add(UT_array *record_counts, uint64_t count, bool is_decoded, const char *format,
                       ...)
{
    struct record_count new = {.count = count, .is_decoded = is_decoded};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(new.name, sizeof new.name, format, arguments);
    va_end(arguments);
    ARRAY_EACH (struct record_count, listed, record_counts) {
        if (strcmp(listed->name, new.name) == 0) {
            listed->count += count;
            listed->is_decoded |= is_decoded;
            return;
        }
    }
    array_append(record_counts, &new, 1);
}

void record_counter_list(const struct record_counter *counter, UT_array *record_counts,
                         struct trace_info *info)
{
    info->has_sample_stacks = counter->hooks.has_sample_stacks;
    info->has_wait_stacks = counter->hooks.has_wait_stacks;
    for (uint32_t hook = 0; hook <= UINT16_MAX; hook++) {
        uint64_t count = counter->hooks.by_hook[hook];
        if (count == 0)
            continue;
        const char *name = kernel_hook_name((uint16_t)hook);
        char *description = kernel_hook_description((uint16_t)hook);
        if (name)
            record_counts_add(record_counts, count, true, "%s", name);
        else if (hook == HOOK_COUNTER_SAMPLE)
            record_counts_add(record_counts, count, false, "Counter-driven sample");
        else
            record_counts_add(record_counts, count, false, "%s", description);
        free(description);
    }
    MAP_EACH (const uint64_t, count, &counter->providers) {
        const struct provider_key *key = map_key(count);
        struct record record = {key->family, .hook = key->id, .guid = {key->guid, GUID_SIZE}};
        const char *name = fact_record_name(&record);
        bool is_described;
        const char *provider = catalog_provider(counter->catalog, key->guid, &is_described);
        if (name)
            record_counts_add(record_counts, *count, true, "%s", name);
        else if (fact_provider_kind(&record) == FACT_EVENT_INFO)
            record_counts_add(record_counts, *count, true, "Event description");
        else
            record_counts_add(record_counts, *count, is_described, "Provider %s", provider);
    }
    if (counter->others > 0)
        record_counts_add(record_counts, counter->others, false, "WPP, instance and other records");
}
