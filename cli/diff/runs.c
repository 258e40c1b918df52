/* Opens each of diff's files, and adds its run record to the comparison. */
#include "cli/diff/diff.h"

#include "cli/input/mismatch.h"
#include "cli/output/console.h"

static bool check_comparable(const struct comparison *comparison, const struct input *input,
                             struct error *error)
{
    const struct coverage *run = &input->coverage;
    const struct coverage *first = comparison->added > 0 ? &comparison->runs[0]->coverage : run;
    return mismatch_check(coverage_compare(run, first, comparison->request.is_per_second), run,
                          first, error);
}

static bool add_record(struct diff *diff, enum side side, struct input *input, struct error *error)
{
    struct run_record *record =
        input_record(input, diff->stacks ? PROFILE_SAMPLES : PROFILE_ADDRESSES, error);
    if (!record)
        return false;
    size_t run = diff->comparison->added;
    comparison_add(diff->comparison, side, record);
    diff->has_stacks[run] = diff->stacks && input->profile;
    if (diff->has_stacks[run])
        call_tree_add(diff->stacks, input->profile, input->summary->usage);
    return true;
}

enum exit_code diff_add_runs(struct diff *diff, enum side side, const UT_array *paths)
{
    enum exit_code code = EXIT_DONE;
    ARRAY_EACH_POINTER (const char, path, paths) {
        struct input input;
        struct error error;
        if (!input_open(&input, path, &diff->request, &error) ||
            !check_comparable(diff->comparison, &input, &error) ||
            !input_select_for_record(&input, &error) || !add_record(diff, side, &input, &error))
            code = exit_code_worse(code, input_fail(&input, &error));
        input_close(&input);
    }
    return code;
}

bool diff_scale_stacks(const struct diff *diff)
{
    const struct comparison *comparison = diff->comparison;
    double *shares = design_shares(&comparison->common_design);
    bool has_all = true;
    for (size_t run = 0, profile = 0; run < comparison->added; run++) {
        has_all &= diff->has_stacks[run] || shares[run] == 0;
        if (diff->has_stacks[run])
            call_tree_scale(diff->stacks, profile++, comparison->sides[run],
                            shares[run] * comparison->scales[run]);
    }
    free(shares);
    return has_all;
}
