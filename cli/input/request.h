/* What the command line asks of each input, as plain values. */
#pragma once

#include "analysis/compare/coverage.h"
#include "analysis/usage/summary.h"
#include "cli/options/arguments.h"
#include "etl/symbols/search.h"

/* What a command needs of its inputs, beyond what the options say. */
enum input_needs {
    NEEDS_CODE = 1, /* it names addresses */
    NEEDS_RECORD_COUNTS = 2,
    TAKES_SUMMARIES = 4,  /* a saved summary can stand in for a trace */
    TAKES_ANY_TRACE = 8,  /* even one without CPU events */
    NEEDS_BUSY_CODE = 16, /* in place of NEEDS_CODE, if it names only busy threads' addresses */
    REPLAYS_SAMPLES = 32, /* these two spare a second read, if a replay needs nothing else */
    REPLAYS_RUNS = 64,
    NEEDS_START_EVENTS = 128, /* only whether there are any */
};

struct input_request {
    unsigned needs;
    struct coverage asked; /* it owns this, and borrows the rest from the arguments */
    const char *from;      /* these three may be NULL */
    const char *to;
    const char *during;
    struct trace_options options;
    UT_array symbol_paths; /* const char * */
    bool shows_command_lines;
    bool keeps_sampling_interrupt;
    UT_array tags;
    struct symbol_lookups *symbol_lookups; /* set by a command that has several inputs */
};

/* Free the result's `asked` with coverage_free(). */
struct input_request input_request_from(const struct arguments *arguments, unsigned needs,
                                        struct progress progress);

/* Fills `path` from --symbols, and then from the environment. Free it even if this fails. */
bool input_request_symbol_path(const struct input_request *request, struct symbol_path *path,
                               struct diagnostics *diagnostics, struct error *error);

/* From --by, or else --source. HOTSPOT_KINDS if the rows are not of code. */
enum hotspot_kind hotspot_kind_from(const struct arguments *arguments);

enum percent_of percent_of_from(const struct arguments *arguments);
/* As --percent-of spells it. */
extern const char *const percent_of_names[PERCENT_OF_KINDS];

/* "every process but Idle", or "--process a --thread b". The caller frees it. */
char *selector_describe(const struct selector *selector);
