#include "etl/symbols/file_pointer.h"

#include "base/paths.h"
#include "base/platform.h"
#include "etl/symbols/symbol_path.h"
#include "etl/text/lines.h"

#include <errno.h>

enum {
    MAX_POINTER_KB = 64
};

/* Removes a label such as "PATH:" from the start of the line, if it is there. */
static bool take_label(struct slice *line, const char *label)
{
    if (!slice_starts_with(*line, label))
        return false;
    line->start += strlen(label);
    *line = slice_trimmed(*line);
    return true;
}

/* The line is "PATH:" and a path, a path alone, or "MSG:" and why the store has no file. */
static char *parse_line(struct slice line, struct error *error)
{
    if (take_label(&line, "MSG:")) {
        error_set(error, ERROR_UNFIT, "in place of a path it has the message \"%.*s\"",
                  (int)slice_length(line), line.start);
        return NULL;
    }
    take_label(&line, "PATH:");
    return text_decode(slice_text(slice_unquoted(line)));
}

static char *read_target(const struct source *source, struct error *error)
{
    if (source_size(source) > (uint64_t)MAX_POINTER_KB * 1024) {
        error_set(error, ERROR_UNSUPPORTED, "it is past the limit of %d KB", MAX_POINTER_KB);
        return NULL;
    }
    struct lines lines;
    struct slice line;
    enum line_step step;
    lines_start(&lines, source, NULL);
    do
        step = lines_next(&lines, &line, error);
    while (step == LINE_READ && slice_length(slice_trimmed(line)) == 0);
    char *target = step == LINE_READ     ? parse_line(slice_trimmed(line), error)
                   : step == LINES_ENDED ? text_copy("")
                                         : NULL;
    lines_free(&lines);
    return target;
}

static bool check_form(const char *target, struct error *error)
{
    if (target[0] == '\0')
        return error_set(error, ERROR_MALFORMED, "it holds no path");
    if (strstr(target, "://")) /* not shown, since it can hold a password */
        return error_set(error, ERROR_UNSUPPORTED,
                         "it points to a URL; add that server to the symbol path");
    if (!PLATFORM_IS_WINDOWS && is_windows_path(target))
        return error_set(error, ERROR_UNSUPPORTED,
                         "it points to %s, which is a Windows path; mount or copy that folder, and "
                         "add it to the symbol path",
                         target);
    return true;
}

/* A relative target starts from the pointer's own folder. */
static char *locate(const char *target, const char *pointer, struct error *error)
{
    bool is_absolute = strspn(target, PLATFORM_SEPARATORS) > 0 || is_windows_path(target);
    char *path = is_absolute ? NULL : text_folder_name(pointer);
    text_append(&path, "%s", target);
    if (!is_absolute)
        path_use_slashes(path + strlen(path) - strlen(target));
    struct file_status status;
    if (platform_path_status(path, &status))
        return path;
    error_set(error, ERROR_SYSTEM, "it points to %s: %s; add that file's folder to the symbol path",
              path, strerror(errno));
    free(path);
    return NULL;
}

char *file_pointer_follow(const char *path, struct error *error)
{
    struct source *source = source_from_path(path, error);
    char *target = source ? read_target(source, error) : NULL;
    char *found = target && check_form(target, error) ? locate(target, path, error) : NULL;
    free(target);
    source_close(source);
    return found;
}
