#include "cli/events/events.h"

#include "cli/output/console.h"

static enum exit_code show_events(struct input *input, const struct arguments *arguments)
{
    struct error error;
    if (!input_read_catalog(input, &error))
        return input_fail(input, &error);
    if (option_is_set(arguments, OPTION_EVENT))
        return events_show_occurrences(input, arguments);
    if (option_is_set(arguments, OPTION_PHASE))
        return events_show_spans(input, arguments);
    return events_show_overview(input, arguments);
}

static enum exit_code run(const struct arguments *arguments)
{
    struct error error = {
        ERROR_USAGE, "--exclude-dpc-isr goes with --phase, since only its spans have CPU Usage"};
    bool shows_spans =
        option_is_set(arguments, OPTION_PHASE) && !option_is_set(arguments, OPTION_EVENT);
    if (option_is_set(arguments, OPTION_EXCLUDE_DPC_ISR) && !shows_spans)
        return console_fail(NULL, &error);
    return input_run(arguments, TAKES_ANY_TRACE, show_events);
}

const struct command events_command = {
    .name = "events",
    .usages = {"events TRACE [OPTIONS]"},
    .summary = "List the events that programs logged, and the phases between Starts and Stops",
    .options = ONE_TRACE_OPTIONS | SELECTING_OPTIONS | TAKES(EXCLUDE_DPC_ISR) | TAKES(TOP) |
               TAKES(EVENT) | TAKES(PHASE),
    .helps = {[OPTION_TOP] =
                  "Show N rows of each list and of each provider's events, or with 0 all"},
    .choices = {[OPTION_FORMAT] = "text|json|csv|markdown|html"},
    .refusals = {[OPTION_SORT] = IN_PLACE_OF_SORT},
    .examples = {{"The providers, events and phases", "events trace.etl"},
                 {"One event, with its fields", "events trace.etl --event LevelLoaded"},
                 {"A phase's spans, with their CPU time", "events trace.etl --phase Frame"}},
    .run = run,
};
