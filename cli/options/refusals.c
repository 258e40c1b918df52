#include "cli/options/refusals.h"

#include "base/pattern.h"
#include "base/text.h"

#include <string.h>

/* With a NULL choice, whether it takes the option at all. */
static bool takes(const struct command *command, enum option_id option, const char *choice)
{
    const char *choices = command_choices(command, option);
    return command_takes(command, option) &&
           (!choice || (choices && text_index_in(choices, choice) >= 0));
}

/* As in "report, diff and trend", or NULL if there are none. The caller frees it. */
static char *commands_that_take(enum option_id option, const char *choice)
{
    size_t left = 0;
    char *names = NULL;
    for (const struct command *const *command = commands; *command; command++)
        left += takes(*command, option, choice);
    for (const struct command *const *command = commands; *command; command++) {
        if (!takes(*command, option, choice))
            continue;
        left--;
        text_append(&names, "%s%s", (*command)->name, left > 1 ? ", " : left == 1 ? " and " : "");
    }
    return names;
}

bool refuse_unknown_option(const struct command *command, const char *word, struct error *error)
{
    const char *typed = word + strspn(word, "-");
    const char *nearest = option_specs[0].name;
    for (enum option_id option = 0; option < OPTIONS; option++) {
        const char *name = option_specs[option].name;
        if (option != OPTION_SORT && takes(command, option, typed))
            return error_set(error, ERROR_USAGE, "unknown option %s; did you mean --%s %s?", word,
                             name, typed);
        if (pattern_distance(typed, name) < pattern_distance(typed, nearest))
            nearest = name;
    }
    if (pattern_distance(typed, nearest) <= strlen(typed) / 3)
        return error_set(error, ERROR_USAGE, "unknown option %s; did you mean --%s?", word,
                         nearest);
    return error_set(error, ERROR_USAGE, "unknown option %s; --help lists them", word);
}

bool refuse_option(const struct command *command, enum option_id option, struct error *error)
{
    const char *advice = command->refusals[option];
    char *others = commands_that_take(option, NULL);
    error_set(error, ERROR_USAGE, "--%s does not apply to \"%s\", but to %s%s%s",
              option_specs[option].name, command->name, others, advice ? "; " : "",
              advice ? advice : "");
    free(others);
    return false;
}

bool refuse_choice(const struct command *command, enum option_id option, const char *typed,
                   const char *choice, struct error *error)
{
    char *others = commands_that_take(option, choice);
    error_set(error, ERROR_USAGE, "\"%s\" is not one of %s%s%s", typed,
              command_choices(command, option), others ? "; it is for " : "", others ? others : "");
    free(others);
    return false;
}

bool refuse_operands(const struct command *command, const UT_array *operands, struct error *error)
{
    const char *const *words = array_first(operands);
    bool is_main = command == commands[0];
    if (array_count(operands) == 0)
        return error_set(error, ERROR_USAGE, "no trace was given; see etlcmp %s%s--help",
                         is_main ? "" : command->name, is_main ? "" : " ");
    for (const struct command *const *other = commands; *other; other++) {
        const char *name = (*other)->name;
        if (pattern_distance(words[0], name) <= strlen(name) / 3 || strcmp(words[1], name) == 0)
            return error_set(error, ERROR_USAGE,
                             "expected one trace; did you mean \"etlcmp %s TRACE\"?", name);
    }
    return error_set(error, ERROR_USAGE,
                     "expected one trace, but got \"%s\" and \"%s\"; diff compares traces, batch "
                     "summarises many, and --with joins the files of one recording",
                     words[0], words[1]);
}
