#include "base/platform.h"
#include "base/transcode.h"
#include "cli/input/file_list.h"
#include "cli/input/input.h"
#include "cli/options/help.h"
#include "cli/output/console.h"
#include "cli/output/delivery.h"
#include "etl/symbols/download.h"

static void run_out_of_memory(void)
{
    fputs("etlcmp: out of memory\n", stderr);
    platform_exit_now(EXIT_ERROR);
}

static enum exit_code describe_program(const struct arguments *arguments)
{
    struct output_file output;
    struct error error;
    output_file_open(&output, NULL, &error);
    if (option_is_set(arguments, OPTION_HELP))
        help_write(arguments->command, output.stream);
    else
        fprintf(output.stream, "etlcmp " ETLCMP_VERSION "\nSymbol servers (libcurl): %s\n",
                download_is_possible ? "yes" : "no");
    return output_file_commit(&output, &error) ? EXIT_DONE : console_fail(NULL, &error);
}

static bool check_output_path(const struct arguments *arguments, struct error *error)
{
    for (enum option_id option = 0; option < OPTIONS; option++) {
        enum value_type type = option_specs[option].type;
        if (option != OPTION_OUTPUT && (type == VALUE_PATH || type == VALUE_PATHS) &&
            !check_output_is_no_input(&arguments->values[option].texts, arguments, error))
            return false;
    }
    return check_output_is_no_input(&arguments->operands, arguments, error);
}

/* The one of the command's formats that a file's name suggests, or NULL. */
static const char *format_of_name(const struct command *command, const char *path)
{
    static const struct {
        const char *ending;
        const char *format;
    } usual[] = {
        {".json", "json"},     {".json", "perfetto"}, {".csv", "csv"},
        {".csv", "xperf-csv"}, {".md", "markdown"},   {".markdown", "markdown"},
        {".html", "html"},     {".htm", "html"},      {".xml", "junit"},
        {".junit", "junit"},   {".pb.gz", "pprof"},   {".pprof", "pprof"},
        {".db", "sqlite"},     {".sqlite", "sqlite"}, {".perfetto", "perfetto"},
    };
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        if (text_ends_with(path, usual[i].ending) &&
            text_index_in(command_choices(command, OPTION_FORMAT), usual[i].format) >= 0)
            return usual[i].format;
    }
    return NULL;
}

/* The file's name does not choose the format, though it is natural to expect that. */
static void check_extension(const struct arguments *arguments)
{
    const char *output = option_text(arguments, OPTION_OUTPUT);
    const char *format = output ? format_of_name(arguments->command, output) : NULL;
    const char *formats = command_choices(arguments->command, OPTION_FORMAT);
    if (!format || option_is_set(arguments, OPTION_FORMAT))
        return;
    char *note =
        text_format("note: %s will be %.*s; give --format %s to make it what its name says", output,
                    (int)strcspn(formats, "|"), formats, format);
    console_say(note);
    free(note);
}

static enum exit_code run(const struct arguments *arguments)
{
    if (option_is_set(arguments, OPTION_HELP) || option_is_set(arguments, OPTION_VERSION))
        return describe_program(arguments);
    check_extension(arguments);
    const struct command *command = arguments->command;
    return command->run ? command->run(arguments)
                        : input_run(arguments, command->needs, command->work);
}

int main(int count, char **words)
{
    struct arguments arguments;
    struct error error;
    memory_on_exhaustion(run_out_of_memory);
    platform_start(&count, &words);
    transcode_prepare();
    settings_set_names(setting_options);
    bool is_valid =
        arguments_parse(&arguments, count, words, &error) && check_output_path(&arguments, &error);
    enum exit_code code = is_valid ? run(&arguments) : console_fail(NULL, &error);
    arguments_free(&arguments);
    return (int)code;
}
