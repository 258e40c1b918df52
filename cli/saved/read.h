/* Reads a saved summary back, to stand in for its trace. */
#ifndef CLI_SAVED_READ_H
#define CLI_SAVED_READ_H

#include "analysis/selection.h"

/* What a saved summary says of how it was made. */
struct origin {
    bool has_range;
    char *range;        /* its options as they were given, or NULL */
    UT_array processes; /* char *: its selection */
    UT_array threads;
    bool has_children;
    char *file;  /* these two are from batch, or NULL */
    char *stamp; /* changes with the trace or the options */
};

bool saved_recognise(struct bytes head);
/* Also fails, as its trace did, for the note that batch leaves of a failure. Fills `origin`
 * regardless. */
struct summary *saved_read(const struct source *source, struct origin *origin, struct error *error);
void origin_free(struct origin *origin);

#endif
