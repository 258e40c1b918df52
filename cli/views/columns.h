/* The figures that every kind of row has, as columns. */
#pragma once

#include "analysis/stacks/profile.h"
#include "cli/input/request.h"
#include "cli/output/document.h"
#include "cli/views/rows.h"

/* What percentages are of. */
struct scale {
    const struct summary *summary;
    enum percent_of percent_of;
};

static inline struct percent_base scale_base(const struct scale *scale)
{
    return scale->summary->percent_bases[scale->percent_of];
}

/* Each gives a sentence, which the caller frees. The second is for shares of a selection's code. */
char *scale_describe(const struct scale *scale);
char *weight_scale_describe(int64_t weight, const struct selector *selector);

void columns_add_figures(struct table *table);
/* Lets Count give way to long labels. It says little that Weight does not. */
void columns_make_count_optional(struct table *table);
/* Explanations take time to write, and people get them under the table instead. */
void cells_add_figures(struct table *table, const struct scale *scale, const struct row *row,
                       bool with_explanation);

/* The estimates of unseen time, which the figures include. They are unknown for NULL. */
void columns_add_unseen(struct table *table);
void cells_add_unseen(struct table *table, const struct usage *usage, const struct unseen *unseen);

/* When an ID that is reused began to mean this lifetime. Unknown for its first. */
struct cell cell_reuse(const struct lifetime *life);
struct cell cell_process_start(const struct process *process);
struct cell cell_process_end(const struct process *process);

/* All that tells a process from the others. */
void columns_add_process(struct table *table);
void cells_add_process(struct table *table, const struct process *process);
/* The same columns, for a row that is no one process. `name` may be NULL. */
void cells_add_name_alone(struct table *table, const char *name);

/* These four give nothing unless the request asks for command lines. */
struct column column_command_line(const struct input_request *request);
struct cell cell_command_line(const struct input_request *request, const struct process *process);
void document_command_line(struct document *document, const struct input_request *request,
                           const struct process *process);
/* A section with those of the processes of the first `limit` rows, each once. */
void document_command_lines(struct document *document, const struct input_request *request,
                            const UT_array *rows, size_t limit);

/* Beside a process's name, the thread's needs another key. `profile` may be NULL. */
void columns_add_thread(struct table *table, const char *name_key);
void cells_add_thread(struct table *table, const struct thread *thread,
                      const struct profile *profile);

/*
 * A thread's label, which the caller frees; NULL for NULL. Programs read it too, so it lacks the
 * start. The brief form has just one name, for a row that names several threads.
 */
char *describe_thread(const struct thread *thread, bool is_brief);
struct cell cell_thread(const struct thread *thread, bool is_brief);
/* Which thread a row is about: that label for people, and its IDs and names for programs. */
void columns_add_thread_label(struct table *table);
void cells_add_thread_label(struct table *table, const struct thread *thread, bool is_brief);

void columns_add_bands(struct table *table);
void cells_add_bands(struct table *table, const struct bands *bands);

extern const char *const term_headings[TERMS];
