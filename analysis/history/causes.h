/* What else differs between the runs just before a change and those just after it. */
#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/history/history.h"

enum mover_kind {
    MOVER_MODULE = DETAIL_MODULE,
    MOVER_FUNCTION = DETAIL_FUNCTION,
    MOVER_PROGRAM, /* only for the total */
    MOVER_KINDS
};

/* Its times are means over the runs. Those of modules and functions are Weight. */
struct mover {
    char *name;
    char *program; /* that a module or function of the total is in; otherwise NULL */
    double times[SIDES];
};

static inline double mover_change(const struct mover *mover)
{
    return mover->times[SIDE_NEW] - mover->times[SIDE_BASE];
}

struct causes {
    UT_array runs[SIDES];    /* const struct history_run *, from hosts that both sides have */
    uint32_t builds[SIDES];  /* of Windows, if it changed on some host; otherwise 0 */
    double length_share;     /* by which the recordings grew */
    bool is_worth_comparing; /* those runs can say what moved, and have not been read for it */

    /* From causes_find_movers(). */
    bool has_movers[MOVER_KINDS];
    UT_array movers[MOVER_KINDS]; /* struct mover, the largest change first */
};

struct causes causes_create(const struct series *series, const struct change *change);
bool causes_have_same_runs(const struct causes *a, const struct causes *b);
/* From a finished comparison of its runs. */
void causes_find_movers(struct causes *causes, const struct series *series,
                        const struct comparison *comparison);
void causes_free(struct causes *causes);
