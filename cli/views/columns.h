/* The figures that every kind of row has, as columns. */
#pragma once

#include "analysis/stacks/profile.h"
#include "cli/output/table.h"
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

/* A sentence, which the caller frees. */
char *scale_describe(const struct scale *scale);

void columns_add_figures(struct table *table);
/* Explanations take time to write, and people get them under the table instead. */
void cells_add_figures(struct table *table, const struct scale *scale, const struct row *row,
                       bool with_explanation);

/* The estimates of unseen time, which the figures include. They are unknown for NULL. */
void columns_add_unseen(struct table *table);
void cells_add_unseen(struct table *table, const struct usage *usage, const struct unseen *unseen);

void columns_add_process(struct table *table);
void cells_add_process(struct table *table, const struct process *process);
/* Beside a process's name, the thread's needs another key. `profile` may be NULL. */
void columns_add_thread(struct table *table, const char *name_key);
void cells_add_thread(struct table *table, const struct thread *thread,
                      const struct profile *profile);

/* Unknown for NULL. The brief form has just one name, for a row that names several threads. */
struct cell cell_thread(const struct thread *thread, bool is_brief);
/* Which thread a row is about: that label for people, and its IDs and names for programs. */
void columns_add_thread_label(struct table *table);
void cells_add_thread_label(struct table *table, const struct thread *thread, bool is_brief);

void columns_add_bands(struct table *table);
void cells_add_bands(struct table *table, const struct bands *bands);

extern const char *const term_headings[TERMS];
