/* The help, the man page, the completions and the docs' examples keep up with the program. */
#include "cli/commands/command.h"
#include "tests/support/traces.h"

#include <stdio.h>

static const char *completions(const char *words, int current)
{
    return run_program((const char *[]){"bash", "-c",
                                        FORMAT("source \"$0\"; COMP_WORDS=(%s); COMP_CWORD=%d; "
                                               "_etlcmp; echo \"${COMPREPLY[*]} \"",
                                               words, current),
                                        build_path("manual/etlcmp"), NULL})
        .out;
}

TEST(every_option_is_in_the_help_the_man_page_and_the_completions)
{
    const char *man = run_shell("tr -d '\\\\' < \"$1\"", build_path("manual/etlcmp.1")).out;
    uint64_t used = 0;
    for (const struct command *const *command = commands; *command; command++) {
        const char *texts[] = {run_etlcmp((*command)->name, "--help").out, man,
                               completions(FORMAT("etlcmp %s -", (*command)->name), 2),
                               (const char *)read_file(build_path("manual/_etlcmp")).data,
                               (const char *)read_file(build_path("manual/etlcmp.ps1")).data};
        for (enum option_id option = 0; option < OPTIONS; option++) {
            for (size_t i = 0; i < COUNT_OF(texts) && command_takes(*command, option); i++)
                assert_contains(texts[i], FORMAT("--%s", option_specs[option].name));
        }
        used |= (*command)->options;
    }
    assert_int_equal(used, (UINT64_C(1) << OPTIONS) - 1);
    assert_string_equal(completions("etlcmp export t.etl --format p", 4), "pprof perfetto \n");
    assert_string_equal(completions("etlcmp la", 1), "latency \n");
}

/* Runs a shell line in a scratch folder that has testdata, with etlcmp and etlsim on the PATH. */
static struct outcome run_in(const char *folder, const char *line)
{
    static const char prelude[] =
        "mkdir -p \"$1\" && cd \"$1\" && if ! test -d .bin; then "
        "mkdir .bin && ln -s \"$2/testdata\" testdata && ln -s \"$0\" .bin/etlcmp && "
        "printf '#!/bin/sh\\nexec %s \"%s\" \"$@\"\\n' \"${ETLCMP_EMULATOR-}\" \"$3\" "
        ">.bin/etlsim && chmod +x .bin/etlsim; fi && "
        "unset ETLCMP_EMULATOR && PATH=$1/.bin:$PATH && ";
    struct outcome run = run_shell(FORMAT("%s%s", prelude, line), scratch_path(folder),
                                   source_path("."), build_path("testdata/etlsim"));
    if (run.status != EXITED_DONE)
        FAIL("exit code %d from: %s\n%s%s", run.status, line, run.out, run.err);
    return run;
}

/* A folder of files with the names that the help and the reference pages use. */
static const char *folder_of_examples(void)
{
    run_in("examples",
           "if ! test -f base.json; then mkdir base new pdbs && "
           "etlsim testdata/scenarios/demo.txt demo.etl && "
           "for name in trace base new base/1 new/1; do cp demo.etl $name.etl; done && "
           "etlsim testdata/scenarios/demo.txt base/2.etl 'machine seed=2' && cp base/2.etl new && "
           "testdata/make-history etlsim etlcmp history && "
           "etlcmp base.etl --format json -o base.json; fi");
    return "examples";
}

TEST(the_examples_in_the_help_run)
{
    const char *folder = folder_of_examples();
    for (const struct command *const *command = commands; *command; command++) {
        for (size_t i = 0; i < COUNT_OF((*command)->examples) && (*command)->examples[i].purpose;
             i++) {
            const char *arguments = (*command)->examples[i].arguments;
            const char *said = run_in(folder, FORMAT("etlcmp %s", arguments)).err;
            /* This one says what it leaves out. */
            assert_string_equal(after_lines(said, strstr(arguments, "perfetto") != NULL), "");
        }
    }
}

/* "... " and " ..." stand for the start and the end of a line. */
static void assert_has_line(const char *output, const char *line)
{
    size_t skipped = strncmp(line, "... ", 4) == 0 ? 4 : 0;
    size_t cut = text_ends_with(line, " ...") ? 4 : 0;
    assert_contains(FORMAT("\n%s", output),
                    FORMAT("%s%.*s%s", skipped ? "" : "\n", (int)(strlen(line) - skipped - cut),
                           line + skipped, cut ? "" : "\n"));
}

/*
 * In a console block, each "$ " line runs, and each line under it is in its output. `print_pages`
 * is a shell command, run at the top of the sources. Returns the number of lines that ran.
 */
static size_t check_console_blocks(const char *print_pages, const char *folder)
{
    size_t count = 0;
    const char *output = NULL;
    char *rest =
        (char *)run_shell(FORMAT("cd \"$1\" && %s | sed -n '/^```console/,/^```$/p'", print_pages),
                          source_path("."))
            .out;
    while (*rest) {
        const char *line = text_cut(&rest, '\n');
        if (strncmp(line, "$ ", 2) == 0) {
            output = run_in(folder, FORMAT("{ %s; } 2>&1", line + 2)).out;
            count++;
        } else if (output && strncmp(line, "```", 3) != 0 && strcmp(line, "...") != 0) {
            assert_has_line(output, line);
        }
    }
    return count;
}

TEST(the_examples_in_the_docs_run_and_show_real_output)
{
    const char *pages = "cat README.md $(ls docs/*.md | grep -v walkthrough)";
    assert_true(check_console_blocks(pages, folder_of_examples()) >= 20);
}

#define REAL_TRACE_HEADING "/^## What does a real trace/"

/* It starts in an empty folder, as its reader does. */
TEST(the_walkthrough_can_be_repeated_from_a_checkout)
{
    const char *sections = "sed '" REAL_TRACE_HEADING ",$d' docs/walkthrough.md";
    assert_true(check_console_blocks(sections, "walkthrough") >= 20);
}

TEST(the_walkthrough_of_a_real_capture_shows_real_output)
{
    const char *section = "sed -n '" REAL_TRACE_HEADING ",$p' docs/walkthrough.md";
    run_in("capture", FORMAT("cp '%s' powerpoint.zip", shared_path("traces/win7-powerpoint.zip")));
    assert_true(check_console_blocks(section, "capture") >= 2);
}

TEST(every_diagnostic_is_in_the_docs)
{
    const char *page = read_text(source_path("docs/diagnostics.md"));
    for (enum diagnostic_kind kind = 0; kind < DIAGNOSTIC_UNKNOWN_NOTE; kind++)
        assert_contains(page, FORMAT("\n| `%s` |", diagnostic_specs[kind].code));
}

RUN_CASES(CASE(every_option_is_in_the_help_the_man_page_and_the_completions),
          CASE(the_examples_in_the_help_run),
          CASE(the_examples_in_the_docs_run_and_show_real_output),
          CASE(the_walkthrough_can_be_repeated_from_a_checkout),
          CASE(the_walkthrough_of_a_real_capture_shows_real_output),
          CASE(every_diagnostic_is_in_the_docs))
