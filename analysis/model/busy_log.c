#include "analysis/model/busy_log.h"

enum {
    MOST_ITEMS = 5 * 1000 * 1000 /* of each kind, which keeps the files under 440 MB together */
};

struct busy_log busy_log_create(unsigned content)
{
    return (struct busy_log){content, PAGED_ARRAY_OF(struct sample), PAGED_ARRAY_OF(struct run)};
}

void busy_log_free(struct busy_log *log)
{
    log->content = 0;
    paged_array_free(&log->samples);
    paged_array_free(&log->runs);
}

void busy_log_append(struct busy_log *log, struct paged_array *items, const void *item)
{
    paged_array_append(items, item);
    if (items->cannot_save || paged_array_count(items) > MOST_ITEMS)
        busy_log_free(log);
}

static bool serves(const struct busy_log *log, const struct consumer *consumer)
{
    return consumer->ignores_idle && consumer_takes_only_samples_and_runs(consumer) &&
           (!consumer->sample || log->content & LOGS_SAMPLES) &&
           (!consumer->run || log->content & LOGS_RUNS);
}

bool busy_log_replay(struct busy_log *log, const struct consumer *consumers, size_t count)
{
    const struct consumer *end = consumers + count;
    for (const struct consumer *one = consumers; one != end; one++) {
        if (!serves(log, one))
            return false;
    }
    for (const struct consumer *one = consumers; one != end; one++) {
        for (size_t i = 0; one->sample && i < paged_array_count(&log->samples); i++)
            one->sample(one->context, paged_array_at(&log->samples, i));
        for (size_t i = 0; one->run && i < paged_array_count(&log->runs); i++)
            one->run(one->context, paged_array_at(&log->runs, i));
        if (one->finish)
            one->finish(one->context);
    }
    return true;
}
