#include "analysis/compare/lives.h"

#include "base/macros.h"

enum {
    REPEATED = 3 /* fewer instances show no usual gap */
};

void lives_add(struct lives *lives, struct span alive)
{
    if (span_length(alive) == 0)
        return;
    lives->all = lives->count++ == 0 ? alive
                                     : (struct span){MIN(lives->all.start, alive.start),
                                                     MAX(lives->all.end, alive.end)};
    lives->length = MIN(lives->length + span_length(alive), INT64_MAX / 4);
}

/* How near to an end of the recording the program must come for another instance to be due. */
static int64_t due_within(const struct lives *lives)
{
    int64_t between = MAX(span_length(lives->all) - lives->length, 0);
    int64_t usual_gap = lives->count < REPEATED ? 0 : between / (int64_t)(lives->count - 1);
    return usual_gap + usual_gap / 2;
}

bool lives_may_go_on(const struct lives *lives, struct span recorded)
{
    return lives->count == 0 ? span_length(recorded) == 0
                             : recorded.end - lives->all.end <= due_within(lives);
}

bool lives_are_open_ended(const struct lives *lives, struct span recorded)
{
    return lives_may_go_on(lives, recorded) ||
           (lives->count > 0 && lives->all.start - recorded.start <= due_within(lives));
}
