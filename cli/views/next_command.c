#include "cli/views/next_command.h"

#include "base/text.h"
#include "cli/output/visible.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* PowerShell takes U+201C to U+201E for double quotes. This is how U+2000 to U+203F begin. */
#define CURLY_QUOTE_START "\xE2\x80"

/* Appends a space and the word, in quotes if need be, or `placeholder` if no quoting is safe. */
static void add_word(char **command, const char *word, const char *placeholder)
{
    char *decoded = text_decode(text_as_raw(word));
    char *visible = visible_text(decoded);
    /* Some shell gives each of these a meaning, even between double quotes. */
    bool is_safe = *word && *word != '-' && strcmp(visible, word) == 0 &&
                   !strpbrk(word, "\"$`!%") && !strstr(word, "\\\\") &&
                   !text_ends_with(word, "\\") && !strstr(word, CURLY_QUOTE_START);
    bool is_plain = true;
    for (const char *at = word; *at; at++)
        is_plain &= (*at > 0 && isalnum((unsigned char)*at)) || strchr("./:_+-", *at);
    text_append(command, is_safe && !is_plain ? " \"%s\"" : " %s", is_safe ? word : placeholder);
    free(decoded);
    free(visible);
}

static void add_time(char **command, enum option_id option, int64_t time)
{
    char *fraction = text_format(".%09" PRId64, time % SECOND);
    for (size_t end = strlen(fraction); end > 0 && strchr("0.", fraction[end - 1]);)
        fraction[--end] = '\0';
    text_append(command, " --%s %" PRId64 "%ss", option_specs[option].name, time / SECOND,
                fraction);
    free(fraction);
}

static const struct command *command_named(const char *name)
{
    const struct command *const *command = commands;
    while (strcmp((*command)->name, name) != 0)
        command++;
    return *command;
}

static void keep_option(char **text, const struct arguments *arguments, enum option_id option)
{
    const struct option_spec *spec = &option_specs[option];
    if (spec->type == VALUE_NONE && option_is_set(arguments, option))
        text_append(text, " --%s", spec->name);
    for (size_t at = 0; spec->type != VALUE_NONE && at < option_count(arguments, option); at++) {
        const char *value = option_texts(arguments, option)[at];
        /* A symbol server's URL can hold a password or a token. */
        bool is_private = spec->type == VALUE_PATH &&
                          (!option_is(arguments, OPTION_FORMAT, "text") || strstr(value, "://"));
        text_append(text, " --%s", spec->name);
        add_word(text, is_private ? "" : value, spec->value_name);
    }
}

static void keep_options(char **text, const struct arguments *arguments, uint64_t options)
{
    for (enum option_id option = 0; option < OPTIONS; option++) {
        if (options >> option & 1)
            keep_option(text, arguments, option);
    }
}

char *next_command_options(const struct arguments *arguments, uint64_t options)
{
    char *text = text_copy("");
    keep_options(&text, arguments, options);
    return text;
}

char *next_command_process(const char *pattern)
{
    char *text = text_copy(" --process");
    add_word(&text, pattern, "NAME");
    return text;
}

static uint64_t options_to_keep(const struct next_command *next, const struct arguments *arguments)
{
    uint64_t kept = TAKES(CPUS) | TAKES(DURATION) | TAKES(INTERVAL) | TAKES(DURING) |
                    TAKES(EXCLUDE_DPC_ISR) | TAKES(SYMBOLS) | TAKES(INLINES);
    /* Elsewhere TRACE stands for these too, so a trace gives the same bytes however it is stored.
     */
    if (option_is(arguments, OPTION_FORMAT, "text"))
        kept |= TAKES(WITH) | TAKES(MEMBER) | TAKES(ENCODING);
    if (span_length(next->span) == 0 && !next->omits_range)
        kept |= TAKES(FROM) | TAKES(TO);
    if (next->keeps_selection)
        kept |= TAKES(PROCESS) | TAKES(COMMAND_LINE) | TAKES(CHILDREN) | TAKES(THREAD);
    return kept & command_named(next->name)->options;
}

char *next_command_text(const struct next_command *next, const struct arguments *arguments)
{
    const char *const *path = array_first(&arguments->operands);
    char *text = text_copy("etlcmp");
    if (command_named(next->name) != commands[0])
        text_append(&text, " %s", next->name);
    add_word(&text, path && option_is(arguments, OPTION_FORMAT, "text") ? *path : "", "TRACE");
    keep_options(&text, arguments, options_to_keep(next, arguments));
    if (next->by)
        text_append(&text, " --by %s", next->by);
    if (next->pid >= 0)
        text_append(&text, " --process %" PRId64, next->pid);
    if (next->tid >= 0)
        text_append(&text, " --thread %" PRId64, next->tid);
    if (span_length(next->span) > 0) {
        add_time(&text, OPTION_FROM, next->span.start);
        add_time(&text, OPTION_TO, next->span.end);
    }
    return text;
}
