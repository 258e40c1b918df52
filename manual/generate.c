/* Writes the man page or a shell's completions, from the tables that the program itself uses. */
#include "base/diagnostics.h"
#include "base/text.h"
#include "cli/options/help.h"

static void write_replacing(const char *text, const char *letters, const char *const *replacements)
{
    for (; *text; text++) {
        const char *found = strchr(letters, *text);
        fputs(found ? replacements[found - letters] : (char[]){*text, '\0'}, stdout);
    }
}

static void write_roff(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    write_replacing(text, "-\\", (const char *[]){"\\-", "\\e"});
    fputs(after, stdout);
}

static void write_man_options(const struct command *command, uint64_t options)
{
    for (enum option_id option = 0; option < OPTIONS; option++) {
        char *form = help_option_form(option);
        char *text = help_option_text(command, option);
        if (options >> option & 1) {
            write_roff(".TP\n\\fB", form, "\\fR\n");
            write_roff("", text, ".\n");
        }
        free(form);
        free(text);
    }
}

static void write_man_diagnostics(void)
{
    puts(".SH DIAGNOSTICS\nThese are the codes of the warnings and notes in JSON output.");
    for (enum diagnostic_kind kind = 0; kind < DIAGNOSTIC_UNKNOWN_NOTE; kind++) {
        const struct diagnostic_spec *spec = &diagnostic_specs[kind];
        write_roff(".TP\n", spec->code, spec->severity == SEVERITY_FAULT ? " (warning)\n" : "\n");
        write_roff("", spec->text, ".\n");
    }
}

static void write_man(void)
{
    const uint64_t common = COMMON_OPTIONS & ~TAKES(FORMAT);
    puts(".TH ETLCMP 1 \"\" \"etlcmp " ETLCMP_VERSION "\"\n.SH NAME\n"
         "etlcmp \\- compare sampled and precise CPU use in Windows ETW traces\n.SH SYNOPSIS");
    for (const struct command *const *command = commands; *command; command++) {
        for (size_t i = 0; i < COUNT_OF((*command)->usages) && (*command)->usages[i]; i++)
            write_roff("\\fBetlcmp\\fR ", (*command)->usages[i], "\n.br\n");
    }
    write_roff(".SH DESCRIPTION\n", HELP_ON_TRACES,
               "\nOf an option's choices, the first is the default.\n.SH COMMON OPTIONS\n");
    write_man_options(commands[0], common);
    puts(".SH COMMANDS");
    for (const struct command *const *command = commands; *command; command++) {
        write_roff(".SS ", (*command)->name, command == commands ? " (the default)\n" : "\n");
        write_roff("", (*command)->summary, ".\n");
        write_man_options(*command, (*command)->options & ~common);
        for (size_t i = 0; i < COUNT_OF((*command)->examples) && (*command)->examples[i].purpose;
             i++) {
            write_roff(".PP\n", (*command)->examples[i].purpose, ":\n");
            write_roff(".EX\netlcmp ", (*command)->examples[i].arguments, "\n.EE\n");
        }
    }
    puts(".SH EXIT STATUS");
    for (int code = 0; code <= EXIT_UNFIT; code++) {
        printf(".TP\n%d\n", code);
        write_roff("", exit_code_meanings[code], ".\n");
    }
    write_man_diagnostics();
    puts(
        ".SH ENVIRONMENT\n"
        ".TP\n_NT_SYMBOL_PATH\nWhere PDB files are.\n"
        ".TP\nXDG_CACHE_HOME, HOME\nWhere a symbol server's files are kept, if no cache is named.\n"
        ".TP\nNO_COLOR\nTurns colour off.\n"
        ".TP\nTMPDIR\nWhere temporary files go, such as unpacked archives and standard input.");
}

extern const unsigned char completions_bash[];
extern const unsigned char completions_zsh[];
extern const unsigned char completions_ps1[];

#define TABLE_MARK "    # The table goes here.\n"

/* How one shell spells a table from "COMMAND OPTION" to the words that can follow. */
static const struct shell {
    const char *name;
    const unsigned char *script;
    const char *before_key;
    const char *before_words;
    const char *after_words;
} shells[] = {
    {"bash", completions_bash, "    '", "') echo '", "' ;;\n"},
    {"zsh", completions_zsh, "    '", "' '", "'\n"},
    {"powershell", completions_ps1, "    '", "' = '", "'\n"},
};

static void write_entry(const struct shell *shell, const char *key, const char *words)
{
    printf("%s%s%s", shell->before_key, key, shell->before_words);
    write_replacing(words, "|", (const char *[]){" "});
    fputs(shell->after_words, stdout);
}

static void write_command(const struct shell *shell, const struct command *command)
{
    char *options = NULL;
    for (enum option_id option = 0; option < OPTIONS; option++) {
        char *key = text_format("%s --%s", command->name, option_specs[option].name);
        if (command_takes(command, option))
            text_append(&options, "%s--%s", options ? " " : "", option_specs[option].name);
        if (command_takes(command, option) && command_choices(command, option))
            write_entry(shell, key, command_choices(command, option));
        free(key);
    }
    char *key = text_format("%s options", command->name);
    write_entry(shell, key, options ? options : "");
    free(key);
    free(options);
}

static void write_completions(const struct shell *shell)
{
    char *names = text_copy(commands[0]->name);
    const char *script = (const char *)shell->script;
    const char *mark = strstr(script, TABLE_MARK);
    printf("%.*s", (int)(mark - script), script);
    for (const struct command *const *command = commands; *command; command++) {
        write_command(shell, *command);
        if (command != commands)
            text_append(&names, " %s", (*command)->name);
    }
    write_entry(shell, "commands", names);
    fputs(mark + strlen(TABLE_MARK), stdout);
    free(names);
}

int main(int count, char **words)
{
    const struct shell *shell = shells;
    while (count == 2 && shell < shells + COUNT_OF(shells) && strcmp(shell->name, words[1]) != 0)
        shell++;
    if (count != 2 || (shell == shells + COUNT_OF(shells) && strcmp(words[1], "man") != 0)) {
        fputs("Usage: generate man|bash|zsh|powershell\n", stderr);
        return 2;
    }
    if (shell == shells + COUNT_OF(shells))
        write_man();
    else
        write_completions(shell);
    return fflush(stdout) == 0 ? 0 : 2;
}
