/* --by module and --by function: the one with the most Weight in each trace's selection. */
#include "analysis/stacks/flat_profile.h"
#include "cli/batch/batch.h"

static bool selects_part_of_a_process(const struct input *input)
{
    EACH_PROCESS (process, input->summary->scope.machine) {
        if (selection_has_process(&input->selection, process) &&
            selection_splits(&input->selection, process))
            return true;
    }
    return false;
}

static void take_hottest(struct batch_result *result, const struct input *input,
                         const struct hotspots *hotspots, enum hotspot_kind kind)
{
    struct map sums = MAP_OF(int64_t); /* Weight, by name */
    EACH_PROCESS (process, input->summary->scope.machine) {
        if (!selection_has_process(&input->selection, process) ||
            selection_omits_idle(&input->selection, process))
            continue;
        ARRAY_EACH (const struct hotspot, spot, hotspots_of(hotspots, process, kind))
            *(int64_t *)map_get_text(&sums, spot->name) += spot->weight;
    }
    const char *name = NULL;
    MAP_EACH (const int64_t, weight, &sums) {
        if (*weight > result->hottest_weight ||
            (name && *weight == result->hottest_weight && strcmp(map_key(weight), name) < 0)) {
            name = map_key(weight);
            result->hottest_weight = *weight;
        }
    }
    result->hottest = text_copy(name);
    map_free(&sums);
}

bool hottest_find(struct batch_result *result, const struct batch_job *job, struct input *input,
                  struct error *error)
{
    if (!batch_names_code(job))
        return true;
    const struct usage *usage = input->summary->usage;
    const char *kind = batch_hotspot_name(job);
    /* A trace that has a profile already has that of its summary, which is of every process. */
    bool holds_more = input->trace
                          ? input->profile != NULL
                          : !selector_equals(&input->coverage.selected, &input->coverage.held);
    if (!usage->has.weight) {
        result_note(result, "it has no samples, so no %s is named", kind);
    } else if (!input->trace && !usage->stated_hotspots.has[job->hotspot_kind]) {
        result_note(result, "it was saved without --by %s, so none is named", kind);
    } else if (holds_more && selects_part_of_a_process(input)) {
        result_note(result,
                    "a summary has %ss only for whole processes; to name the selection's, give "
                    "the trace without --out-dir",
                    kind);
    } else if (!input->trace) {
        take_hottest(result, input, &usage->stated_hotspots, job->hotspot_kind);
    } else {
        if (!input->profile &&
            !input_profile(input, (struct profile_request){PROFILE_ADDRESSES, true}, error))
            return false;
        struct hotspots sampled =
            profile_hotspots(input->profile, usage, job->hotspot_kind, job->hotspot_kind);
        take_hottest(result, input, &sampled, job->hotspot_kind);
        hotspots_free(&sampled);
    }
    return true;
}
