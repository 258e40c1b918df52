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

/* SQLite would apply what an earlier database left in such a file to the new one, and ruin it. */
static bool check_no_journal(const char *path, struct error *error)
{
    static const char *const endings[] = {"-wal", "-journal"};
    bool is_clear = true;
    for (size_t i = 0; is_clear && i < COUNT_OF(endings); i++) {
        char *journal = text_format("%s%s", path, endings[i]);
        struct file_status status;
        if (platform_path_status(journal, &status) && status.size > 0)
            is_clear = error_set(error, ERROR_USAGE,
                                 "%s shows that the database is open, or was not closed; close it "
                                 "or remove that file, or choose another name",
                                 journal);
        free(journal);
    }
    return is_clear;
}

static bool check_options(const struct arguments *arguments, struct error *error)
{
    const char *path = option_text(arguments, OPTION_OUTPUT);
    bool is_sqlite = option_is(arguments, OPTION_FORMAT, "sqlite");
    if (option_is_set(arguments, OPTION_SAMPLING_INTERRUPT) &&
        !option_is(arguments, OPTION_FORMAT, "perfetto"))
        return error_set(error, ERROR_USAGE, "--sampling-interrupt goes with --format perfetto");
    if (option_is_set(arguments, OPTION_SHOW_COMMAND_LINES) && !is_sqlite &&
        !option_is(arguments, OPTION_FORMAT, "xperf-csv"))
        return error_set(error, ERROR_USAGE,
                         "--show-command-lines goes with --format xperf-csv or sqlite");
    if (path && strcmp(path, "-") != 0)
        return !is_sqlite || check_no_journal(path, error);
    bool is_binary = is_sqlite || option_is(arguments, OPTION_FORMAT, "pprof");
    return !is_binary || !platform_is_terminal(stdout) ||
           error_set(error, ERROR_USAGE, "that format is binary; name a file with -o");
}

static enum exit_code run(const struct arguments *arguments)
{
    struct error error;
    if (!check_options(arguments, &error))
        return console_fail(NULL, &error);
    /* A database has the named events, so it is of use even without CPU events. */
    bool is_sqlite = option_is(arguments, OPTION_FORMAT, "sqlite");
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
