/* Gives sites their frames, from PDB files where those can be found. */
#pragma once

#include "analysis/model/sites.h"
#include "analysis/stacks/frames.h"
#include "etl/symbols/search.h"

/* Sets the frames of every site so far. `search` may be NULL. */
void functions_name(struct frame_table *frames, struct site_table *sites,
                    struct symbol_search *search);
