#include "cli/views/next_command.h"

#include "base/text.h"
#include "cli/output/visible.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* PowerShell takes U+201C to U+201E for double quotes. This is how U+2000 to U+203F begin. */
#define CURLY_QUOTE_START "\xE2\x80"

void command_add_word(char **command, const char *word, const char *placeholder)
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

void command_add_span(char **command, struct span span)
{
    add_time(command, OPTION_FROM, span.start);
    add_time(command, OPTION_TO, span.end);
}

char *command_trace_words(const struct arguments *arguments)
{
    static const enum option_id kept[] = {OPTION_WITH,  OPTION_MEMBER,   OPTION_ENCODING,
                                          OPTION_CPUS,  OPTION_DURATION, OPTION_INTERVAL,
                                          OPTION_DURING};
    const char *const *path = array_first(&arguments->operands);
    char *words = NULL;
    command_add_word(&words, path ? *path : "", "TRACE");
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        const struct option_spec *spec = &option_specs[kept[i]];
        for (size_t at = 0; at < option_count(arguments, kept[i]); at++) {
            text_append(&words, " --%s", spec->name);
            command_add_word(&words, option_texts(arguments, kept[i])[at], spec->value_name);
        }
    }
    return words;
}
