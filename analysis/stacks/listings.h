/* The sampled lines of the hottest functions, for showing beside their source. */
#pragma once

#include "analysis/model/machine.h"
#include "analysis/stacks/frames.h"
#include "analysis/usage/hotspots.h"

/* One function's lines in one file, added up over all processes. */
struct listing {
    const struct hotspot *lines; /* in order; each has the function's name and the file */
    size_t count;
    int64_t weight;
    const struct hotspot *first_of_function; /* the same in each of the function's listings */
    int64_t function_weight;
};

struct listings {
    UT_array all;   /* struct listing, heaviest function first */
    UT_array lines; /* struct hotspot */
};

/*
 * Of the functions that have Weight of their own or, unless `only` is NULL, of that function or
 * whole module. It borrows the hotspots' names and files.
 */
struct listings listings_create(const struct hotspots *hotspots, const struct machine *machine,
                                const struct function *only);
void listings_free(struct listings *listings);
