/* A trace as the options ask for it: opened, summarised, and with its processes selected. */
#ifndef CLI_SUBJECT_H
#define CLI_SUBJECT_H

#include "analysis/selection.h"
#include "cli/arguments.h"
#include "cli/output/document.h"
#include "cli/saved/read.h"

struct subject {
    char *name;          /* for titles and messages */
    struct trace *trace; /* NULL if the figures are not from events */
    struct summary *summary;
    struct selection selection;
    struct profile *profile; /* NULL until subject_profile() */
    struct progress progress;
    struct origin origin; /* of a trace, only its `range` is set */
};

struct trace_options trace_options_from(const struct arguments *arguments,
                                        struct progress progress);

struct selection selection_from(const struct arguments *arguments);
/* "every process but Idle", or "--process a --thread b". The caller frees it. */
char *selection_describe(const struct selection *selection);

/* Prints nothing, so any thread may call it. Call subject_close() whether it succeeds or not. */
bool subject_open(struct subject *subject, const char *path, const struct arguments *arguments,
                  const struct trace_options *options, struct error *error);
/* Fails if there are no CPU events, or nothing matches the selection. */
bool subject_select(struct subject *subject, struct error *error);
void subject_close(struct subject *subject);

/* Shows the error, after the warnings that may account for it. */
enum exit_code subject_fail(const struct subject *subject, const struct error *error);

/* A command's work on one subject. It reports its own failures. */
typedef enum exit_code subject_work(struct subject *subject, const struct arguments *arguments);
/* Opens the command's one operand, applies the selection if there is to be one, and works. */
enum exit_code subject_run(const struct arguments *arguments, subject_work *work);

/* Starts with a title, the warnings so far, and what the trace and the options were. */
struct document *subject_document(const struct subject *subject);

#endif
