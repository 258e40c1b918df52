#include "analysis/usage/from_tables.h"

#include "base/map.h"
#include "base/pattern.h"

#include <inttypes.h>
#include <math.h>

#define IN_NEITHER_TABLE ((struct figures){.lacks_weight = true, .lacks_cpu_usage = true})

/* A process or a thread, by what both tables call it. */
struct entry {
    struct process *process;
    struct thread *thread;
};

struct merger {
    struct process_table *table;
    struct usage *usage;
    struct map entries;
    bool has_pids; /* both tables have */
};

/* Takes over the key. */
static struct entry *find_entry(struct merger *merger, char *key)
{
    struct entry *entry = map_get_text(&merger->entries, key);
    free(key);
    return entry;
}

/* The two files may differ in encoding, so beside a PID only the name's ASCII letters count. */
static char *process_key(uint32_t pid, const char *name)
{
    char *key = pattern_fold(name);
    char *out = key;
    for (const char *in = key; *in; in++) {
        if (((uint8_t)*in < 0x80 && *in != '?') || pid == ID_UNKNOWN)
            *out++ = *in;
    }
    *out = '\0';
    text_append(&key, "\n%" PRIu32, pid);
    return key;
}

static struct process *process_of(struct merger *merger, const struct total *total)
{
    uint32_t pid = merger->has_pids ? total->pid : ID_UNKNOWN;
    struct entry *entry = find_entry(merger, process_key(pid, total->name));
    if (!entry->process) {
        bool is_idle = pid == 0 || (pid == ID_UNKNOWN && pattern_equals("Idle", total->name));
        entry->process =
            is_idle ? merger->table->idle
                    : process_table_add_process(merger->table, pid, total->name, ALL_TIME.start);
        struct figures *figures = &usage_edit_process(merger->usage, entry->process)->figures;
        if (!figures_show_activity(figures))
            *figures = IN_NEITHER_TABLE;
    }
    return entry->process;
}

static struct thread *thread_of(struct merger *merger, struct process *process,
                                const struct total *total)
{
    struct entry *entry =
        find_entry(merger, text_format("%" PRIu32 "\n\n%" PRIu32, process->life.index, total->tid));
    if (!entry->thread) {
        entry->thread = process_table_add_thread(merger->table, process, total->tid);
        *usage_edit_thread(merger->usage, entry->thread) = IN_NEITHER_TABLE;
        merger->usage->lacks_threads = false;
    }
    if (!entry->thread->name)
        entry->thread->name = text_copy(total->thread_name);
    return entry->thread;
}

static void add_total(struct figures *figures, const struct total *total, bool is_sampled)
{
    if (is_sampled) {
        figures->samples += total->count;
        figures->weight += total->time;
        figures->lacks_weight = false;
    } else {
        figures->cpu_usage += total->time;
        figures->lacks_cpu_usage = false;
    }
}

static void add_hotspots(struct hotspots *hotspots, const struct process *process,
                         const struct total *total)
{
    const char *module = total->module ? total->module : "Unknown";
    char *names[] = {total->counts_for_module ? text_copy(module) : NULL,
                     total->counts_for_function ? text_format("%s!%s", module, total->function)
                                                : NULL};
    for (enum hotspot_kind kind = 0; kind <= HOTSPOT_FUNCTION; kind++) {
        if (names[kind])
            hotspots_add(hotspots, process, kind,
                         (struct hotspot){hotspots_keep_name(hotspots, names[kind]), total->count,
                                          total->time});
        hotspots->has[kind] |= names[kind] != NULL;
        free(names[kind]);
    }
}

static void add_table(struct merger *merger, const struct totals *table, bool is_sampled)
{
    ARRAY_EACH (const struct total, total, &table->rows) {
        struct process *process = process_of(merger, total);
        if (total->counts_for_process)
            add_total(&usage_edit_process(merger->usage, process)->figures, total, is_sampled);
        if (is_sampled)
            add_hotspots(&merger->usage->stated_hotspots, process, total);
        if (total->counts_for_thread)
            add_total(usage_edit_thread(merger->usage, thread_of(merger, process, total)), total,
                      is_sampled);
    }
}

static bool has_pids(const struct totals *table)
{
    for (size_t i = 0; table && i < array_count(&table->rows); i++) {
        if (((const struct total *)array_at(&table->rows, i))->pid != ID_UNKNOWN)
            return true;
    }
    return !table;
}

static bool check_same_trace(struct usage *usage, const struct totals *sampled,
                             const struct totals *precise, struct error *error)
{
    struct figures shared = {0};
    struct figures all = {0};
    uint64_t unmatched = 0;
    EACH_PROCESS (process, usage->machine) {
        const struct figures *figures = &usage_edit_process(usage, process)->figures;
        bool is_shared = figures_have_gap(figures, &usage->has);
        unmatched += !is_shared;
        /* These two are in every trace under the same PIDs, so they prove nothing. */
        if (process_is_idle(process) || process->life.id == SYSTEM_PID)
            continue;
        figures_add(&all, figures);
        if (is_shared)
            figures_add(&shared, figures);
    }
    if (all.weight > 0 && all.cpu_usage > 0 && shared.weight < all.weight / 4 &&
        shared.cpu_usage < all.cpu_usage / 4)
        return error_set(error, ERROR_USAGE,
                         "the two tables cannot be from one trace: their busy processes have "
                         "different names or PIDs");
    if (sampled->capacity > 0 && precise->capacity > 0 &&
        fabs(sampled->capacity / precise->capacity - 1) > 0.05)
        return error_set(error, ERROR_USAGE,
                         "the two tables cannot be from one range of one trace: their percentages "
                         "are of %.3f s and %.3f s of CPU time",
                         sampled->capacity / (double)SECOND, precise->capacity / (double)SECOND);
    if (unmatched > 0)
        diagnostics_add(&usage->diagnostics, DIAGNOSTIC_UNMATCHED_ROWS,
                        "%" PRIu64
                        " process%s in one table only, so the other figure is unknown; a "
                        "whole table of samples leaves out only those that had none",
                        unmatched, unmatched == 1 ? " is" : "es are");
    return true;
}

static void add_verdicts(struct usage *usage)
{
    EACH_PROCESS (process, usage->machine) {
        if (process_is_idle(process))
            continue;
        struct group_usage *whole = usage_edit_process(usage, process);
        whole->verdict = verdict_on_totals(&whole->figures, &usage->has, usage->sampler.interval);
        EACH_THREAD_OF (thread, process)
            *usage_edit_verdict(usage, thread) = verdict_on_totals(
                thread_figures(usage, thread), &usage->has, usage->sampler.interval);
    }
}

/* What the user gave comes first, and then what the tables' percentages imply. */
static void find_range(struct usage *usage, const struct totals *sampled,
                       const struct totals *precise)
{
    const struct trace_info *info = &usage->machine->info;
    usage->capacity = (double)info->cpus * (double)info->duration;
    if (usage->capacity == 0 && sampled)
        usage->capacity = sampled->capacity;
    if (usage->capacity == 0 && precise)
        usage->capacity = precise->capacity;
    usage->range.bounds.end = info->duration;
    if (!info->duration && info->cpus)
        usage->range.bounds.end = llround(fmin(usage->capacity / info->cpus, (double)TIME_LIMIT));
    if (usage->capacity == 0)
        diagnostics_add(
            &usage->diagnostics, DIAGNOSTIC_NO_RANGE,
            "the tables give neither the range nor the CPUs; for percentages, give %s and %s",
            setting_name(SETTING_DURATION), setting_name(SETTING_CPUS));
}

struct usage *usage_from_tables(struct machine *machine, const struct totals *sampled,
                                const struct totals *precise, struct error *error)
{
    struct usage *usage = usage_create(machine);
    struct merger merger = {&machine->table, usage, MAP_OF(struct entry),
                            .has_pids = has_pids(sampled) && has_pids(precise)};
    usage->has =
        (struct measures){sampled && sampled->has_counts, sampled != NULL, precise != NULL};
    usage->lacks_threads = true;
    if (sampled)
        add_table(&merger, sampled, true);
    if (precise)
        add_table(&merger, precise, false);
    map_free(&merger.entries);
    machine_freeze(machine, machine->info);
    usage_finish_stated(usage);
    hotspots_sort(&usage->stated_hotspots, false);
    find_range(usage, sampled, precise);
    add_verdicts(usage);
    if (!sampled || !precise || check_same_trace(usage, sampled, precise, error))
        return usage;
    usage_free(usage);
    return NULL;
}
