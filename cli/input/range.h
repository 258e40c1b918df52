/* Turns --from and --to into times. */
#pragma once

#include "analysis/model/machine.h"

/* Either text may be NULL. A mark or a date takes a pass over the trace. */
bool range_resolve(struct trace *trace, const char *from, const char *to, struct span *range,
                   struct diagnostics *diagnostics, struct error *error);

/* Once the machine is known: fails if the range is outside the trace, and warns if its end is. */
bool range_check(struct span range, const struct machine *machine, struct diagnostics *diagnostics,
                 struct error *error);
