/* Gets a result to standard output or the -o file, in the format that was asked for. */
#pragma once

#include "cli/options/arguments.h"
#include "cli/output/document.h"

struct output_file {
    FILE *stream;
    struct atomic_file *file; /* NULL for a file that was open already, such as standard output */
    const char *path;
};

/* NULL and "-" are standard output. */
bool output_file_open(struct output_file *output, const char *path, struct error *error);
/* A reader that stops early, as head does, is no failure, so the exit code stays the result's. */
bool output_file_commit(struct output_file *output, struct error *error);
void output_file_discard(struct output_file *output);

/* Replaces the file atomically. */
bool document_save(const struct document *document, renderer *render, const char *path,
                   struct error *error);

static inline bool is_for_page(const struct arguments *arguments)
{
    return option_is(arguments, OPTION_FORMAT, "html");
}

/* JSON and CSV, which have every row unless --top is given. */
bool is_for_programs(const struct arguments *arguments);
/* From --top; SIZE_MAX for all. */
size_t row_limit(const struct arguments *arguments, size_t default_for_people);

/* Shows the warnings, which are about `file` if it is not NULL, and applies --strict. */
enum exit_code deliver_diagnostics(const struct arguments *arguments, const char *file,
                                   const struct diagnostics *diagnostics);
/* Writes the document and its warnings, and frees it. */
enum exit_code deliver(const struct arguments *arguments, const char *file,
                       struct document *document);
