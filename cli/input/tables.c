#include "cli/input/tables.h"

#include "cli/output/console.h"
#include "etl/text/totals.h"

static bool check_usage(const struct arguments *arguments, struct error *error)
{
    static const enum option_id needs_events[] = {OPTION_FROM, OPTION_TO, OPTION_CHILDREN,
                                                  OPTION_EXCLUDE_DPC_ISR};
    for (size_t i = 0; i < COUNT_OF(needs_events); i++) {
        if (option_is_set(arguments, needs_events[i]))
            return error_set(error, ERROR_USAGE,
                             "--%s needs a trace's events, which summary tables lack",
                             option_specs[needs_events[i]].name);
    }
    if (option_count(arguments, OPTION_SAMPLED) > 1 || option_count(arguments, OPTION_PRECISE) > 1)
        return error_set(error, ERROR_USAGE, "--sampled and --precise take one file each");
    return array_count(&arguments->operands) == 0 ||
           error_set(error, ERROR_USAGE, "give either a trace, or --sampled and --precise");
}

static bool open_tables(struct input *input, const struct arguments *arguments, struct error *error)
{
    const char *paths[] = {option_text(arguments, OPTION_SAMPLED),
                           option_text(arguments, OPTION_PRECISE)};
    struct totals tables[2] = {0};
    struct totals_request request = {
        .decimal_mark = (char)(option_is(arguments, OPTION_DECIMAL_MARK, "point")   ? '.'
                               : option_is(arguments, OPTION_DECIMAL_MARK, "comma") ? ','
                                                                                    : '\0'),
        .options = input->request->options,
    };
    bool is_read = true;
    for (size_t i = 0; i < 2 && is_read; i++) {
        request.is_sampled = i == 0;
        is_read = !paths[i] || totals_open(&tables[i], paths[i], &request, error) ||
                  error_locate(error, paths[i]);
    }
    struct recording *recording =
        is_read ? recording_from_tables(paths[0] ? &tables[0] : NULL, paths[1] ? &tables[1] : NULL,
                                        &request.options, error)
                : NULL;
    if (recording)
        input_set_recording(input, recording);
    for (size_t i = 0; i < 2; i++) {
        if (recording && paths[i]) {
            text_append(&input->name, "%s%s", input->name ? " and " : "", text_base_name(paths[i]));
            diagnostics_add_from(&input->diagnostics,
                                 paths[0] && paths[1] ? text_base_name(paths[i]) : NULL,
                                 &tables[i].diagnostics);
        }
        totals_free(&tables[i]);
    }
    return recording != NULL;
}

enum exit_code input_run_on_tables(const struct arguments *arguments, input_work *work)
{
    struct input_request request = input_request_from(arguments, 0, console_progress());
    struct input input = input_start(&request);
    struct error error;
    bool is_ready = check_usage(arguments, &error) && open_tables(&input, arguments, &error) &&
                    input_select(&input, &error);
    enum exit_code code = is_ready ? work(&input, arguments) : input_fail(&input, &error);
    input_close(&input);
    coverage_free(&request.asked);
    return code;
}
