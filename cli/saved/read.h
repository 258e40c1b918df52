/* Reads a saved summary back, to stand in for its trace. */
#pragma once

#include "analysis/compare/coverage.h"
#include "analysis/compare/labels.h"
#include "analysis/recording.h"

/* The trace behind a summary that batch saved. All is empty for any other summary. */
struct batch_source {
    char *file;
    char *stamp;           /* changes with the trace or the options */
    UT_array missing_pdbs; /* char *: the store keys of those that were looked for in vain */
};

enum {
    SAVED_HEAD_SIZE = 256 /* the start of a file that shows whether it is a summary */
};

bool saved_recognise(struct bytes head);
/*
 * Returns NULL if it fails. For the note that batch leaves of a failure, it fails as that trace
 * did. The caller frees what it puts in `coverage`, `batch_source` and `labels`, in any case.
 */
struct recording *saved_read(const struct source *source, struct coverage *coverage,
                             struct batch_source *batch_source, struct run_labels *labels,
                             struct error *error);
