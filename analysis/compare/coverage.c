#include "analysis/compare/coverage.h"

#include "base/pattern.h"

struct coverage coverage_copy(const struct coverage *coverage)
{
    struct coverage copy = *coverage;
    copy.selected = copy.held = SELECT_ALL;
    selector_assign(&copy.selected, &coverage->selected);
    selector_assign(&copy.held, &coverage->held);
    copy.range_text = text_copy(coverage->range_text);
    return copy;
}

void coverage_free(struct coverage *coverage)
{
    selector_free(&coverage->selected);
    selector_free(&coverage->held);
    free(coverage->range_text);
    coverage->range_text = NULL;
}

enum mismatch coverage_apply_request(struct coverage *saved, const struct coverage *asked,
                                     bool has_command_lines)
{
    selector_assign(&saved->selected,
                    selector_narrows(&asked->selected) ? &asked->selected : &saved->held);
    if (asked->has_range &&
        !(saved->range_text && pattern_equals(saved->range_text, asked->range_text)))
        return MISMATCH_NEW_RANGE;
    if (asked->excludes_dpc_isr && !saved->excludes_dpc_isr)
        return MISMATCH_DPC_ISR;
    if (asked->has_inlines && !saved->has_inlines && !saved->lacks_functions)
        return MISMATCH_INLINES;
    if (!has_command_lines && array_count(&saved->selected.command_lines) > 0 &&
        !selector_equals(&saved->held, &saved->selected))
        return MISMATCH_COMMAND_LINES;
    return selector_covers(&saved->held, &saved->selected) ? MISMATCH_NONE : MISMATCH_SELECTION;
}

enum mismatch coverage_check_alone(const struct coverage *run, const struct coverage *asked,
                                   bool needs_whole_trace)
{
    if (selector_narrows(&run->selected) && !selector_narrows(&asked->selected))
        return MISMATCH_UNASKED_SELECTION;
    return needs_whole_trace && run->has_range && !asked->has_range ? MISMATCH_UNASKED_RANGE
                                                                    : MISMATCH_NONE;
}

enum mismatch coverage_compare(const struct coverage *run, const struct coverage *first,
                               bool is_per_second)
{
    if (is_per_second && run->length == 0)
        return MISMATCH_UNKNOWN_LENGTH;
    if (run->has_range != first->has_range || run->excludes_dpc_isr != first->excludes_dpc_isr ||
        !selector_equals(&run->selected, &first->selected))
        return MISMATCH_OPTIONS;
    if (run->has_inlines != first->has_inlines && !run->lacks_functions && !first->lacks_functions)
        return MISMATCH_ONE_HAS_INLINES;
    /*
     * The same work can lie at other times in each trace, and between two marks its length can
     * vary. So ranges that were given differently are refused only if they differ in length, or
     * name a phase.
     */
    bool is_given_otherwise =
        run->range_text && first->range_text && !pattern_equals(run->range_text, first->range_text);
    bool is_other_length = llabs(run->length - first->length) > first->length / 10;
    bool has_phase = run->phase.spans > 0 || first->phase.spans > 0;
    return is_given_otherwise && (is_other_length || has_phase) && !is_per_second ? MISMATCH_RANGES
                                                                                  : MISMATCH_NONE;
}
