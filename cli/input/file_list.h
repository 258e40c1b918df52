/* From files, folders, globs and lists to the paths of traces and saved summaries. */
#pragma once

#include "base/map.h"
#include "cli/options/arguments.h"
#include "etl/trace.h"

struct file_list {
    UT_array paths;     /* char * */
    bool are_all_found; /* all came from folders, so the user did not choose their order */
    const struct trace_options *options;
    const char *excluded_folder; /* may be NULL */
    struct diagnostics *diagnostics;
    struct map visited; /* the folders searched so far, by their struct file_id */
    UT_array manifests; /* char *: the paths of earlier batches' manifests, which are no inputs */
};

struct file_list file_list_create(const struct trace_options *options, const char *excluded_folder,
                                  struct diagnostics *diagnostics);
/* A path or glob that matches no file is kept as it is, to fail when it is opened. */
void file_list_add(struct file_list *list, const char *operand);
/*
 * Call this once, after the last addition. It adds DIAGNOSTIC_MISSING_RESULTS for what an earlier
 * batch should have saved among the paths. The caller then has only `paths` to free.
 */
void file_list_finish(struct file_list *list);
/* Fails if -o names one of the paths, which are char *. "-" is standard input's file. */
bool check_output_is_no_input(const UT_array *paths, const struct arguments *arguments,
                              struct error *error);
/* Adds the operands and the --list files, and finishes the list. Fails if that leaves nothing. */
bool file_list_gather(struct file_list *list, const struct arguments *arguments,
                      struct error *error);
