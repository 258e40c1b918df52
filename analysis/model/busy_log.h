/*
 * The samples and runs of every thread but Idle, as the first pass saw them. They are a small part
 * of a trace, so consumers that need nothing else get them from here, without a second read.
 */
#pragma once

#include "analysis/model/replay.h"
#include "base/paged_array.h"

enum busy_log_content {
    LOGS_SAMPLES = 1,
    LOGS_RUNS = 2,
};

struct busy_log {
    unsigned content; /* 0 once it is too long, or cannot go to a temporary file */
    struct paged_array samples;
    struct paged_array runs;
};

struct busy_log busy_log_create(unsigned content);
void busy_log_free(struct busy_log *log);

/* `items` is one of the log's two arrays. */
void busy_log_append(struct busy_log *log, struct paged_array *items, const void *item);

/* These pass on a copy, so that the original can stay in registers in the first pass's loop. */
ALWAYS_INLINE void busy_log_add_sample(struct busy_log *log, const struct sample *sample)
{
    if (!sample->is_idle && log->content & LOGS_SAMPLES && sample->thread)
        busy_log_append(log, &log->samples, (struct sample[]){*sample});
}

ALWAYS_INLINE void busy_log_add_span(struct busy_log *log, const struct cpu_span *span)
{
    if (log->content & LOGS_RUNS && span->kind == SPAN_RUN && span->run.thread->life.id != 0)
        busy_log_append(log, &log->runs, (struct run[]){span->run});
}

/*
 * Does what replay_trace() would, but all the samples come before all the runs. Returns false, and
 * does nothing, if a consumer needs more than the log has.
 */
bool busy_log_replay(struct busy_log *log, const struct consumer *consumers, size_t count);
