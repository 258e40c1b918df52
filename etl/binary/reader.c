#include "etl/binary/reader.h"

#include "etl/binary/interleave.h"
#include "etl/binary/join.h"
#include "etl/binary/join_diagnostics.h"
#include "etl/binary/read_ahead.h"

#include <stdatomic.h>

struct etl_reader {
    const struct trace_options *options;
    struct trace_info *info;
    UT_array files; /* struct etl_file *, as join_files() sorts them */
    uint64_t size;  /* of them all */
    struct pass pass;
    struct interleaver *interleaver;
    struct read_ahead *ahead;    /* NULL if the caller's thread makes the batches */
    _Atomic uint64_t bytes_read; /* as in `pass`, but any thread may read it */
    UT_array *record_counts;
    bool has_checked_overlap;
    bool has_read_state_codes;
    struct event merged[256]; /* for a batch that the caller's thread makes */
};

static struct etl_file *first_file(const struct etl_reader *reader)
{
    return *(struct etl_file **)array_first(&reader->files);
}

static void end_pass(struct etl_reader *reader)
{
    ARRAY_EACH_POINTER (struct etl_file, file, &reader->files)
        etl_file_end_pass(file);
    interleaver_free(reader->interleaver);
    record_counter_free(reader->pass.counter);
    reader->interleaver = NULL;
    reader->pass.counter = NULL;
}

static void stop_reading_ahead(struct etl_reader *reader)
{
    read_ahead_stop(reader->ahead);
    reader->ahead = NULL;
}

static void close_files(UT_array *files)
{
    ARRAY_EACH_POINTER (struct etl_file, file, files)
        etl_file_close(file);
    array_free(files);
}

static void close_reader(void *state)
{
    struct etl_reader *reader = state;
    stop_reading_ahead(reader);
    end_pass(reader);
    close_files(&reader->files);
    free(reader);
}

/* The loss and the duration are those of the kernel files, and the rest is the first's. */
static struct etl_reader *create_reader(UT_array files, const struct trace_options *options,
                                        struct trace_info *info)
{
    struct etl_reader *reader = NEW(struct etl_reader, options, info, files);
    *info = first_file(reader)->info;
    for (const struct etl_file *file = first_file(reader)->next; file; file = file->next) {
        info->duration = file->header.duration ? MAX(info->duration, file->header.duration) : 0;
        info->events_lost += file->info.events_lost;
        info->buffers_lost += file->info.buffers_lost;
    }
    ARRAY_EACH_POINTER (const struct etl_file, file, &files) {
        if (!file->is_user_mode)
            info->cpus = MAX(info->cpus, file->header.cpus);
        reader->size += file->index.file_size;
    }
    return reader;
}

static void *open_one(const struct source *source, struct bytes head,
                      const struct trace_options *options, struct trace_info *info,
                      struct error *error)
{
    UT_array files = ARRAY_OF(struct etl_file *);
    struct etl_file *file = etl_file_open(source, head, options->cpus, error);
    if (!file)
        return NULL;
    array_append(&files, &file, 1);
    return create_reader(files, options, info);
}

static struct etl_file *open_to_join(const struct container *container,
                                     const struct trace_options *options, struct error *error)
{
    uint8_t space[READER_HEAD_SIZE];
    struct bytes head;
    if (!source_read(container->source, 0, space, sizeof space, &head, error))
        return NULL;
    if (!header_is_present(head)) {
        error_set(error, ERROR_UNSUPPORTED,
                  "only ETL files can be joined, and text exports cannot; give the ETL files, or "
                  "merge them with xperf -merge and export the result");
        return NULL;
    }
    struct etl_file *file = etl_file_open(container->source, head, options->cpus, error);
    if (!file || !survey_file(file, error)) {
        etl_file_close(file);
        return NULL;
    }
    file->name = container->name;
    file->from_unpacking = &container->diagnostics;
    return file;
}

void *binary_reader_open_all(const struct container *list, const struct trace_options *options,
                             struct trace_info *info, const struct container **first,
                             struct error *error)
{
    UT_array files = ARRAY_OF(struct etl_file *);
    bool is_ok = true;
    for (const struct container *at = list; at && is_ok; at = at->next) {
        struct etl_file *file = open_to_join(at, options, error);
        is_ok = file || error_locate(error, at->name);
        array_append(&files, &file, 1);
    }
    if (!is_ok || !join_files(&files, error)) {
        close_files(&files);
        return NULL;
    }
    struct etl_reader *reader = create_reader(files, options, info);
    for (const struct container *at = list; at; at = at->next) {
        if (at->source == first_file(reader)->source)
            *first = at;
    }
    return reader;
}

static bool has_loss(const struct etl_file *file)
{
    return file->info.events_lost > 0 || etl_file_unread_share(file) > 0;
}

/* Whether it has neither records nor a loss to add to a recording. */
static bool is_empty(const struct etl_file *file)
{
    return !file->survey.is_kernel && !file->survey.has_user_records &&
           !file->header.is_of_series && !has_loss(file);
}

bool binary_reader_find_recording(struct container *list, const struct trace_options *options)
{
    UT_array files = ARRAY_OF(struct etl_file *);
    struct error error;
    bool is_one = true;
    for (const struct container *at = list; at && is_one; at = at->next) {
        if (at->is_left_out)
            continue;
        struct etl_file *file = open_to_join(at, options, &error);
        is_one = file != NULL;
        array_append(&files, &file, 1);
    }
    is_one = is_one && join_try(&files, NULL, &error);
    for (struct container *at = list; at && is_one; at = at->next) {
        if (!at->is_left_out)
            continue;
        struct etl_file *file = open_to_join(at, options, &error);
        at->is_left_out = !file || is_empty(file) || !join_try(&files, file, &error);
        /* The user may expect a user-mode file to be read, but not a second kernel recording. */
        if (at->is_left_out && (!file || (!file->survey.is_kernel && !is_empty(file))))
            diagnostics_add(&list->diagnostics, DIAGNOSTIC_OTHER_TRACES,
                            "\"%s\" in the archive is not read: %s", at->name, error.message);
        if (at->is_left_out)
            etl_file_close(file);
    }
    close_files(&files);
    return is_one;
}

static double unread_share(const struct etl_reader *reader)
{
    const struct etl_file *first = first_file(reader);
    if (!first->next)
        return etl_file_unread_share(first);
    double unread = 0;
    double size = 0;
    double unrecorded = 0;
    double end = 1;
    for (const struct etl_file *file = first; file; file = file->next) {
        double share = etl_file_unread_share(file);
        if (share >= 1)
            return 1;
        /* What is left of a file is less than it was, by its share. */
        unread += (double)file->index.file_size * share / (1 - share);
        size += (double)file->index.file_size;
        unrecorded += (double)file->unrecorded;
        end = MAX(end, (double)(file->offset + file->survey.active.end));
    }
    return MIN(unread / (size + unread) + unrecorded / end, 1);
}

static void finish_pass(struct etl_reader *reader)
{
    reader->info->unread_share = unread_share(reader);
    reader->info->has_jitter |= reader->pass.saw_jitter;
    ARRAY_EACH_POINTER (const struct etl_file, file, &reader->files)
        reader->info->has_user_mode_loss |= file->is_user_mode && has_loss(file);
    if (reader->pass.counter)
        record_counter_list(reader->pass.counter, reader->record_counts, reader->info);
    end_pass(reader);
}

/* Returns whether the pass misread any thread state. */
static bool settle_state_codes(struct etl_reader *reader)
{
    uint32_t assumed = first_file(reader)->header.wait_reasons;
    uint32_t found = compact_wait_reasons(reader->pass.state_codes, reader->info->os_build);
    reader->has_read_state_codes = true;
    reader->info->has_unknown_states = found == 0;
    ARRAY_EACH_POINTER (struct etl_file, file, &reader->files)
        file->header.wait_reasons = found;
    return found != assumed;
}

static enum trace_step make_batch(void *state, struct event_room room, struct batch *batch,
                                  struct error *error)
{
    struct etl_reader *reader = state;
    enum trace_step step = interleaver_next(reader->interleaver, room, batch, error);
    if (step == TRACE_FAILED)
        return step;
    atomic_store_explicit(&reader->bytes_read, reader->pass.bytes_read, memory_order_relaxed);
    /*
     * Compact switches need a second read of every buffer, so a pass starts without that, and
     * restarts when it meets some.
     */
    if (reader->pass.saw_compact_switches && !reader->info->has_compact_switches) {
        reader->info->has_compact_switches = true;
        return TRACE_AGAIN;
    }
    if (step == TRACE_END && !reader->has_checked_overlap) {
        reader->has_checked_overlap = true;
        if (reader->pass.saw_overlap) {
            join_find_gaps(&reader->files);
            return TRACE_AGAIN;
        }
    }
    if (step == TRACE_END && first_file(reader)->pass.look_ahead.wanted &&
        !reader->has_read_state_codes && settle_state_codes(reader))
        return TRACE_AGAIN;
    reader->info->counter_samples = reader->pass.counter_samples;
    reader->info->records = reader->pass.record_count;
    if (step == TRACE_END)
        finish_pass(reader);
    return step;
}

/*
 * Reading ahead takes one of the jobs, and the thread that analyses then no longer helps to decode.
 * With just two jobs, that pays only if analysis is most of the work, as it is with interrupts.
 */
static bool should_read_ahead(const struct etl_reader *reader, uint32_t wanted,
                              enum trace_order order)
{
    bool is_mostly_analysis =
        wanted & WANT_EVENT(EVENT_INTERRUPT) && !first_file(reader)->header.codec;
    return order != ORDER_PER_CPU && !(wanted & ALL_FACTS) &&
           reader->options->jobs > (is_mostly_analysis ? 1 : 2);
}

static void begin(void *state, uint32_t wanted, enum trace_order order, UT_array *record_counts)
{
    struct etl_reader *reader = state;
    bool counts = wanted & WANT_RECORD_COUNTS;
    bool looks_ahead = reader->info->has_compact_switches && (wanted & WANT_EVENT(EVENT_SWITCH));
    stop_reading_ahead(reader);
    end_pass(reader);
    reader->record_counts = record_counts;
    reader->pass =
        (struct pass){reader->options->jobs, counts ? record_counter_create() : NULL, NOT_SAMPLED};
    ARRAY_EACH_POINTER (struct etl_file, file, &reader->files) {
        uint32_t unwanted = file->is_user_mode ? WANT_EVENT(EVENT_KINDS) - 1 : 0;
        file->pass = (struct file_pass){
            {file->source, &file->header, wanted & ~unwanted,
             counts ? record_counter_hooks(reader->pass.counter) : NULL},
            {file->source, &file->header, looks_ahead && !unwanted ? WANT_COMPACT_BATCHES : 0},
        };
    }
    reader->interleaver = interleaver_create(&reader->files, &reader->pass, wanted, order);
    bool reads_ahead = should_read_ahead(reader, wanted, order);
    reader->pass.jobs -= reads_ahead;
    reader->ahead = reads_ahead ? read_ahead_start(make_batch, reader, wanted) : NULL;
}

static enum trace_step next(void *state, struct batch *batch, struct error *error)
{
    struct etl_reader *reader = state;
    struct event_room room = {reader->merged, reader->merged + COUNT_OF(reader->merged)};
    enum trace_step step = reader->ahead ? read_ahead_next(reader->ahead, batch, error)
                                         : make_batch(reader, room, batch, error);
    if (step != TRACE_BATCH)
        stop_reading_ahead(reader);
    progress_report(&reader->options->progress, "reading", reader->bytes_read, reader->size);
    return step;
}

static void add_diagnostics(const void *state, struct diagnostics *diagnostics)
{
    const struct etl_reader *reader = state;
    if (array_count(&reader->files) > 1)
        join_add_diagnostics(&reader->files, diagnostics);
    else
        etl_file_add_diagnostics(first_file(reader), diagnostics);
}

const struct reader binary_reader = {
    .open = open_one,
    .close = close_reader,
    .begin = begin,
    .next = next,
    .add_diagnostics = add_diagnostics,
};
