#include "etl/binary/record_counter.h"

#include "base/map.h"
#include "etl/binary/facts.h"
#include "etl/binary/kernel.h"

#include <inttypes.h>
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
    uint64_t hooks[UINT16_MAX + 1];
    struct map providers; /* uint64_t, by struct provider_key */
    uint64_t others;

    /* A stack follows its event in the same buffer, and begins with that event's timestamp. */
    enum event_kind latest_kind; /* a sample or a switch */
    uint64_t latest_timestamp;
    bool has_sample_stacks;
    bool has_wait_stacks;
};

struct record_counter *record_counter_create(void)
{
    struct record_counter *counter = memory_alloc(1, sizeof *counter);
    counter->providers = MAP_OF(uint64_t);
    return counter;
}

void record_counter_free(struct record_counter *counter)
{
    if (counter)
        map_free(&counter->providers);
    free(counter);
}

static void note_stack_owner(struct record_counter *counter, const struct record *record)
{
    enum event_kind kind = kernel_event_kind(record->hook);
    struct cursor in = cursor_over(record->payload);
    if (kind == EVENT_SAMPLE || kind == EVENT_SWITCH) {
        counter->latest_kind = kind;
        counter->latest_timestamp = record->timestamp;
    } else if (kind == EVENT_STACK && cursor_u64(&in) == counter->latest_timestamp) {
        counter->has_sample_stacks |= counter->latest_kind == EVENT_SAMPLE;
        counter->has_wait_stacks |= counter->latest_kind == EVENT_SWITCH;
    }
}

void record_counter_add(struct record_counter *counter, const struct record *record)
{
    if (record->family == RECORD_KERNEL) {
        counter->hooks[record->hook]++;
        note_stack_owner(counter, record);
    } else if (record->family == RECORD_OTHER) {
        counter->others++;
    } else {
        struct provider_key key = {.family = (uint16_t)record->family, .id = record->hook};
        memcpy(key.guid, record->guid.data, GUID_SIZE);
        uint64_t *count = map_count(&counter->providers) < MAX_PROVIDER_KINDS
                              ? map_get(&counter->providers, &key, sizeof key)
                              : map_find(&counter->providers, &key, sizeof key);
        ++*(count ? count : &counter->others);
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
            return;
        }
    }
    array_append(record_counts, &new, 1);
}

static void list_unknown_provider(UT_array *record_counts, struct bytes guid, uint64_t count)
{
    struct cursor in = cursor_over(guid);
    uint32_t first = cursor_u32(&in);
    uint16_t second = cursor_u16(&in);
    uint16_t third = cursor_u16(&in);
    uint64_t rest = __builtin_bswap64(cursor_u64(&in));
    record_counts_add(record_counts, count, false,
                      "Provider %08" PRIx32 "-%04x-%04x-%04" PRIx64 "-%012" PRIx64, first, second,
                      third, rest >> 48, rest & UINT64_C(0xFFFFFFFFFFFF));
}

void record_counter_list(const struct record_counter *counter, UT_array *record_counts,
                         struct trace_info *info)
{
    info->has_sample_stacks = counter->has_sample_stacks;
    info->has_wait_stacks = counter->has_wait_stacks;
    for (uint32_t hook = 0; hook <= UINT16_MAX; hook++) {
        uint64_t count = counter->hooks[hook];
        if (count == 0)
            continue;
        const char *name = kernel_hook_name((uint16_t)hook);
        if (name)
            record_counts_add(record_counts, count, true, "%s", name);
        else if (hook == HOOK_COUNTER_SAMPLE)
            record_counts_add(record_counts, count, false, "Counter-driven sample");
        else
            record_counts_add(record_counts, count, false, "Kernel hook 0x%04" PRIX32, hook);
    }
    MAP_EACH (const uint64_t, count, &counter->providers) {
        const struct provider_key *key = map_key(count);
        struct record record = {key->family, key->id, .guid = {key->guid, GUID_SIZE}};
        const char *name = fact_record_name(&record);
        if (name)
            record_counts_add(record_counts, *count, true, "%s", name);
        else
            list_unknown_provider(record_counts, record.guid, *count);
    }
    if (counter->others > 0)
        record_counts_add(record_counts, counter->others, false, "WPP, instance and other records");
}
