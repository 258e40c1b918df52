#include "cli/options/arguments.h"

#include "analysis/compare/labels.h"
#include "base/paths.h"
#include "base/pattern.h"
#include "base/platform.h"
#include "base/text.h"
#include "cli/options/refusals.h"
#include "cli/options/values.h"
#include "cli/output/numbers.h"
#include "etl/text/decoding.h"
#include "etl/trace.h"

#include <getopt.h>

enum {
    OPERAND = 1,       /* what getopt_long() calls one, given "-" */
    FIRST_LONG = 1000, /* past every letter */
};

/* Prefixes that getopt_long() took in 0.1, but that now fit newer options too. */
static const struct {
    const char *name;
    enum option_id option;
} released_abbreviations[] = {
    {"a", OPTION_ALLOW_LOSS}, {"du", OPTION_DURATION},  {"dur", OPTION_DURATION},
    {"i", OPTION_INTERVAL},   {"in", OPTION_INTERVAL},  {"sa", OPTION_SAMPLED},
    {"sam", OPTION_SAMPLED},  {"samp", OPTION_SAMPLED}, {"sampl", OPTION_SAMPLED},
    {"so", OPTION_SORT},
};

static enum option_id option_of(int code)
{
    for (enum option_id option = 0; option < OPTIONS; option++) {
        if (code == FIRST_LONG + (int)option || (code && code == option_specs[option].letter))
            return option;
    }
    return OPTIONS;
}

static void add_operand(struct arguments *arguments, const char *word)
{
    bool is_first = !arguments->names_command && array_count(&arguments->operands) == 0;
    for (const struct command *const *command = commands; is_first && *command; command++) {
        if (strcmp((*command)->name, word) == 0) {
            arguments->command = *command;
            arguments->names_command = true;
            return;
        }
    }
    bool is_help = is_first && strcmp(word, "help") == 0 && !platform_exists(word);
    array_append(is_help ? &arguments->values[OPTION_HELP].texts : &arguments->operands, &word, 1);
}

static void describe_options(struct option *long_options, char *letters)
{
    for (int i = 0; i < OPTIONS; i++) {
        const struct option_spec *spec = &option_specs[i];
        bool has_value = spec->type != VALUE_NONE;
        long_options[i] = (struct option){spec->name, has_value, NULL, FIRST_LONG + i};
        if (spec->letter)
            strncat(letters, (char[]){spec->letter, has_value ? ':' : '\0', '\0'}, 3);
    }
    for (size_t i = 0; i < COUNT_OF(released_abbreviations); i++) {
        long_options[OPTIONS + i] = long_options[released_abbreviations[i].option];
        long_options[OPTIONS + i].name = released_abbreviations[i].name;
    }
}

static bool read_words(struct arguments *arguments, int count, char **words, struct error *error)
{
    struct option long_options[OPTIONS + COUNT_OF(released_abbreviations) + 1] = {0};
    char letters[2 * OPTIONS + 3] = "-:";
    UT_array *list =
        NULL; /* where operands go after an option that takes several, as --base does */
    describe_options(long_options, letters);
    for (int code, word = optind;
         (code = getopt_long(count, words, letters, long_options, NULL)) != -1; word = optind) {
        enum option_id option = option_of(code == ':' || code == '?' ? optopt : code);
        if (code == OPERAND && list) {
            array_append(list, &optarg, 1);
        } else if (code == OPERAND) {
            add_operand(arguments, optarg);
        } else if (option == OPTIONS) {
            return refuse_unknown_option(arguments->command, words[word], error);
        } else if (code == ':' || code == '?') {
            return error_set(error, ERROR_USAGE, "--%s %s value", option_specs[option].name,
                             option_specs[option].type != VALUE_NONE ? "needs a" : "takes no");
        } else {
            array_append(&arguments->values[option].texts, &optarg, 1);
            list =
                option_specs[option].type == VALUE_PATHS ? &arguments->values[option].texts : NULL;
        }
    }
    array_append(&arguments->operands, words + optind, (size_t)(count - optind));
    return true;
}

/* Headings and JSON keys are as good as the listed names: "CPU Usage", "cpu_usage_ms". */
static bool parse_choice(const struct command *command, enum option_id option, const char *text,
                         int64_t *place, struct error *error)
{
    char *choice = pattern_fold(text);
    for (char *at = choice; (at = strpbrk(at, " _"));)
        *at = '-';
    if (text_ends_with(choice, "-ms"))
        choice[strlen(choice) - strlen("-ms")] = '\0';
    *place = text_index_in(command_choices(command, option), choice);
    bool is_valid = *place >= 0 || refuse_choice(command, option, text, choice, error);
    free(choice);
    return is_valid;
}

static bool parse_value(struct arguments *arguments, enum option_id option, const char *text,
                        struct error *error)
{
    struct option_value *value = &arguments->values[option];
    switch (option_specs[option].type) {
    case VALUE_NONE:
        return true;
    case VALUE_CHOICE:
        return parse_choice(arguments->command, option, text, &value->integer, error);
    case VALUE_COUNT:
        return parse_count(text, 0, &value->integer, error);
    case VALUE_POSITIVE:
        return parse_count(text, 1, &value->integer, error);
    case VALUE_DURATION:
        return parse_duration(text, &value->integer, error);
    case VALUE_PERCENT:
        return parse_percent(text, &value->percent, error);
    case VALUE_TAG:
        return parse_tag(text, &arguments->tags, error);
    default:
        return !pattern_equals(text, "") || error_set(error, ERROR_USAGE, "the value is empty");
    }
}

static bool check_option(struct arguments *arguments, enum option_id option, struct error *error)
{
    const char *name = option_specs[option].name;
    if (option_is_set(arguments, option) && !command_takes(arguments->command, option))
        return refuse_option(arguments->command, option, error);
    for (size_t i = 0; i < option_count(arguments, option); i++) {
        if (!parse_value(arguments, option, option_texts(arguments, option)[i], error))
            return error_locate(error, show_format("--%s", name).text);
    }
    return true;
}

static bool check_together(const struct arguments *arguments, struct error *error)
{
    const char *encoding = option_text(arguments, OPTION_ENCODING);
    int64_t interval = option_integer(arguments, OPTION_INTERVAL, DEFAULT_INTERVAL);
    if (option_is_set(arguments, OPTION_CHILDREN) && !option_is_set(arguments, OPTION_PROCESS) &&
        !option_is_set(arguments, OPTION_COMMAND_LINE))
        return error_set(error, ERROR_USAGE, "--children needs --process or --command-line");
    if (option_is_set(arguments, OPTION_EVENT) && option_is_set(arguments, OPTION_PHASE))
        return error_set(error, ERROR_USAGE, "give either --event or --phase");
    if (option_is_set(arguments, OPTION_TOTAL) && option_is_set(arguments, OPTION_PER_SECOND))
        return error_set(error, ERROR_USAGE, "give either --total or --per-second");
    if (encoding && !decoding_is_known(encoding))
        return error_set(
            error, ERROR_USAGE,
            "--encoding: \"%s\" is not known; try a name such as windows-1252 or UTF-16LE",
            encoding);
    if (option_integer(arguments, OPTION_CPUS, 1) > TRACE_MAX_CPUS)
        return error_set(error, ERROR_USAGE, "--cpus is past the limit of %d", TRACE_MAX_CPUS);
    if (interval < MICROSECOND || interval > MAX_INTERVAL)
        return error_set(error, ERROR_USAGE, "--interval must be from 1us to 10s");
    return option_integer(arguments, OPTION_DURATION, 1) > 0 ||
           error_set(error, ERROR_USAGE, "--duration must be above 0");
}

/* Windows' shells leave wildcards to the program. Among several operands, each is one group. */
static void expand_lone_operand(struct arguments *arguments)
{
    const char *const *operand = array_first(&arguments->operands);
    if (array_count(&arguments->operands) == 1 && path_has_wildcards(*operand) &&
        !platform_exists(*operand))
        path_expand(*operand, &arguments->matches);
    if (array_count(&arguments->matches) == 0)
        return;
    array_truncate(&arguments->operands, 0);
    array_append(&arguments->operands, array_first(&arguments->matches),
                 array_count(&arguments->matches));
}

bool arguments_parse(struct arguments *arguments, int count, char **words, struct error *error)
{
    *arguments = (struct arguments){commands[0], .operands = ARRAY_OF(const char *),
                                    .matches = ARRAY_OF(char *), .tags = NO_TAGS};
    for (size_t i = 0; i < OPTIONS; i++)
        arguments->values[i].texts = ARRAY_OF(const char *);
    if (!read_words(arguments, count, words, error))
        return false;
    expand_lone_operand(arguments);
    for (enum option_id option = 0; option < OPTIONS; option++) {
        if (!check_option(arguments, option, error))
            return false;
    }
    return check_together(arguments, error);
}

void arguments_free(struct arguments *arguments)
{
    array_free(&arguments->operands);
    texts_free(&arguments->matches);
    tags_free(&arguments->tags);
    for (size_t i = 0; i < OPTIONS; i++)
        array_free(&arguments->values[i].texts);
}

bool arguments_one_trace(const struct arguments *arguments, const char **path, struct error *error)
{
    if (array_count(&arguments->operands) != 1)
        return refuse_operands(arguments->command, &arguments->operands, error);
    *path = *(const char *const *)array_first(&arguments->operands);
    if (strcmp(*path, "-") == 0 || !platform_is_folder(*path))
        return true;
    error_set(error, ERROR_USAGE,
              "this is a folder, not a trace; batch, diff and trend take folders");
    return error_locate(error, *path);
}

const char *option_text(const struct arguments *arguments, enum option_id option)
{
    size_t count = option_count(arguments, option);
    return count > 0 ? option_texts(arguments, option)[count - 1] : NULL;
}

int64_t option_integer(const struct arguments *arguments, enum option_id option, int64_t fallback)
{
    return option_is_set(arguments, option) ? arguments->values[option].integer : fallback;
}

double option_percent(const struct arguments *arguments, enum option_id option, double fallback)
{
    return option_is_set(arguments, option) ? arguments->values[option].percent : fallback;
}

bool option_is(const struct arguments *arguments, enum option_id option, const char *choice)
{
    const char *choices = command_choices(arguments->command, option);
    return choices && text_index_in(choices, choice) == arguments->values[option].integer;
}
