/*
 * A trace in any format and container, read in passes:
 *
 *     trace_begin(trace, WANT_EVENT(EVENT_SAMPLE) | WANT_FACT(FACT_THREAD), ORDER_PER_CPU);
 *     while ((step = trace_next(trace, &batch, error)) == TRACE_BATCH)
 *         ...
 */
#pragma once

#include "base/diagnostics.h"
#include "base/error.h"
#include "etl/container/source.h"
#include "etl/event.h"

enum {
    TRACE_MAX_CPUS = 2048,
    TRACE_MAX_STACK_DEPTH = 1024,   /* of one part; Windows records 192 frames */
    TRACE_MAX_SYMBOL_LENGTH = 4096, /* longer names are cut */
};

#define DEFAULT_INTERVAL MILLISECOND
#define MAX_INTERVAL (10 * SECOND)

struct progress {
    /* May be NULL. Called often; `total` is 0 if it is unknown. */
    void (*report)(void *context, const char *activity, uint64_t done, uint64_t total);
    void *context;
};

static inline void progress_report(const struct progress *progress, const char *activity,
                                   uint64_t done, uint64_t total)
{
    if (progress->report)
        progress->report(progress->context, activity, done, total);
}

/* Zero or NULL leaves a choice to the reader. */
struct trace_options {
    const char *const *further_paths; /* other files of the same recording */
    size_t further_count;
    const char *member;   /* the file to take from an archive */
    const char *encoding; /* of a text export */
    uint32_t cpus;        /* these three override what the file says or implies */
    int64_t duration;
    int64_t interval;
    unsigned jobs; /* threads to read with; 0 is 1 */
    struct progress progress;
};

/* How many records of one kind the file holds. */
struct record_count {
    char name[64]; /* "Sample", "Kernel hook 0x0424", "Provider 3d6fa8d0-..." */
    uint64_t count;
    bool is_decoded;
};

/*
 * Complete once a pass has reached TRACE_END. Zero or NULL is unknown, except for `interval`. Of
 * several files, the first kernel file gives time zero, and only kernel files add to the loss.
 */
struct trace_info {
    const char *format; /* "ETL" */
    const char *member; /* its name in its archive */
    const char *clock;  /* "performance counter" */
    uint64_t clock_frequency;
    uint32_t os_build;
    uint32_t cpus; /* known from the start; a pass that finds more ends with TRACE_AGAIN */
    uint32_t cpu_mhz;
    uint32_t pointer_size;
    int64_t start_filetime; /* 100 ns since 1601, UTC */
    int64_t duration;
    int64_t own_duration; /* as the file alone gives it */
    int64_t range_start;  /* of an export of a range, which ends at `duration` */
    int64_t stopped_at;   /* when the recording was stopped, if an export says so */
    int64_t interval;     /* the sampling interval before the first FACT_INTERVAL */
    int64_t resolution;   /* of timestamps: two that differ by this much may be equal */
    int64_t tick;         /* of the clock that thread_fact.ticks counts */
    bool is_interval_recorded;
    bool is_text_export; /* so it lacks the samples' flags and the images' PDB records */
    bool reports_mode;   /* whether `is_circular` is known */
    bool is_circular;
    bool has_jitter; /* in an ETL file, some events were a little out of order, and were moved */
    bool has_compact_switches;
    bool has_unknown_states; /* the compact switches do not show how they encode thread states */
    bool has_sample_stacks;  /* these two need WANT_RECORD_COUNTS */
    bool has_wait_stacks;
    uint64_t counter_samples; /* driven by a hardware counter, so they are not time */
    bool reports_loss;        /* whether `events_lost` and `buffers_lost` are known */
    uint64_t events_lost;
    uint64_t buffers_lost;
    bool has_user_mode_loss; /* a user-mode file lacks records, which the loss here leaves out */
    double unread_share;     /* roughly how much is missing or damaged; 1 if that is unknown */
    uint64_t records;        /* decoded or not */
};

/* The share of the records that Windows lost or that cannot be read. It can exceed 1. */
static inline double trace_missing_share(const struct trace_info *info)
{
    double lost = (double)info->events_lost;
    return lost / ((double)info->records + lost + 1) + info->unread_share;
}

/* From the fastest to the slowest. A reader may give a later one than was asked for. */
enum trace_order {
    ORDER_PER_CPU, /* each CPU's events are in time order */
    /*
     * As the next, but interrupts and Idle's samples, which are most events, can come after later
     * events of other CPUs. If interrupts are wanted, they still come before any later switch.
     */
    ORDER_THREADS,
    ORDER_TIME, /* all events are, and no fact comes in a batch before an earlier event */
};

/*
 * A batch, and all that it points to, is valid until the next trace_next(). Facts come in time
 * order, and never in a later batch than an event that follows them. So apply a batch's facts
 * first, and then look things up by each event's time.
 */
struct batch {
    const struct fact *facts;
    size_t fact_count;
    const struct event *events;
    size_t event_count;
    /*
     * The times of the first and the last sample read so far, on any CPU. Samples not yet read are
     * no earlier than the batch's last event. It is NOT_SAMPLED until there is a sample.
     */
    struct span sampled;
};

#define NOT_SAMPLED ((struct span){2 * TIME_LIMIT, -2 * TIME_LIMIT})

enum trace_step {
    TRACE_BATCH,
    TRACE_END,
    /*
     * An assumption of the reader's proved wrong, and trace_info is corrected: forget this pass
     * and begin again. Never happens once a pass has reached TRACE_END.
     */
    TRACE_AGAIN,
    TRACE_FAILED,
};

struct trace;

/* Whether a file that starts with `head` is a trace, or an archive that may hold one. */
bool trace_recognise(const char *path, struct bytes head, const struct trace_options *options);
/*
 * Opens a file and the options' further ones. From an archive it unpacks the best trace, with the
 * other files of that recording. "-" is standard input. Pass the result to trace_open_in() or
 * container_close().
 */
struct container *trace_unpack(const char *path, const struct trace_options *options,
                               struct error *error);
/* Takes over the container, even if it fails. The options' strings must outlive the trace. */
struct trace *trace_open_in(struct container *container, const struct trace_options *options,
                            struct error *error);
/* Borrows the source, which must not be an archive or gzip. */
struct trace *trace_open_source(const struct source *source, const struct trace_options *options,
                                struct error *error);
void trace_close(struct trace *trace);

/* Starts a pass that delivers the `wanted` kinds. */
void trace_begin(struct trace *trace, uint32_t wanted, enum trace_order order);
enum trace_step trace_next(struct trace *trace, struct batch *batch, struct error *error);

const struct trace_info *trace_info(const struct trace *trace);
/* The path that it was opened by, or NULL. */
const char *trace_path(const struct trace *trace);
/* The archive that the trace came in, or NULL. The trace owns it. */
const struct source *trace_archive(const struct trace *trace);
/* These two describe the last pass, which must have reached TRACE_END. */
void trace_add_diagnostics(const struct trace *trace, struct diagnostics *diagnostics);
void trace_count_records(const struct trace *trace, UT_array *record_counts);
