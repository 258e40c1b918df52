#include "etl/binary/reader.h"

#include "etl/binary/interleave.h"

#include <inttypes.h>

struct etl_file {
    const struct source *source;
    const struct trace_options *options;
    struct trace_info *info;
    struct file_header header;
    uint32_t stated_cpus;
    struct buffer_index index;
    struct pass pass;
    struct interleaver *interleaver;
    UT_array *record_counts;
    bool has_checked_overlap;
    bool has_read_state_codes;
};

static void end_pass(struct etl_file *file)
{
    prefetcher_stop(file->pass.prefetcher);
    interleaver_free(file->interleaver);
    record_counter_free(file->pass.decoder.counter);
    buffer_space_free(&file->pass.decoder.space);
    buffer_space_free(&file->pass.look_ahead.space);
}

static void close_file(void *state)
{
    struct etl_file *file = state;
    end_pass(file);
    index_free(&file->index);
    free(file);
}

static void *open_file(const struct source *source, struct bytes head,
                       const struct trace_options *options, struct trace_info *info,
                       struct error *error)
{
    struct etl_file *file = NEW(struct etl_file, source, options, info);
    if (header_read(head, &file->header, info, error) &&
        index_build(&file->index, source, &file->header, options->cpus, error)) {
        file->stated_cpus = info->cpus;
        info->cpus = file->header.cpus;
        file->header.wait_reasons = compact_usual_wait_reasons(info->os_build);
        return file;
    }
    close_file(file);
    return NULL;
}

static void begin(void *state, uint32_t wanted, enum trace_order order, UT_array *record_counts)
{
    struct etl_file *file = state;
    bool counts = wanted & WANT_RECORD_COUNTS;
    bool looks_ahead = file->info->has_compact_switches && (wanted & WANT_EVENT(EVENT_SWITCH));
    end_pass(file);
    file->record_counts = record_counts;
    file->pass = (struct pass){
        .decoder = {file->source, &file->header, wanted, counts ? record_counter_create() : NULL},
        .look_ahead = {file->source, &file->header, looks_ahead ? WANT_COMPACT_BATCHES : 0},
        .sampled = NOT_SAMPLED,
    };
    file->pass.prefetcher =
        prefetcher_start(&file->index, &file->pass.decoder, counts ? 1 : file->options->jobs);
    file->interleaver = interleaver_create(&file->index, &file->pass, order);
}

static double unread_share(const struct etl_file *file)
{
    const struct buffer_index *index = &file->index;
    double found = (double)array_count(&index->buffers);
    double absent = file->header.is_circular
                        ? 0
                        : file->header.buffers_written - found - (double)index->in_earlier_files;
    double lost = MAX(absent, (double)index->missing) + (double)file->info->buffers_lost +
                  index->ends_in_buffer;
    if (index->ends_in_buffer && file->header.duration == 0)
        return 1;
    return lost / (found + lost + 1) +
           damage_share(&file->pass.damage, index->file_size, file->pass.record_count);
}

/* Returns whether the pass misread any thread state. */
static bool settle_state_codes(struct etl_file *file)
{
    uint32_t assumed = file->header.wait_reasons;
    file->has_read_state_codes = true;
    file->header.wait_reasons = compact_wait_reasons(file->pass.state_codes, file->info->os_build);
    file->info->has_unknown_states = file->header.wait_reasons == 0;
    return file->header.wait_reasons != assumed;
}

static enum trace_step next(void *state, struct batch *batch, struct error *error)
{
    struct etl_file *file = state;
    enum trace_step step = interleaver_next(file->interleaver, batch, error);
    if (step == TRACE_FAILED)
        return step;
    progress_report(&file->options->progress, "reading", file->pass.bytes_read,
                    source_size(file->source));
    /*
     * Compact switches need a second read of every buffer, so a pass starts without that, and
     * restarts when it meets some.
     */
    if (file->pass.saw_compact_switches && !file->info->has_compact_switches) {
        file->info->has_compact_switches = true;
        return TRACE_AGAIN;
    }
    if (step == TRACE_END && !file->has_checked_overlap) {
        file->has_checked_overlap = true;
        if (file->pass.saw_overlap) {
            index_find_gaps(&file->index, &file->header);
            return TRACE_AGAIN;
        }
    }
    if (step == TRACE_END && file->pass.look_ahead.wanted && !file->has_read_state_codes &&
        settle_state_codes(file))
        return TRACE_AGAIN;
    file->info->counter_samples = file->pass.counter_samples;
    file->info->records = file->pass.record_count;
    if (step == TRACE_END)
        file->info->unread_share = unread_share(file);
    if (step == TRACE_END && file->pass.decoder.counter)
        record_counter_list(file->pass.decoder.counter, file->record_counts, file->info);
    return step;
}

static void add_diagnostics(const void *state, struct diagnostics *diagnostics)
{
    const struct etl_file *file = state;
    struct damage damage = file->index.damage;
    damage_add(&damage, &file->pass.damage);
    damage_add_diagnostics(&damage, diagnostics);
    index_add_diagnostics(&file->index, &file->header, diagnostics);
    if (file->header.cpus > file->stated_cpus)
        diagnostics_add(diagnostics, DIAGNOSTIC_INFERRED_CPUS,
                        "the header's CPU count is %" PRIu32 ", but the buffers are of %" PRIu32
                        " CPUs",
                        file->stated_cpus, file->header.cpus);
    if (file->header.duration == 0)
        diagnostics_add(diagnostics, DIAGNOSTIC_NOT_CLOSED,
                        "the file was never closed: its last event stands in for its end, and "
                        "without a final rundown some threads may have no name");
}

const struct reader binary_reader = {
    .open = open_file,
    .close = close_file,
    .begin = begin,
    .next = next,
    .add_diagnostics = add_diagnostics,
};
