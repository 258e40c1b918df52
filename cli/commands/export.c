#include "cli/export/export.h"

#include "base/platform.h"
#include "cli/output/console.h"
#include "cli/output/delivery.h"

static enum exit_code write_export(struct input *input, const struct arguments *arguments)
{
    static exporter *const exporters[] = {export_folded, export_pprof, export_perfetto,
                                          export_xperf};
    struct output_file output;
    struct error error;
    if (!output_file_open(&output, option_text(arguments, OPTION_OUTPUT), &error))
        return console_fail(NULL, &error);
    if (!exporters[option_integer(arguments, OPTION_FORMAT, 0)](input, output.stream, &error)) {
        output_file_discard(&output);
        return input_fail(input, &error);
    }
    bool is_saved = output_file_commit(&output, &error);
    console_clear_progress();
    enum exit_code code = deliver_diagnostics(arguments, input->name, &input->diagnostics);
    return is_saved ? code : console_fail(NULL, &error);
}

static enum exit_code run(const struct arguments *arguments)
{
    if (option_is(arguments, OPTION_FORMAT, "pprof") && !option_is_set(arguments, OPTION_OUTPUT) &&
        platform_is_terminal(stdout))
        return console_fail(
            NULL, &(struct error){ERROR_USAGE, "pprof's format is binary; name a file with -o"});
    return input_run(arguments, NEEDS_CODE, write_export);
}

const struct command export_command = {
    .name = "export",
    .usages = {"export TRACE --format FORMAT [OPTIONS]"},
    .summary = "Write a trace's stacks or events for another tool",
    .options = ONE_TRACE_OPTIONS | SELECTING_OPTIONS | TAKES(SYMBOLS) | TAKES(INLINES) |
               TAKES(SHOW_COMMAND_LINES) | TAKES(SAMPLING_INTERRUPT),
    .helps = {[OPTION_SHOW_COMMAND_LINES] = "Put the processes' command lines in xperf-csv"},
    .choices = {[OPTION_FORMAT] = "folded|pprof|perfetto|xperf-csv"},
    .examples = {{"For speedscope or flamegraph.pl",
                  "export trace.etl --format folded -o trace.folded"},
                 {"For go tool pprof",
                  "export trace.etl --format pprof --process game.exe -o trace.pb.gz"},
                 {"For ui.perfetto.dev", "export trace.etl --format perfetto -o trace.json"},
                 {"For scripts that read xperf's dumps",
                  "export trace.etl --format xperf-csv -o trace.csv"}},
    .run = run,
};
