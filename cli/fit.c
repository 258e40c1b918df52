#include "cli/fit.h"

#include "base/paths.h"
#include "base/pattern.h"
#include "cli/output/numbers.h"

/* Whether the summary has all of each process that the pattern could ask for. */
static bool was_saved_with(const struct origin *origin, const char *pattern)
{
    ARRAY_EACH (char *, saved, &origin->processes) {
        if (pattern_equals(*saved, pattern) ||
            (!path_has_wildcards(pattern) && selection_matches_process(*saved, pattern, INT64_MAX)))
            return true;
    }
    return array_count(&origin->processes) == 0;
}

static bool covers_selection(const struct origin *origin, const struct selection *selection)
{
    bool covers = array_count(&origin->threads) == 0 ||
                  array_count(&origin->threads) == selection->thread_count;
    for (size_t i = 0; covers && i < array_count(&origin->threads); i++)
        covers = pattern_equals(*(char **)array_at(&origin->threads, i), selection->threads[i]);
    for (size_t i = 0; covers && i < selection->process_count; i++)
        covers = was_saved_with(origin, selection->processes[i]);
    return covers &&
           (array_count(&origin->processes) == 0 ||
            (selection->process_count > 0 && (origin->has_children || !selection->has_children)));
}

/* Modules, functions and bands are saved by process, so they say nothing of some of its threads. */
static void forget_whole_processes(struct summary *summary)
{
    summary->has_hotspots[HOTSPOT_MODULE] = summary->has_hotspots[HOTSPOT_FUNCTION] = false;
    summary->busy_bands = (struct bands){0};
    ARRAY_EACH (struct process *, process, &summary->roster->processes)
        (*process)->bands = (struct bands){0};
}

bool fit_to_options(struct subject *subject, const struct arguments *arguments, struct error *error)
{
    const struct origin *origin = &subject->origin;
    if (subject->trace)
        return true;
    if (option_is_set(arguments, OPTION_FROM) || option_is_set(arguments, OPTION_TO))
        return error_set(error, ERROR_USAGE,
                         "a saved summary cannot be cut to a range; save every run with --from and "
                         "--to, and then leave those out here");
    if (option_is_set(arguments, OPTION_EXCLUDE_DPC_ISR) &&
        !subject->summary->request.excludes_dpc_isr)
        return error_set(error, ERROR_USAGE, "the summary was saved without --exclude-dpc-isr");
    if (!selection_narrows(&subject->selection))
        subject->selection = (struct selection){
            array_first(&origin->processes), array_count(&origin->processes), origin->has_children,
            array_first(&origin->threads), array_count(&origin->threads)};
    if (subject->selection.thread_count > 0 && array_count(&origin->threads) == 0)
        forget_whole_processes(subject->summary);
    return covers_selection(origin, &subject->selection) ||
           error_set(error, ERROR_USAGE,
                     "the summary was saved with another selection, so it may lack what this one "
                     "needs; save it without --process and --thread");
}

bool fit_to_batch(const struct subject *subject, const struct arguments *arguments,
                  struct error *error)
{
    if (!option_is_set(arguments, OPTION_PROCESS) && !option_is_set(arguments, OPTION_THREAD) &&
        selection_narrows(&subject->selection))
        return error_set(
            error, ERROR_USAGE,
            "the summary was saved with a selection; give the same --process or --thread");
    /* The summaries that batch saves all have the range that it was given. */
    if (subject->origin.has_range && !subject->origin.file &&
        option_is_set(arguments, OPTION_BUDGET))
        return error_set(
            error, ERROR_USAGE,
            "the summary is of a range, which a budget would take for the whole trace");
    return true;
}

static char *options_of(const struct subject *subject)
{
    bool has_range = summary_has_range(subject->summary) || subject->origin.has_range;
    char *selection = selection_describe(&subject->selection);
    char *options =
        text_format("%s, %s --exclude-dpc-isr, for %s", has_range ? "a range" : "the whole trace",
                    subject->summary->request.excludes_dpc_isr ? "with" : "without", selection);
    free(selection);
    return options;
}

bool fit_to_precedent(const struct subject *subject, struct precedent *precedent,
                      bool is_per_second, struct error *error)
{
    const char *range = subject->origin.range;
    int64_t length = span_length(subject->summary->range);
    if (is_per_second && length == 0)
        return error_set(
            error, ERROR_USAGE,
            "its length is unknown, which --per-second needs; save it with --duration");
    if (!precedent->options)
        *precedent = (struct precedent){options_of(subject), text_copy(range), length};
    char *options = options_of(subject);
    bool fits = pattern_equals(options, precedent->options) ||
                error_set(error, ERROR_USAGE,
                          "it was made with other options (%s) than the first run (%s); save every "
                          "run with the same",
                          options, precedent->options);
    free(options);
    /* The same phase can lie at other times in each trace, and between marks it can vary in length.
     */
    if (fits && range && precedent->range && !pattern_equals(range, precedent->range) &&
        !is_per_second && llabs(length - precedent->length) > precedent->length / 10)
        return error_set(error, ERROR_USAGE,
                         "it is of %s (%s), but the first run of %s (%s); save every run with the "
                         "same range, or give --per-second",
                         show_moment(length).text, range, show_moment(precedent->length).text,
                         precedent->range);
    return fits;
}

void precedent_free(struct precedent *precedent)
{
    free(precedent->options);
    free(precedent->range);
}
