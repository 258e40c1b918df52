/* Opens each of diff's files, and adds its run record to the comparison. */
#include "cli/diff/diff.h"

#include "analysis/stacks/flat_profile.h"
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

/* A run without the selected process is still shown, and makes the result unfit. */
static bool select_in(struct input *input, struct error *error)
{
    if (!input_select(input, error) && input->summary)
        diagnostics_add(&input->diagnostics, DIAGNOSTIC_NO_MATCH, "%s", error->message);
    return input->summary != NULL;
}

static bool add_record(struct diff *diff, enum side side, struct input *input, struct error *error)
{
    const struct usage *usage = input->summary->usage;
    struct profile *profile = NULL;
    struct hotspots sampled = NO_HOTSPOTS;
    if (input->trace && usage->has.weight) {
        profile = input_profile(
            input,
            (struct profile_request){diff->stacks ? PROFILE_SAMPLES : PROFILE_ADDRESSES, true},
            error);
        if (!profile)
            return false;
        sampled = profile_hotspots(profile, usage, HOTSPOT_MODULE, HOTSPOT_FUNCTION);
    }
    struct run_record *record = run_record_create(&(struct run_source){
        input->name, &input->coverage, input->summary, profile ? &sampled : &usage->stated_hotspots,
        profile, &input->diagnostics});
    size_t run = diff->comparison->added;
    comparison_add(diff->comparison, side, record);
    diff->has_stacks[run] = diff->stacks && profile;
    if (diff->has_stacks[run])
        diff->leaves[run] = call_tree_add_unscaled(diff->stacks, profile, usage);
    hotspots_free(&sampled);
    return true;
}

enum exit_code diff_add_runs(struct diff *diff, enum side side, const UT_array *paths)
{
    enum exit_code code = EXIT_DONE;
    ARRAY_EACH_POINTER (const char, path, paths) {
        struct input input;
        struct error error;
        if (!input_open(&input, path, &diff->request, &error) ||
            !check_comparable(diff->comparison, &input, &error) || !select_in(&input, &error) ||
            !add_record(diff, side, &input, &error))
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
    for (size_t run = 0; run < comparison->added; run++) {
        has_all &= diff->has_stacks[run] || shares[run] == 0;
        call_tree_scale(&diff->leaves[run], comparison->sides[run],
                        shares[run] * comparison->scales[run]);
    }
    free(shares);
    return has_all;
}
