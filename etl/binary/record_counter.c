#include "etl/binary/record_counter.h"

#include "base/hash.h"
#include "etl/binary/facts.h"
#include "etl/binary/kernel.h"
#include "etl/trace.h"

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

struct provider_count {
    struct provider_key key;
    uint64_t count;
    UT_hash_handle hh;
};

struct record_counter {
    uint64_t hooks[UINT16_MAX + 1];
    struct provider_count *providers;
    uint64_t others;
};

struct record_counter *record_counter_create(void)
{
    return memory_alloc(1, sizeof(struct record_counter));
}

void record_counter_free(struct record_counter *counter)
{
    if (counter)
        HASH_FREE_ALL(struct provider_count, counter->providers, free);
    free(counter);
}

static void add_provider(struct record_counter *counter, const struct record *record)
{
    struct provider_count *found = NULL;
    if (record->family != RECORD_OTHER) {
        struct provider_key key = {.family = (uint16_t)record->family, .id = record->hook};
        memcpy(key.guid, record->guid.data, GUID_SIZE);
        struct cursor guid = cursor_over(record->guid);
        unsigned hash = hash_integer(cursor_u64(&guid) + key.id);
        HASH_FIND_BYHASHVALUE(hh, counter->providers, &key, sizeof key, hash, found);
        if (!found && HASH_COUNT(counter->providers) < MAX_PROVIDER_KINDS) {
            found = memory_alloc(1, sizeof *found);
            found->key = key;
            HASH_ADD_BYHASHVALUE(hh, counter->providers, key, sizeof key, hash, found);
        }
    }
    if (found)
        found->count++;
    else
        counter->others++;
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

/* Adds `count` to the entry with this name, creating it if needed. Frees `name`. */
static void list_kind(UT_array *record_counts, char *name, uint64_t count, bool is_decoded)
{
    struct record_count *line = NULL;
    ARRAY_EACH (struct record_count, listed, record_counts) {
        if (strcmp(listed->name, name) == 0)
            line = listed;
    }
    if (!line)
        line = array_push(record_counts);
    snprintf(line->name, sizeof line->name, "%s", name);
    line->count += count;
    line->is_decoded = is_decoded;
    free(name);
}

static char *provider_name(struct bytes guid)
{
    struct cursor in = cursor_over(guid);
    uint32_t first = cursor_u32(&in);
    uint16_t second = cursor_u16(&in);
    uint16_t third = cursor_u16(&in);
    uint64_t rest = __builtin_bswap64(cursor_u64(&in));
    return text_format("Provider %08" PRIx32 "-%04x-%04x-%04" PRIx64 "-%012" PRIx64, first, second,
                       third, rest >> 48, rest & UINT64_C(0xFFFFFFFFFFFF));
}

void record_counter_add(struct record_counter *counter, const struct record *record)
{
    if (record->family == RECORD_KERNEL)
        counter->hooks[record->hook]++;
    else
        add_provider(counter, record);
}

void record_counter_list(const struct record_counter *counter, UT_array *record_counts)
{
    for (uint32_t hook = 0; hook <= UINT16_MAX; hook++) {
        if (counter->hooks[hook] == 0)
            continue;
        const char *name = kernel_hook_name((uint16_t)hook);
        list_kind(record_counts,
                  name                          ? text_copy(name)
                  : hook == HOOK_COUNTER_SAMPLE ? text_copy("Counter-driven sample")
                                                : text_format("Kernel hook 0x%04" PRIX32, hook),
                  counter->hooks[hook], name != NULL);
    }
    for (const struct provider_count *kind = counter->providers; kind; kind = kind->hh.next) {
        struct record record = {kind->key.family, kind->key.id,
                                .guid = {kind->key.guid, GUID_SIZE}};
        const char *name = fact_record_name(&record);
        list_kind(record_counts, name ? text_copy(name) : provider_name(record.guid), kind->count,
                  name != NULL);
    }
    if (counter->others > 0)
        list_kind(record_counts, text_copy("WPP, instance and other records"), counter->others,
                  false);
}
