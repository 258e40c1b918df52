/* Simulated traces, and their recordings without the command line. */
#pragma once

#include "analysis/recording.h"
#include "testdata/scenario.h"
#include "tests/support/test.h"

/* Like text_format(), but there is nothing to free. */
#define FORMAT(...) ((const char *)keep(text_format(__VA_ARGS__)))

/* Both write to the scratch folder, and return the path. The caller frees `truth`. */
const char *simulated(const char *name, const char *scenario);
const char *simulated_with_truth(const char *name, const char *scenario, struct scenario *truth);
/* One of testdata/scenarios, with further lines. */
const char *scenario_text(const char *name, const char *further);
const char *demo_trace(void);
/* The one file in a zip archive that matches the glob. */
const char *unzipped(const char *archive, const char *glob);
/* A seeded mix of everything that a schedule can have. */
const char *random_scenario(uint64_t seed);

/* A trace after its first pass. */
struct opened_trace {
    struct source *source; /* NULL if the trace owns it */
    struct trace *trace;
    struct recording *recording;
    const struct machine *machine;
    const struct usage *usage;
};

/* NULL if the bytes cannot be read as a trace. */
struct opened_trace *open_bytes(struct bytes bytes, struct range range);
struct opened_trace *open_trace(const char *path);
void close_trace(struct opened_trace *opened);
/* The sum over the ID's lifetimes. */
struct figures figures_of_tid(const struct opened_trace *opened, int64_t tid);

json_object *process_named(json_object *report, const char *name);
