#include "tests/support/runs.h"

const char *app_trace(const char *name, int work_us, const char *further)
{
    return simulated(name, FORMAT("machine duration=2s\nprocess name=App.exe\nthread name=main "
                                  "cpu=0 from=1ms period=10ms run=%d stacks=M!main>M!work\n%s",
                                  work_us, further));
}

const char *saved_summary(const char *trace, const char *options)
{
    const char *summary = FORMAT("%s.json", trace);
    assert_status(run_shell("\"$0\" \"$1\" --format json -o \"$2\" $3", trace, summary, options),
                  EXITED_DONE);
    return summary;
}

json_object *assert_gate(const char *base, const char *new, int code)
{
    struct outcome run =
        run_etlcmp("diff", base, new, "-p", "app", "--fail-over", "5%", "--format", "json");
    assert_status(run, code);
    return json_parse(run.out);
}

const char *recipe_step(const char *file, const char *command)
{
    const char *recipe = read_text(source_path(FORMAT("docs/recipes/%s", file)));
    const char *start = strstr(recipe, command);
    if (!start)
        FAIL("%s is not in %s", command, file);
    while (strncmp(start, "run: |\n", strlen("run: |\n")) != 0)
        start--;
    start = after_lines(start, 1);
    const char *end = strstr(start, "\n      - ");
    const char *script = end ? FORMAT("%.*s", (int)(end - start), start) : start;
    return FORMAT("cd \"$1\"; GITHUB_STEP_SUMMARY=verdict.md; %s",
                  replaced(script, "etlcmp/scripts/run", "\"$0\""));
}
