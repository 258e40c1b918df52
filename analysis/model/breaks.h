/*
 * The spans in which some CPU's switches are missing, so that any thread may have run unseen. The
 * first pass records them, and a replay therefore knows of a break from its start.
 */
#pragma once

#include "analysis/model/range.h"
#include "base/map.h"

struct breaks {
    UT_array spans;  /* of all CPUs together; sorted and merged by breaks_finish() */
    size_t merge_at; /* the count at which they are next merged */
    struct map damaged_spans;
};

#define NO_BREAKS ((struct breaks){ARRAY_OF(struct span), .damaged_spans = MAP_OF(char)})

/* Past 250,000 separate breaks, the nearest are joined, so that memory stays bounded. */
void breaks_add(struct breaks *breaks, struct span span);
/*
 * The file is damaged on this CPU, after its switch at `since` and before its next. Which damage a
 * pass notices depends on the records that it decodes, so every pass goes by the first one's.
 */
void breaks_add_damage(struct breaks *breaks, uint16_t cpu, int64_t since);
void breaks_finish(struct breaks *breaks);
void breaks_free(struct breaks *breaks);

bool breaks_overlap(const struct breaks *breaks, struct span span);
bool breaks_have_damage(const struct breaks *breaks, uint16_t cpu, int64_t since);

static inline bool breaks_exist(const struct breaks *breaks)
{
    return array_count(&breaks->spans) > 0;
}
