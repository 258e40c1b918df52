#include "cli/export/export.h"

#include "base/platform.h"
#include "cli/output/console.h"
#include "cli/output/delivery.h"

static enum exit_code write_export(struct input *input, const struct arguments *arguments)
{
    static exporter *const exporters[] = {export_folded, export_pprof, export_perfetto,
                                          export_xperf, export_sqlite};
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
    const char *path = option_text(arguments, OPTION_OUTPUT);
    bool is_sqlite = option_is(arguments, OPTION_FORMAT, "sqlite");
    if ((is_sqlite || option_is(arguments, OPTION_FORMAT, "pprof")) &&
        (!path || strcmp(path, "-") == 0) && platform_is_terminal(stdout))
        return console_fail(
            NULL, &(struct error){ERROR_USAGE, "that format is binary; name a file with -o"});
    /* A database has the named events, so it is of use even without CPU events. */
    return input_run(arguments, NEEDS_CODE | (is_sqlite ? TAKES_ANY_TRACE : 0), write_export);
}

const struct command export_command = {
    .name = "export",
    .usages = {"export TRACE --format FORMAT [OPTIONS]"},
    .summary = "Write a trace's stacks or events for another tool",
    .options = ONE_TRACE_OPTIONS | SELECTING_OPTIONS | TAKES(SYMBOLS) | TAKES(INLINES) |
               TAKES(SHOW_COMMAND_LINES) | TAKES(SAMPLING_INTERRUPT),
    .helps = {[OPTION_SHOW_COMMAND_LINES] =
                  "Put command lines in xperf-csv and sqlite, and events' paths in sqlite"},
    .choices = {[OPTION_FORMAT] = "folded|pprof|perfetto|xperf-csv|sqlite"},
    .examples =
        {{"For speedscope or flamegraph.pl", "export trace.etl --format folded -o trace.folded"},
         {"For go tool pprof", "export trace.etl --format pprof --process game.exe -o trace.pb.gz"},
         {"For ui.perfetto.dev", "export trace.etl --format perfetto -o trace.json"},
         {"For scripts that read xperf's dumps",
          "export trace.etl --format xperf-csv -o trace.csv"},
         {"For your own questions, in SQL", "export trace.etl --format sqlite -o trace.db"}},
    .run = run,
};
