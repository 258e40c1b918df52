#include "etl/trace.h"

#include "etl/binary/reader.h"
#include "etl/container/compound.h"
#include "etl/container/container.h"
#include "etl/container/siblings.h"
#include "etl/format/detection.h"
#include "etl/format/interval_estimator.h"

#include <inttypes.h>

struct trace {
    struct trace_options options;
    struct container *container; /* NULL if the source is borrowed */
    const struct source *archive;
    const struct reader *reader;
    void *state;
    struct trace_info as_read;
    struct trace_info info;               /* with the overrides, and what only a whole pass shows */
    UT_array record_counts;               /* struct record_count, of the latest pass */
    int64_t first_interval;               /* 0 until a record gives it */
    struct interval_estimator *estimator; /* NULL once it has given `inferred_interval` */
    int64_t inferred_interval;            /* 0 if the samples do not show it */
    int64_t last_event_time;
    bool has_samples;
    bool is_info_final;
};

/*
 * The stated duration and the events use different clocks, so events can lie after the stated end.
 */
static int64_t covering_duration(const struct trace *trace)
{
    return MAX(trace->as_read.duration, trace->last_event_time);
}

static bool update_info(struct trace *trace, struct error *error)
{
    const struct trace_options *options = &trace->options;
    struct trace_info *info = &trace->info;
    *info = trace->as_read;
    if (options->cpus && options->cpus < info->cpus)
        return error_set(error, ERROR_USAGE, "%s is %" PRIu32 ", but the trace has %" PRIu32,
                         setting_name(SETTING_CPUS), options->cpus, info->cpus);
    info->cpus = MAX(info->cpus, options->cpus);
    info->own_duration = covering_duration(trace);
    info->duration = options->duration ? options->duration : info->own_duration;
    /* An export does not state its size, so if unpacking stopped early the loss is unknown. */
    if (trace->container && diagnostics_have_fault(&trace->container->diagnostics) &&
        trace->reader->is_text_export)
        info->unread_share = 1;
    info->is_text_export = trace->reader->is_text_export;
    info->is_interval_recorded = trace->first_interval != 0;
    if (options->interval)
        info->interval = options->interval;
    else if (trace->first_interval)
        info->interval = trace->first_interval;
    else
        info->interval = trace->inferred_interval ? trace->inferred_interval : DEFAULT_INTERVAL;
    return true;
}

static const struct reader *find_reader(const struct source *source, uint8_t *space,
                                        struct bytes *head, const struct trace_options *options,
                                        struct error *error)
{
    if (!source_read(source, 0, space, READER_HEAD_SIZE, head, error))
        return NULL;
    const struct reader *reader = format_find(*head, options);
    if (!reader)
        format_error(*head, options, error);
    return reader;
}

static struct trace *create_trace(const struct reader *reader, const struct trace_options *options)
{
    return NEW(struct trace, .options = *options, .reader = reader,
               .record_counts = ARRAY_OF(struct record_count),
               .estimator = memory_alloc(1, sizeof(struct interval_estimator)));
}

static struct trace *finish_opening(struct trace *trace, struct error *error)
{
    if (trace->state && update_info(trace, error))
        return trace;
    trace_close(trace);
    return NULL;
}

struct trace *trace_open_source(const struct source *source, const struct trace_options *options,
                                struct error *error)
{
    uint8_t space[READER_HEAD_SIZE];
    struct bytes head;
    const struct reader *reader = find_reader(source, space, &head, options, error);
    if (!reader)
        return NULL;
    struct trace *trace = create_trace(reader, options);
    trace->state = reader->open(source, head, &trace->options, &trace->as_read, error);
    return finish_opening(trace, error);
}

/* Sets `*first` to the file that gives time zero. */
static struct trace *open_joined(const struct container *list, const struct trace_options *options,
                                 const struct container **first, struct error *error)
{
    for (const struct container *file = list; file; file = file->next) {
        uint8_t space[READER_HEAD_SIZE];
        struct bytes head;
        if (!find_reader(file->source, space, &head, options, error)) {
            error_locate(error, file->name);
            return NULL;
        }
    }
    struct trace *trace = create_trace(&binary_reader, options);
    trace->state = binary_reader_open_all(list, &trace->options, &trace->as_read, first, error);
    return finish_opening(trace, error);
}

static bool is_trace(struct bytes head, const struct trace_options *options)
{
    return format_find(head, options) != NULL;
}

static bool has_cpu_events(const struct source *source, const struct trace_options *options)
{
    struct error ignored; /* opening the chosen trace reports it again */
    struct trace *trace = trace_open_source(source, options, &ignored);
    bool found = false;
    for (enum trace_step step = TRACE_AGAIN; trace && !found;) {
        struct batch batch;
        if (step == TRACE_AGAIN)
            trace_begin(trace, WANT_EVENT(EVENT_SAMPLE) | WANT_EVENT(EVENT_SWITCH), ORDER_PER_CPU);
        step = trace_next(trace, &batch, &ignored);
        if (step == TRACE_END || step == TRACE_FAILED)
            break;
        for (size_t i = 0; step == TRACE_BATCH && i < batch.event_count; i++)
            found = found || batch.events[i].kind != EVENT_GAP;
    }
    trace_close(trace);
    return found;
}

static const struct member_filter filter = {is_trace, has_cpu_events, binary_reader_find_recording};

static bool append_further(struct container *list, const struct trace_options *options,
                           struct error *error)
{
    struct trace_options whole = *options;
    whole.member = NULL; /* it names a file in the first archive */
    size_t count = 0;
    for (size_t opened = 0; list; list = list->next) {
        if (++count > CONTAINER_MAX_FILES)
            return error_set(error, ERROR_UNSUPPORTED,
                             "the recording has more than the limit of %d files; give fewer, or "
                             "merge some with xperf -merge",
                             CONTAINER_MAX_FILES);
        if (list->next || opened == options->further_count)
            continue;
        const char *path = options->further_paths[opened++];
        list->next = container_open(path, &whole, &filter, error);
        if (!list->next)
            return error_locate(error, path);
    }
    return true;
}

struct container *trace_unpack(const char *path, const struct trace_options *options,
                               struct error *error)
{
    struct container *list = container_open(path, options, &filter, error);
    if (!list || !append_further(list, options, error)) {
        container_close(list);
        return NULL;
    }
    siblings_note(path, options, &list->diagnostics);
    return list;
}

bool trace_recognise(const char *path, struct bytes head, const struct trace_options *options)
{
    return is_trace(head, options) || container_recognises(head) ||
           (compound_recognises(head) && container_is_diagsession(path, options, &filter));
}

/* The archive that `first` came in, or else any: it may hold PDBs. */
static const struct source *find_archive(const struct container *list,
                                         const struct container *first)
{
    const struct source *archive = NULL;
    for (bool is_past = false; list && !(is_past && archive); list = list->next) {
        if (list->archive)
            archive = list->archive;
        is_past = is_past || list == first;
    }
    return archive;
}

struct trace *trace_open_in(struct container *container, const struct trace_options *options,
                            struct error *error)
{
    const struct container *first = container;
    struct trace *trace = container->next ? open_joined(container, options, &first, error)
                                          : trace_open_source(container->source, options, error);
    if (!trace) {
        if (container->member && !container->next)
            error_locate(error, container->member);
        container_close(container);
        return NULL;
    }
    trace->container = container;
    trace->archive = find_archive(container, first);
    trace->info.member = trace->as_read.member = first->member;
    return trace;
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    if (trace->state)
        trace->reader->close(trace->state);
    container_close(trace->container);
    array_free(&trace->record_counts);
    free(trace->estimator);
    free(trace);
}

void trace_begin(struct trace *trace, uint32_t wanted, enum trace_order order)
{
    if (!trace->is_info_final) {
        wanted |= WANT_FACT(FACT_INTERVAL) | WANT_EVENT(EVENT_SAMPLE) | WANT_EVENT(EVENT_SWITCH);
        trace->last_event_time = 0;
        if (trace->estimator)
            memset(trace->estimator, 0, sizeof *trace->estimator);
    }
    if (trace->options.interval)
        wanted &= ~WANT_FACT(FACT_INTERVAL);
    array_truncate(&trace->record_counts, 0);
    trace->reader->begin(trace->state, wanted, order, &trace->record_counts);
}

static void note_first_interval(struct trace *trace, const struct batch *batch)
{
    for (size_t i = 0; i < batch->fact_count && !trace->first_interval; i++) {
        const struct fact *fact = &batch->facts[i];
        if (fact->kind == FACT_INTERVAL)
            trace->first_interval = fact->stage == STAGE_START ? fact->interval.old_interval
                                                               : fact->interval.new_interval;
    }
}

/* An ETL file may yet state its interval in its last records, so only exports conclude early. */
static void infer_interval(struct trace *trace, const struct batch *batch, bool has_ended)
{
    struct interval_estimator *estimator = trace->estimator;
    if (!estimator || trace->first_interval)
        return;
    for (size_t i = 0; i < batch->event_count && !estimator_full(estimator); i++) {
        if (batch->events[i].kind == EVENT_SAMPLE)
            estimator_add(estimator, batch->events[i].cpu, batch->events[i].time);
    }
    if (has_ended || (trace->reader->is_text_export && estimator_full(estimator))) {
        trace->inferred_interval = estimator_get(estimator);
        free(estimator);
        trace->estimator = NULL;
    }
}

static void note_last_event(struct trace *trace, const struct batch *batch)
{
    for (size_t i = batch->event_count; i-- > 0;) {
        const struct event *event = &batch->events[i];
        if (event->kind == EVENT_SAMPLE || event->kind == EVENT_SWITCH) {
            trace->last_event_time = MAX(trace->last_event_time, event->time);
            return;
        }
    }
}

enum trace_step trace_next(struct trace *trace, struct batch *batch, struct error *error)
{
    int64_t assumed_interval = trace->info.interval;
    *batch = (struct batch){0};
    enum trace_step step = trace->reader->next(trace->state, batch, error);
    if (step == TRACE_FAILED || trace->is_info_final)
        return step;

    if (step == TRACE_BATCH) {
        note_first_interval(trace, batch);
        note_last_event(trace, batch);
        trace->has_samples = batch->sampled.start <= batch->sampled.end;
    }
    infer_interval(trace, batch, step == TRACE_END);
    if (!update_info(trace, error))
        return TRACE_FAILED;
    if (trace->info.interval != assumed_interval)
        return TRACE_AGAIN;
    trace->is_info_final = step == TRACE_END;
    return step;
}

const struct trace_info *trace_info(const struct trace *trace)
{
    return &trace->info;
}

const char *trace_path(const struct trace *trace)
{
    return trace->container ? trace->container->path : NULL;
}

const struct source *trace_archive(const struct trace *trace)
{
    return trace->archive;
}

void trace_add_diagnostics(const struct trace *trace, struct diagnostics *diagnostics)
{
    const struct trace_info *info = &trace->info;
    /* Of several files, the reader says which one each fault is in. */
    bool is_joined = trace->container && trace->container->next;
    if (trace->container && !is_joined)
        diagnostics_add_all(diagnostics, &trace->container->diagnostics);
    trace->reader->add_diagnostics(trace->state, diagnostics);
    if (!is_joined)
        reader_add_stated_loss(info, diagnostics);
    if (!info->is_interval_recorded && !trace->options.interval && trace->has_samples)
        diagnostics_add(diagnostics, DIAGNOSTIC_INFERRED_INTERVAL,
                        "the sampling interval is %s %g ms; %s sets it",
                        trace->inferred_interval ? "inferred from the times between samples, as"
                                                 : "assumed to be",
                        to_milliseconds(info->interval), setting_name(SETTING_INTERVAL));
    if (trace->options.duration && trace->options.duration < trace->last_event_time)
        diagnostics_add(diagnostics, DIAGNOSTIC_LATE_EVENTS,
                        "%s is %.6f s, but the events go on to %.6f s, so percentages are too high",
                        setting_name(SETTING_DURATION), to_seconds(trace->options.duration),
                        to_seconds(trace->last_event_time));
    int64_t stated = trace->as_read.duration;
    if (stated > 0 && !trace->options.duration && info->duration > stated + stated / 100)
        diagnostics_add(
            diagnostics, DIAGNOSTIC_LATE_EVENTS,
            "the trace says that it lasts %.3f s, but its events go on to %.3f s, which "
            "is used instead",
            to_seconds(stated), to_seconds(info->duration));
}

void trace_count_records(const struct trace *trace, UT_array *record_counts)
{
    array_append(record_counts, array_first(&trace->record_counts),
                 array_count(&trace->record_counts));
}
