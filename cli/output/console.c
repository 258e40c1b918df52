#include "cli/output/console.h"

#include "base/platform.h"
#include "base/text.h"
#include "cli/output/numbers.h"
#include "cli/output/visible.h"

enum {
    FIRST_PROGRESS_MS = 500,
    PROGRESS_EVERY_MS = 100,
};

static int64_t next_progress_ms;
static bool is_progress_shown;

enum exit_code exit_code_worse(enum exit_code a, enum exit_code b)
{
    static const int ranks[] = {[EXIT_UNFIT] = 1, [EXIT_GATE_FAILED] = 2, [EXIT_ERROR] = 3};
    return ranks[a] >= ranks[b] ? a : b;
}

void console_clear_progress(void)
{
    if (is_progress_shown)
        fputs("\r\x1B[K", stderr);
    fflush(stderr);
    is_progress_shown = false;
}

static void say(const char *file, const char *colour, const char *label, const char *message)
{
    bool has_colour = *label && platform_wants_colour(stderr);
    char *place = visible_text(file ? file : "");
    char *text = visible_text(message);
    console_clear_progress();
    fprintf(stderr, "etlcmp: %s%s%s%s%s%s\n", place, file ? ": " : "", has_colour ? colour : "",
            label, has_colour ? "\x1B[0m" : "", text);
    fflush(stderr);
    free(place);
    free(text);
}

enum exit_code console_fail(const char *file, const struct error *error)
{
    say(file, "", "", error->message);
    return error->kind == ERROR_UNFIT ? EXIT_UNFIT : EXIT_ERROR;
}

void console_say(const char *message)
{
    say(NULL, "", "", message);
}

void console_warn(const char *file, const struct diagnostics *diagnostics)
{
    ARRAY_EACH (const struct diagnostic, diagnostic, &diagnostics->items) {
        /* The manual lists diagnostics by their codes. */
        char *text = text_format("%s [%s]", diagnostic->message, diagnostic_code(diagnostic));
        if (diagnostic_is_fault(diagnostic))
            say(file, "\x1B[1;33m", "warning: ", text);
        else
            say(file, "\x1B[1m", "note: ", text);
        free(text);
    }
}

static void show_progress(void *context, const char *activity, uint64_t done, uint64_t total)
{
    (void)context;
    int64_t now = platform_milliseconds();
    if (now < next_progress_ms)
        return;
    next_progress_ms = now + PROGRESS_EVERY_MS;
    char *text = visible_text(activity);
    if (total > 0)
        fprintf(stderr, "\retlcmp: %s: %.0f%%\x1B[K", text, 100 * (double)done / (double)total);
    else
        fprintf(stderr, "\retlcmp: %s: %s MB\x1B[K", text, show_count(done >> 20).text);
    fflush(stderr);
    free(text);
    is_progress_shown = true;
}

struct progress console_progress(void)
{
    if (!next_progress_ms)
        next_progress_ms = platform_milliseconds() + FIRST_PROGRESS_MS;
    return (struct progress){platform_is_terminal(stderr) ? show_progress : NULL};
}
