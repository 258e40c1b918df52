/* Whether a saved summary can stand in for its trace, and whether runs can be compared. */
#ifndef CLI_FIT_H
#define CLI_FIT_H

#include "cli/subject.h"

/*
 * Fails if it is a saved summary that cannot serve these options. Without a selection, it takes the
 * saved one.
 */
bool fit_to_options(struct subject *subject, const struct arguments *arguments,
                    struct error *error);
/* Also fails for one that a batch, which compares it with nothing, would take for more than it is.
 */
bool fit_to_batch(const struct subject *subject, const struct arguments *arguments,
                  struct error *error);

/* How the first of some runs was made. Starts zeroed. */
struct precedent {
    char *options;
    char *range; /* NULL if it is unknown */
    int64_t length;
};

/* Fails if the subject was made otherwise. The first sets the precedent. */
bool fit_to_precedent(const struct subject *subject, struct precedent *precedent,
                      bool is_per_second, struct error *error);
void precedent_free(struct precedent *precedent);

#endif
