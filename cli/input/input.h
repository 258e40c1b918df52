/* One trace, saved summary or pair of tables, opened as the command line asks. */
#pragma once

#include "analysis/compare/run_record.h"
#include "analysis/model/named_events.h"
#include "analysis/recording.h"
#include "analysis/stacks/profile.h"
#include "cli/input/request.h"
#include "cli/saved/read.h"

/* It owns all its parts but the request. */
struct input {
    char *name; /* for titles and messages */
    const struct input_request *request;
    struct trace *trace;     /* NULL if the figures are not from events */
    struct catalog *catalog; /* from input_read_catalog() */
    struct span_set spans;   /* those of a phase that is the range */
    struct recording *recording;
    struct coverage coverage;
    struct batch_source source;
    struct run_labels labels;       /* as far as they are known, even if it cannot be opened */
    struct diagnostics diagnostics; /* all so far: the recording's, and then each later step's */

    struct selection selection; /* these two come from input_select() */
    struct summary *summary;
    struct profile *profile; /* from input_profile() */
};

/* Prints nothing, so any thread may call it. Close the input even if it fails. */
bool input_open(struct input *input, const char *path, const struct input_request *request,
                struct error *error);
/*
 * Applies `coverage.selected`, in place of any earlier selection. It fails if there are no CPU
 * events, or else if nothing matches; `summary` is set in the second case too.
 */
bool input_select(struct input *input, struct error *error);
/* One more pass over the input's trace, for all the consumers together, if there are any. */
bool input_replay(struct input *input, const struct consumer *consumers, size_t count,
                  struct error *error);
/* Reads the descriptions of the trace's named events, unless that has been done. */
bool input_read_catalog(struct input *input, struct error *error);
void input_close(struct input *input);

struct profile_request {
    enum profile_kind kind;
    bool with_idle;
    const struct consumer *others; /* that are to share its pass over the trace */
    size_t other_count;
    bool may_be_empty; /* if there are no samples; its sites can still name modules */
    bool with_lines;
    const struct scope *scope; /* in place of the input's own; may be NULL */
    struct profile_extras extras;
};

/* Makes the input's `profile`, in place of any earlier one. Returns it, or NULL if it fails. */
struct profile *input_profile(struct input *input, struct profile_request request,
                              struct error *error);

/* As input_select(), but a run without what is selected gets a note in place of an error. */
bool input_select_for_record(struct input *input, struct error *error);
/* A trace gets a profile of that kind if the request has NEEDS_CODE. NULL if it fails. */
struct run_record *input_record(struct input *input, enum profile_kind kind, struct error *error);

/* For other ways of opening one: the first step, and the step that takes over the recording. */
struct input input_start(const struct input_request *request);
void input_set_recording(struct input *input, struct recording *recording);

/* The tables of --sampled and --precise. `input` comes from input_start(). */
bool input_open_tables(struct input *input, const struct arguments *arguments, struct error *error);

/* Shows the error, after the diagnostics that may account for it. */
enum exit_code input_fail(const struct input *input, const struct error *error);

/* A command's work on one input, whose selection is applied. It reports its own failures. */
typedef enum exit_code input_work(struct input *input, const struct arguments *arguments);
/* Opens the one trace or pair of tables, and works on it. `needs` is a set of enum input_needs. */
enum exit_code input_run(const struct arguments *arguments, unsigned needs, input_work *work);
