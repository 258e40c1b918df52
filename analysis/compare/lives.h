/* When a program's instances were alive in one run. */
#pragma once

#include "base/clock.h"

#include <stddef.h>

/* Starts zeroed. */
struct lives {
    struct span all; /* from the first one's start to the last one's end */
    int64_t length;  /* of each one, added up */
    size_t count;
};

static inline struct lives lives_of_one(struct span alive)
{
    return (struct lives){alive, span_length(alive), 1};
}

/* An empty span adds nothing. */
void lives_add(struct lives *lives, struct span alive);

/*
 * Whether the program may have worked after `recorded`: it was alive at the end, or it keeps
 * starting and the next instance was about due. True if `recorded` is unknown.
 */
bool lives_may_go_on(const struct lives *lives, struct span recorded);
/* The same for either end. */
bool lives_are_open_ended(const struct lives *lives, struct span recorded);
