#include "analysis/joined.h"

#include "base/pattern.h"
#include "base/pool.h"

#include <inttypes.h>
#include <math.h>

/* A process or a thread, by what both tables call it. */
struct entry {
    struct process *process;
    struct thread *thread;
};

struct merger {
    struct summary *summary;
    struct pool entries;
    bool has_pids; /* both tables have */
};

/* Takes over the key. */
static struct entry *find_entry(struct merger *merger, char *key)
{
    struct entry *entry = pool_get_text(&merger->entries, key);
    free(key);
    return entry;
}

/* The two files may differ in encoding, and so in any letter that is not ASCII. */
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
    struct roster *roster = merger->summary->roster;
    uint32_t pid = merger->has_pids ? total->pid : ID_UNKNOWN;
    struct entry *entry = find_entry(merger, process_key(pid, total->name));
    if (!entry->process) {
        bool is_idle = pid == 0 || (pid == ID_UNKNOWN && pattern_equals("Idle", total->name));
        entry->process =
            is_idle ? roster->idle : roster_add_process(roster, pid, total->name, ALL_TIME.start);
        if (!is_idle || !figures_show_activity(&roster->idle->figures))
            entry->process->figures =
                (struct figures){.lacks_weight = true, .lacks_cpu_usage = true};
    }
    return entry->process;
}

static struct thread *thread_of(struct merger *merger, struct process *process,
                                const struct total *total)
{
    struct entry *entry =
        find_entry(merger, text_format("%" PRIu32 "\n\n%" PRIu32, process->life.index, total->tid));
    if (!entry->thread) {
        entry->thread = roster_add_thread(merger->summary->roster, process, total->tid);
        entry->thread->account.figures =
            (struct figures){.lacks_weight = true, .lacks_cpu_usage = true};
        merger->summary->lacks_threads = false;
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

static void add_hotspots(struct summary *summary, struct process *process,
                         const struct total *total)
{
    const char *module = total->module ? total->module : "Unknown";
    char *names[] = {total->counts_for_module ? text_copy(module) : NULL,
                     total->counts_for_function ? text_format("%s!%s", module, total->function)
                                                : NULL};
    for (size_t kind = 0; kind < HOTSPOT_KINDS; kind++) {
        if (names[kind])
            array_append(&process->hotspots[kind],
                         &(struct hotspot){names[kind], total->count, total->time}, 1);
        summary->has_hotspots[kind] |= names[kind] != NULL;
    }
}

static void add_table(struct merger *merger, const struct totals *table, bool is_sampled)
{
    ARRAY_EACH (const struct total, total, &table->rows) {
        struct process *process = process_of(merger, total);
        if (total->counts_for_process)
            add_total(&process->figures, total, is_sampled);
        if (is_sampled)
            add_hotspots(merger->summary, process, total);
        if (total->counts_for_thread)
            add_total(&thread_of(merger, process, total)->account.figures, total, is_sampled);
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

/* Idle and System are in every trace, under the same PIDs. */
static bool check_same_trace(struct summary *summary, const struct totals *sampled,
                             const struct totals *precise, struct error *error)
{
    struct figures shared = {0};
    struct figures all = {0};
    uint64_t lone = 0;
    ARRAY_EACH (struct process *, entry, &summary->roster->processes) {
        const struct process *process = *entry;
        bool is_shared = figures_have_gap(&process->figures, &summary->has);
        lone += !is_shared;
        if (process_is_idle(process) || process->life.id == 4)
            continue;
        figures_add(&all, &process->figures);
        if (is_shared)
            figures_add(&shared, &process->figures);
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
    if (lone > 0)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_UNMATCHED_ROWS,
                        "%" PRIu64
                        " process%s in one table only, so the other figure is unknown; a "
                        "whole table of samples leaves out only those that had none",
                        lone, lone == 1 ? " is" : "es are");
    return true;
}

static void conclude(struct summary *summary)
{
    ARRAY_EACH (struct thread *, thread, &summary->roster->threads)
        (*thread)->verdict = verdict_on_totals(&(*thread)->account.figures, &summary->has,
                                               summary->sampler.interval);
    ARRAY_EACH (struct process *, entry, &summary->roster->processes) {
        struct process *process = *entry;
        hotspots_sort(&process->hotspots[HOTSPOT_MODULE]);
        hotspots_sort(&process->hotspots[HOTSPOT_FUNCTION]);
        if (process_is_idle(process)) {
            ARRAY_EACH (struct thread *, thread, &process->threads)
                (*thread)->verdict = (struct verdict){VERDICT_NONE};
        } else {
            process->verdict =
                verdict_on_totals(&process->figures, &summary->has, summary->sampler.interval);
            figures_add(&summary->busy, &process->figures);
        }
    }
}

struct summary *summary_from_totals(const struct totals *sampled, const struct totals *precise,
                                    const struct trace_options *options, struct error *error)
{
    struct summary *summary =
        summary_create_empty(options->interval ? options->interval : DEFAULT_INTERVAL);
    struct merger merger = {summary, POOL_OF(struct entry),
                            .has_pids = has_pids(sampled) && has_pids(precise)};
    summary->has =
        (struct measures){sampled && sampled->has_counts, sampled != NULL, precise != NULL};
    summary->lacks_threads = true;
    summary->trace =
        (struct trace_info){"summary tables", .cpus = options->cpus, .duration = options->duration,
                            .interval = options->interval};
    summary->range.end = options->duration;
    summary->capacity = (double)options->cpus * (double)options->duration;
    for (int i = 0; i < 2; i++) {
        const struct totals *table = i == 0 ? sampled : precise;
        if (table)
            add_table(&merger, table, i == 0);
        if (table && summary->capacity == 0)
            summary->capacity = table->capacity;
    }
    pool_free(&merger.entries);
    if (!options->duration && options->cpus)
        summary->range.end = llround(fmin(summary->capacity / options->cpus, (double)TIME_LIMIT));
    if (summary->capacity == 0)
        diagnostics_add(&summary->diagnostics, DIAGNOSTIC_NO_RANGE,
                        "the tables give neither the range nor the CPUs; for percentages, give "
                        "--duration and --cpus");
    roster_finish(summary->roster);
    conclude(summary);
    if (!sampled || !precise || check_same_trace(summary, sampled, precise, error))
        return summary;
    summary_free(summary);
    return NULL;
}
