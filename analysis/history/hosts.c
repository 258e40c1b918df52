/* Which runs share a level. */
#include "analysis/history/history.h"

#define SHORT_LIFE (SECOND / FILETIME_UNIT * 12 * 3600)

enum {
    FEWEST_SHORT_LIVED = 5 /* fewer can be a team's own machines, which are new or seldom used */
};

struct name_use {
    struct span starts; /* of its first and last runs, as FILETIMEs */
    size_t runs;
    bool goes_by_hardware;
    size_t first_host; /* plus 1 */
};

static struct name_use *use_of(struct map *names, const struct history_run *run)
{
    return map_get_name(names, run->labels.host ? run->labels.host : "");
}

static bool is_short_lived(const struct name_use *use, struct span all)
{
    return use->runs == 1 || span_length(use->starts) < MIN(SHORT_LIFE, span_length(all) / 5);
}

static void add_use(struct name_use *use, const struct history_run *run)
{
    if (use->runs++ == 0)
        use->starts.start = run->labels.start_filetime;
    use->starts.end = run->labels.start_filetime;
}

/* Hosted runners get a new name for every job, so no two jobs could be compared by their names. */
static void find_short_lived(struct history *history, struct map *names)
{
    struct name_use all = {0};
    size_t hosts = 0;
    size_t runs = 0;
    ARRAY_EACH (const struct history_run, run, &history->runs) {
        if (run->omission)
            continue;
        add_use(use_of(names, run), run);
        add_use(&all, run);
    }
    MAP_EACH (const struct name_use, use, names) {
        hosts += is_short_lived(use, all.starts);
        runs += is_short_lived(use, all.starts) ? use->runs : 0;
    }
    if (hosts < FEWEST_SHORT_LIVED || 2 * runs <= all.runs)
        return;
    MAP_EACH (struct name_use, use, names)
        use->goes_by_hardware = is_short_lived(use, all.starts);
    diagnostics_add(&history->diagnostics, DIAGNOSTIC_DIFFERENT_HOSTS,
                    "%zu of the %zu runs are from hosts that never come back, so those go by their "
                    "hardware, and a change may be the hosts' and not the build's",
                    runs, all.runs);
}

static void add_host(struct history *history, const struct history_run *run, struct name_use *use)
{
    struct history_host *host = array_push(&history->hosts);
    *host = (struct history_host){use->goes_by_hardware ? NULL : run->labels.host,
                                  &run->record->hardware, use->first_host > 0};
    if (host->has_namesake)
        ((struct history_host *)array_at(&history->hosts, use->first_host - 1))->has_namesake =
            true;
    else
        use->first_host = array_count(&history->hosts);
}

void history_find_hosts(struct history *history)
{
    if (history->request.ignores_hosts) {
        array_push(&history->hosts);
        return;
    }
    struct map names = MAP_OF(struct name_use);
    struct host_table table = host_table_create();
    find_short_lived(history, &names);
    ARRAY_EACH (struct history_run, run, &history->runs) {
        if (run->omission)
            continue;
        struct name_use *use = use_of(&names, run);
        const struct hardware *hardware = &run->record->hardware;
        run->host = host_table_number(&table, use->goes_by_hardware ? "" : map_key(use), *hardware);
        if (run->host == array_count(&history->hosts))
            add_host(history, run, use);
        /* The model may be all that tells it from a namesake. */
        struct history_host *host = array_at(&history->hosts, run->host);
        if (hardware->model && !host->hardware->model)
            host->hardware = hardware;
    }
    host_table_free(&table);
    map_free(&names);
}
