#include "cli/input/mismatch.h"

#include "cli/input/request.h"
#include "cli/output/numbers.h"

static char *describe_options(const struct coverage *run)
{
    char *selection = selector_describe(&run->selected);
    char *options = text_format("%s, %s --exclude-dpc-isr, for %s",
                                run->has_range ? "a range" : "the whole trace",
                                run->excludes_dpc_isr ? "with" : "without", selection);
    free(selection);
    return options;
}

bool mismatch_check(enum mismatch mismatch, const struct coverage *run,
                    const struct coverage *first, struct error *error)
{
    static const char *const messages[] = {
        [MISMATCH_NEW_RANGE] = ("a saved summary cannot be cut to a range; save it with the "
                                "same --from, --to and --during"),
        [MISMATCH_COMMAND_LINES] = ("the summary has no command lines to select by; save it with "
                                    "the same selection, or with --show-command-lines"),
        [MISMATCH_DPC_ISR] = "the summary was saved without --exclude-dpc-isr",
        [MISMATCH_INLINES] = "the summary's functions were saved without --inlines",
        [MISMATCH_ONE_HAS_INLINES] =
            ("only one of this run and the first was made with --inlines, so their functions "
             "differ; give it for every run, or for none"),
        [MISMATCH_SELECTION] = ("the summary was saved with another selection, so it may lack what "
                                "this one needs; save it without a selection"),
        [MISMATCH_UNASKED_SELECTION] = "the summary was saved with a selection; give the same one",
        [MISMATCH_UNASKED_RANGE] =
            "the summary is of a range, which a budget would take for the whole trace",
        [MISMATCH_UNKNOWN_LENGTH] =
            "its length is unknown, which --per-second needs; save it with --duration",
    };
    if (mismatch == MISMATCH_RANGES)
        return error_set(error, ERROR_USAGE,
                         "it is of %s (%s), but the first run of %s (%s); save every run with the "
                         "same range, or give --per-second",
                         show_moment(run->length).text, run->range_text,
                         show_moment(first->length).text, first->range_text);
    if (mismatch != MISMATCH_OPTIONS)
        return mismatch == MISMATCH_NONE || error_set(error, ERROR_USAGE, "%s", messages[mismatch]);
    char *options = describe_options(run);
    char *first_options = describe_options(first);
    error_set(
        error, ERROR_USAGE,
        "it was made with other options (%s) than the first run (%s); save every run with the same",
        options, first_options);
    free(options);
    free(first_options);
    return false;
}
