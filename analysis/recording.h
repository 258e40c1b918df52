/*
 * The way into this layer. Opening a recording makes the first pass over a trace, which gives the
 * frozen machine and every thread's usage. Any other analysis is a consumer of a replay.
 */
#pragma once

#include "analysis/model/busy_log.h"
#include "analysis/usage/usage.h"
#include "etl/totals.h"

struct recording_request {
    struct usage_request usage;
    bool keeps_code;                 /* for analyses that name addresses */
    int64_t shortest_life_with_code; /* to save memory, that of shorter processes is dropped */
    bool skips_pdbs;                 /* of that code, if no symbols will be looked for */
    bool counts_records; /* for the machine's `record_counts`; it makes the pass slower */
    bool keeps_command_lines;
    bool looks_for_start_events;
    unsigned logged; /* enum busy_log_content: what a replay is expected to need */
};

struct recording;

/* Borrows the trace, and the spans of the request's range. Returns NULL if it fails. */
struct recording *recording_open(struct trace *trace, const struct recording_request *request,
                                 struct error *error);
/* These two have no events to replay. Either table may be NULL. The second takes over both. */
struct recording *recording_from_tables(const struct totals *sampled, const struct totals *precise,
                                        const struct trace_options *options, struct error *error);
struct recording *recording_from_figures(struct machine *machine, struct usage *usage);
void recording_free(struct recording *recording);

const struct machine *recording_machine(const struct recording *recording);
const struct usage *recording_usage(const struct recording *recording);

/*
 * Reads the trace once more, for all the consumers together, unless the first pass logged all that
 * they need. That can show damage in records that the first pass skipped, which is added to
 * `diagnostics` unless it is there already.
 */
bool recording_replay(struct recording *recording, const struct consumer *consumers, size_t count,
                      struct diagnostics *diagnostics, struct error *error);
