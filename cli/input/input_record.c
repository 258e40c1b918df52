/* From an input to the run record that diff and trend take. */
#include "analysis/stacks/flat_profile.h"
#include "cli/input/input.h"

bool input_select_for_record(struct input *input, struct error *error)
{
    if (!input_select(input, error) && input->summary)
        diagnostics_add(&input->diagnostics, DIAGNOSTIC_NO_MATCH, "%s", error->message);
    return input->summary != NULL;
}

struct run_record *input_record(struct input *input, enum profile_kind kind, struct error *error)
{
    const struct usage *usage = input->summary->usage;
    struct hotspots sampled = NO_HOTSPOTS;
    if (input->trace && usage->has.weight && input->request->needs & NEEDS_CODE) {
        if (!input_profile(input, (struct profile_request){kind, true}, error))
            return NULL;
        sampled = profile_hotspots(input->profile, usage, HOTSPOT_MODULE, HOTSPOT_FUNCTION);
    }
    struct run_record *record = run_record_create(&(struct run_source){
        input->name, &input->coverage, input->summary,
        input->profile ? &sampled : &usage->stated_hotspots, input->profile, &input->diagnostics});
    hotspots_free(&sampled);
    return record;
}
