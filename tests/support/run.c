#include "tests/support/test.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
extern char **environ;
#endif

const char *etlcmp_path(void)
{
    const char *stand_in = getenv("ETLCMP_PROGRAM");
    return stand_in ? stand_in : build_path("etlcmp");
}

bool is_under_wine(void)
{
    return getenv("ETLCMP_IS_WINDOWS") != NULL;
}

void need_posix(void)
{
    if (is_under_wine())
        skip();
}

bool is_plain_build(void)
{
#if defined(__linux__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
    return getenv("ETLCMP_PROGRAM") == NULL;
#else
    return false;
#endif
}

const char *output_of(struct outcome outcome)
{
    if (outcome.status != 0 || !*outcome.out)
        FAIL("exit code %d, or no output: %s", outcome.status, outcome.err);
    return outcome.out;
}

struct outcome run_program(const char *const *arguments)
{
    const char *out = scratch_path(".out");
    const char *err = scratch_path(".err");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, out, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, 2, err, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    pid_t child;
    int status;
    int failure =
        posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure || waitpid(child, &status, 0) != child)
        FAIL("cannot run %s: %s", arguments[0], strerror(failure));

    struct outcome outcome = {
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = (const char *)read_file(out).data,
        .err = (const char *)read_file(err).data,
    };
    /* A sanitizer's exit code could pass for one that a test expects. */
    assert_lacks(outcome.err, "Sanitizer");
    assert_lacks(outcome.err, "runtime error");
    return outcome;
}

const char *thread_figures_csv(const char *trace)
{
    struct outcome run = run_shell(
        "\"$0\" \"$1\" --by thread --format csv | cut -d, -f1-4,8-15,18- | "
        "sed -E 's/(,[^,]*){2}((,[^,]*){4})$/\\2/; s/Of its [0-9,]+ samples.* Trust/Trust/'",
        trace);
    assert_lacks(run.err, "warning:");
    if (!strstr(run.out, "chance"))
        FAIL("no report: %s", run.err);
    return run.out;
}
