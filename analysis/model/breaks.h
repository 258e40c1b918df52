/*
 * The spans in which some CPU's switches are missing, so that any thread may have run unseen. The
 * first pass records them, and a replay therefore knows of a break from its start.
 */
#pragma once

#include "analysis/model/span_set.h"
#include "base/map.h"

struct breaks {
    struct span_set all;  /* of all CPUs together */
    struct span_set gaps; /* those of them in which the file may lack a CPU's other events too */
    struct map damaged_spans;
};

#define NO_BREAKS ((struct breaks){NO_SPANS, NO_SPANS, MAP_OF(char)})

/*
 * The file is damaged on this CPU, after its switch at `since` and before its next. Which damage a
 * pass notices depends on the records that it decodes, so every pass goes by the first one's.
 */
void breaks_add_damage(struct breaks *breaks, uint16_t cpu, int64_t since);
void breaks_finish(struct breaks *breaks);
void breaks_free(struct breaks *breaks);

bool breaks_have_damage(const struct breaks *breaks, uint16_t cpu, int64_t since);

static inline bool breaks_exist(const struct breaks *breaks)
{
    return !span_set_is_empty(&breaks->all);
}

static inline bool breaks_overlap(const struct breaks *breaks, struct span span)
{
    return breaks_exist(breaks) && span_set_touches(&breaks->all, span);
}
