#include "cli/profiling.h"

#include "analysis/health.h"
#include "analysis/stacks/hotspots.h"
#include "base/platform.h"
#include "cli/output/numbers.h"

#include <math.h>

static bool read_symbol_path(struct subject *subject, const struct arguments *arguments,
                             struct symbol_path *path, struct error *error)
{
    for (size_t i = 0; i < option_count(arguments, OPTION_SYMBOLS); i++) {
        if (!symbol_path_add(path, option_texts(arguments, OPTION_SYMBOLS)[i], error))
            return error_locate(error, "--symbols");
    }
    char *inherited = platform_variable("_NT_SYMBOL_PATH");
    /* It may have been set for another program, or another system. */
    if (inherited && !symbol_path_add(path, inherited, error))
        diagnostics_add(&subject->summary->diagnostics, DIAGNOSTIC_SYMBOL_PATH,
                        "_NT_SYMBOL_PATH is not used: %s", error->message);
    free(inherited);
    return true;
}

bool subject_profile(struct subject *subject, const struct arguments *arguments,
                     enum profile_kind kind, bool with_idle, struct error *error)
{
    const struct measures *has = &subject->summary->has;
    if (kind == PROFILE_WAITS ? !has->cpu_usage : !has->weight)
        return error_set(error, ERROR_UNFIT, "the trace has no %s; record with: " RECORD_ALL_XPERF,
                         kind == PROFILE_WAITS ? "context switches" : "samples");
    struct symbol_path path = EMPTY_SYMBOL_PATH;
    struct search_options symbols = {&path, trace_archive(subject->trace),
                                     .progress = subject->progress};
    if (read_symbol_path(subject, arguments, &path, error))
        subject->profile =
            profile_create(subject->summary, subject->trace,
                           &(struct profile_request){kind, with_idle, &symbols}, error);
    symbol_path_free(&path);
    return subject->profile != NULL;
}

bool subject_find_hotspots(struct subject *subject, const struct arguments *arguments,
                           enum profile_kind kind, struct error *error)
{
    if (subject->trace && !subject_profile(subject, arguments, kind, true, error))
        return false;
    if (subject->profile)
        hotspots_from_profile(subject->profile, subject->summary);
    return true;
}

static void mention_missing_symbols(struct document *document, const struct profile *profile)
{
    uint64_t unnamed = 0;
    ARRAY_EACH (struct stack *, stack, &profile->stacks)
        unnamed += stack_leaf(*stack)->function->is_named ? 0 : (*stack)->count;
    if (unnamed > profile->count / 10)
        document_say(document,
                     "%.0f%% are in code without symbols, shown as module!0xOFFSET. --symbols "
                     "finds PDB files, and \"etlcmp info\" lists those that are needed.",
                     100 * (double)unnamed / (double)profile->count);
}

void document_stack_coverage(struct document *document, const struct profile *profile)
{
    const char *noun = profile->kind == PROFILE_WAITS ? "wait" : "sample";
    struct cell whole = cell_percent((double)profile->with_whole_stack, (double)profile->count);
    struct table *record = document_table(document, record_create("stacks"));
    record_add(record, NULL, "count", COLUMN_COUNT, cell_count(profile->count));
    record_add(record, NULL, "with_stack", COLUMN_COUNT, cell_count(profile->with_stack));
    record_add(record, NULL, "with_whole_stack", COLUMN_COUNT,
               cell_count(profile->with_whole_stack));
    record_add(record, NULL, "whole_percent", COLUMN_NUMBER, whole);
    if (profile->with_stack > 0)
        document_say(document, "Of %s, %.1f%% have a whole stack, %s part of one, and %s none.",
                     show_many(profile->count, noun).text, floor(10 * whole.real) / 10,
                     show_count(profile->with_stack - profile->with_whole_stack).text,
                     show_count(profile->count - profile->with_stack).text);
    else if (profile->count > 0)
        document_say(document,
                     "No %s has a stack; to record them, add to xperf: -stackwalk Profile+CSwitch",
                     noun);
    mention_missing_symbols(document, profile);
}
