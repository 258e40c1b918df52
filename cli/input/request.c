#include "cli/input/request.h"

#include "base/platform.h"

enum {
    DEFAULT_MOST_JOBS = 8 /* more would only wait for the one thread that analyses */
};

const char *const percent_of_names[] = {"machine", "core", "busy", "selection"};

enum percent_of percent_of_from(const struct arguments *arguments)
{
    return (enum percent_of)option_integer(arguments, OPTION_PERCENT_OF, PERCENT_OF_MACHINE);
}

enum hotspot_kind hotspot_kind_from(const struct arguments *arguments)
{
    if (!option_is_set(arguments, OPTION_BY))
        return option_is_set(arguments, OPTION_SOURCE) ? HOTSPOT_LINE : HOTSPOT_KINDS;
    return option_is(arguments, OPTION_BY, "module")     ? HOTSPOT_MODULE
           : option_is(arguments, OPTION_BY, "function") ? HOTSPOT_FUNCTION
           : option_is(arguments, OPTION_BY, "line")     ? HOTSPOT_LINE
                                                         : HOTSPOT_KINDS;
}

static struct coverage coverage_from(const struct arguments *arguments)
{
    struct coverage asked = WHOLE_COVERAGE;
    texts_append(&asked.selected.processes, option_texts(arguments, OPTION_PROCESS),
                 option_count(arguments, OPTION_PROCESS));
    texts_append(&asked.selected.threads, option_texts(arguments, OPTION_THREAD),
                 option_count(arguments, OPTION_THREAD));
    texts_append(&asked.selected.command_lines, option_texts(arguments, OPTION_COMMAND_LINE),
                 option_count(arguments, OPTION_COMMAND_LINE));
    asked.selected.has_children = option_is_set(arguments, OPTION_CHILDREN);
    asked.excludes_dpc_isr = option_is_set(arguments, OPTION_EXCLUDE_DPC_ISR);
    asked.has_inlines = option_is_set(arguments, OPTION_INLINES);
    static const enum option_id range_options[] = {OPTION_FROM, OPTION_TO, OPTION_DURING};
    for (size_t i = 0; i < COUNT_OF(range_options); i++) {
        const char *text = option_text(arguments, range_options[i]);
        if (text)
            text_append(&asked.range_text, "%s--%s %s", asked.range_text ? " " : "",
                        option_specs[range_options[i]].name, text);
    }
    asked.has_range = asked.range_text != NULL;
    return asked;
}

struct input_request input_request_from(const struct arguments *arguments, unsigned needs,
                                        struct progress progress)
{
    unsigned usual_jobs = MIN(platform_cpu_count(), DEFAULT_MOST_JOBS);
    struct trace_options options = {
        .further_paths = option_texts(arguments, OPTION_WITH),
        .further_count = option_count(arguments, OPTION_WITH),
        .member = option_text(arguments, OPTION_MEMBER),
        .encoding = option_text(arguments, OPTION_ENCODING),
        .cpus = (uint32_t)option_integer(arguments, OPTION_CPUS, 0),
        .duration = option_integer(arguments, OPTION_DURATION, 0),
        .interval = option_integer(arguments, OPTION_INTERVAL, 0),
        .jobs = (unsigned)option_integer(arguments, OPTION_JOBS, usual_jobs),
        .progress = progress,
    };
    return (struct input_request){needs,
                                  coverage_from(arguments),
                                  option_text(arguments, OPTION_FROM),
                                  option_text(arguments, OPTION_TO),
                                  option_text(arguments, OPTION_DURING),
                                  options,
                                  arguments->values[OPTION_SYMBOLS].texts,
                                  option_is_set(arguments, OPTION_SHOW_COMMAND_LINES),
                                  .keeps_sampling_interrupt =
                                      option_is_set(arguments, OPTION_SAMPLING_INTERRUPT),
                                  arguments->tags};
}

bool input_request_symbol_path(const struct input_request *request, struct symbol_path *path,
                               struct diagnostics *diagnostics, struct error *error)
{
    ARRAY_EACH_POINTER (const char, text, &request->symbol_paths) {
        if (!symbol_path_add(path, text, error))
            return error_locate(error, "--symbols");
    }
    symbol_path_add_inherited(path, diagnostics);
    return true;
}

char *selector_describe(const struct selector *selector)
{
    char *text = selector_narrows(selector) ? NULL : text_copy("every process but Idle");
    ARRAY_EACH_POINTER (const char, pattern, &selector->processes)
        text_append(&text, "%s--process %s", text ? " " : "", pattern);
    ARRAY_EACH_POINTER (const char, glob, &selector->command_lines)
        text_append(&text, "%s--command-line %s", text ? " " : "", glob);
    ARRAY_EACH_POINTER (const char, pattern, &selector->threads)
        text_append(&text, "%s--thread %s", text ? " " : "", pattern);
    text_append(&text, "%s", selector->has_children ? " --children" : "");
    return text;
}
