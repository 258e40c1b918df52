/* What a run's figures cover, and whether that lets them answer a question or be compared. */
#pragma once

#include "analysis/model/selection.h"

/* Zeros unless the range is a phase. */
struct phase_coverage {
    uint64_t spans; /* before those that overlap were joined */
    /* How long it may have gone on outside the range, as after a Start without a Stop. */
    int64_t left_out;
};

struct coverage {
    struct selector selected; /* what is asked about */
    struct selector held;     /* all that has figures; it narrows only for a saved summary */
    bool has_range;           /* otherwise it is of the whole trace */
    char *range_text;         /* as the user gave it; NULL if there is none, or that is unknown */
    int64_t length;           /* of the range; 0 if unknown */
    bool excludes_dpc_isr;
    bool has_inlines;     /* inlined functions count as themselves, and not as their callers */
    bool lacks_functions; /* it is a summary without them, so that makes no difference */
    struct phase_coverage phase;
};

#define WHOLE_COVERAGE ((struct coverage){SELECT_ALL, SELECT_ALL})

struct coverage coverage_copy(const struct coverage *coverage);
void coverage_free(struct coverage *coverage);

enum mismatch {
    MISMATCH_NONE,
    /* Between a saved summary and what is asked of it. */
    MISMATCH_NEW_RANGE,
    MISMATCH_DPC_ISR,
    MISMATCH_INLINES,
    MISMATCH_SELECTION,
    MISMATCH_COMMAND_LINES,
    MISMATCH_UNASKED_SELECTION,
    MISMATCH_UNASKED_RANGE,
    /* Between two runs. */
    MISMATCH_UNKNOWN_LENGTH,
    MISMATCH_OPTIONS,
    MISMATCH_ONE_HAS_INLINES,
    MISMATCH_RANGES,
};

/*
 * Whether a saved summary can stand in for its trace. It sets `saved->selected`: to what is asked
 * for or, if that is everything, to what the summary holds.
 */
enum mismatch coverage_apply_request(struct coverage *saved, const struct coverage *asked,
                                     bool has_command_lines);
/*
 * A run that is compared with no other must cover just what is asked for, or it would be taken for
 * more than it is. `needs_whole_trace` is for a judgement of totals.
 */
enum mismatch coverage_check_alone(const struct coverage *run, const struct coverage *asked,
                                   bool needs_whole_trace);
/* Whether a run can be compared with the first of its comparison, which may be itself. */
enum mismatch coverage_compare(const struct coverage *run, const struct coverage *first,
                               bool is_per_second);
