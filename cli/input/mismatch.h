/* Says why a saved summary cannot serve, or why two runs cannot be compared. */
#pragma once

#include "analysis/compare/coverage.h"

/* `first` is the run that `run` is compared with, or NULL. True for MISMATCH_NONE. */
bool mismatch_check(enum mismatch mismatch, const struct coverage *run,
                    const struct coverage *first, struct error *error);
