/* Gives sites their frames, from PDB files where those can be found. */
#pragma once

#include "analysis/model/sites.h"
#include "analysis/stacks/frames.h"
#include "etl/symbols/search.h"

/* What to read from a PDB besides the names of its procedures. */
struct frame_detail {
    bool has_lines;
    bool has_inlines;
};

/* Sets the frames of every site so far. `search` may be NULL. */
void functions_name(struct frame_table *frames, struct site_table *sites,
                    struct symbol_search *search, struct frame_detail detail,
                    struct diagnostics *diagnostics);
