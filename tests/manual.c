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

/* Runs it among files with the names that the examples use. */
static struct outcome run_example(const char *line)
{
    static const char prelude[] =
        "cd \"$1\" && mkdir -p base new pdbs && ln -sfn \"$2/testdata\" testdata && "
        "program=$0 && etlcmp() { \"$program\" \"$@\"; } && simulator=$3/testdata/etlsim && "
        "etlsim() { ${ETLCMP_EMULATOR-} \"$simulator\" \"$@\"; } && "
        "if ! test -f base.json; then for name in trace demo base new base/1 new/1; do "
        "cp \"$3/testdata/demo.etl\" $name.etl; done && "
        "etlsim testdata/scenarios/demo.txt base/2.etl 'machine seed=2' && cp base/2.etl new && "
        "testdata/make-history \"$simulator\" \"$program\" history && "
        "etlcmp base.etl --format json -o base.json; fi && ";
    struct outcome run = run_shell(FORMAT("%s%s", prelude, line), scratch_path(""),
                                   source_path("."), build_path("."));
    if (run.status != EXITED_DONE)
        FAIL("exit code %d from: %s\n%s", run.status, line, run.err);
    return run;
}

TEST(the_examples_in_the_help_run)
{
    for (const struct command *const *command = commands; *command; command++) {
        for (size_t i = 0; i < COUNT_OF((*command)->examples) && (*command)->examples[i].purpose;
             i++) {
            const char *arguments = (*command)->examples[i].arguments;
            const char *said = run_example(FORMAT("etlcmp %s", arguments)).err;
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

/* In a console block, each "$ " line runs, and each line under it is in its output. */
TEST(the_examples_in_the_docs_run_and_show_real_output)
{
    size_t count = 0;
    const char *output = NULL;
    char *rest =
        (char *)run_shell("cd \"$1\" && sed -n '/^```console/,/^```$/p' README.md docs/*.md",
                          source_path("."))
            .out;
    while (*rest) {
        const char *line = text_cut(&rest, '\n');
        if (strncmp(line, "$ ", 2) == 0) {
            output = run_example(FORMAT("{ %s; } 2>&1", line + 2)).out;
            count++;
        } else if (output && strncmp(line, "```", 3) != 0 && strcmp(line, "...") != 0) {
            assert_has_line(output, line);
        }
    }
    assert_true(count >= 20);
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
          CASE(every_diagnostic_is_in_the_docs))
